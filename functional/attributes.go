package functional

import (
	"sort"
	"strconv"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/ptx"
)

// Attributes are what CUDA tells a program about a kernel, as far as its PTX says. A limit that it lacks is 0.
type Attributes struct {
	// ConstBytes is the constant memory of the kernel's module, and LocalBytes a thread's local variables.
	ConstBytes, LocalBytes                     int
	MaxThreads, MaxRegisters, MaxClusterBlocks int
	RequiredBlock, RequiredCluster             Dim
	// ExplicitCluster is set if a launch must have a cluster size.
	ExplicitCluster bool
	// Target is the architecture that the PTX was compiled for: 90 for sm_90 and sm_90a.
	Target int
}

// Attributes returns the kernel's attributes.
func (k *Kernel) Attributes() Attributes {
	limits := k.function(k.Name).Limits
	a := Attributes{
		ConstBytes: len(k.code.module.constants.Data), LocalBytes: k.LocalBytes,
		MaxThreads: k.MaxThreads, MaxRegisters: k.MaxRegisters,
		RequiredBlock: k.code.requiredBlock, RequiredCluster: k.code.requiredCluster,
		ExplicitCluster: limits["explicitcluster"] != nil,
	}
	if rank := limits["maxclusterrank"]; len(rank) > 0 {
		a.MaxClusterBlocks = rank[0]
	}
	a.Target, _ = strconv.Atoi(strings.TrimFunc(k.Target, func(r rune) bool { return r < '0' || r > '9' }))
	return a
}

func (k *Kernel) function(name string) *ptx.Function {
	return k.code.module.syntax.Globals.Lookup(name).Function
}

// fileOf returns the PTX file of an instruction, which in a linked module need not be the kernel's.
func (k *Kernel) fileOf(instruction int32) string {
	block := sort.Search(len(k.Blocks), func(i int) bool { return k.Blocks[i].End > instruction })
	return k.function(k.Blocks[block].Function).FileName()
}
