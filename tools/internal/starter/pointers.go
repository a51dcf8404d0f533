package starter

import (
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional"
)

// pointee is what a kernel does with the memory that a parameter points to.
type pointee struct {
	elementType string
	read        bool
}

// findPointers returns the parameters that global accesses take their address from, by byte offset.
func findPointers(kernel *functional.Kernel) map[int]*pointee {
	origins, pointers := map[uint64]int{}, map[int]*pointee{}
	originOf := func(operand functional.Operand) (int, bool) {
		if operand.Kind == functional.Parameter {
			return int(operand.Value), true
		}
		offset, known := origins[operand.Value]
		return offset, known && operand.Kind == functional.Register
	}
	for _, in := range kernel.Instructions {
		for _, use := range in.Memory {
			if offset, known := originOf(use.Base); known && use.Space <= functional.GlobalSpace {
				pointers[offset] = pointers[offset].after(&in, use)
			}
		}
		sources := in.Src
		switch {
		case len(in.Dst) != 1 || len(in.Memory) > 0:
			continue
		case in.Op == "mad":
			sources = sources[2:]
		case !slices.Contains([]string{"ld", "mov", "cvta", "add", "sub", "selp"}, in.Op):
			continue
		}
		for _, source := range sources {
			// Of a pointer and an index that are both parameters, the pointer has been through cvta, or comes first.
			offset, known := originOf(source)
			if known && in.Op == "cvta" && pointers[offset] == nil {
				pointers[offset] = &pointee{}
			}
			if _, taken := origins[in.Dst[0].Value]; known && (!taken || pointers[offset] != nil) {
				origins[in.Dst[0].Value] = offset
			}
		}
	}
	return pointers
}

// after returns what is known once an access has been seen.
func (p *pointee) after(in *functional.Instruction, use functional.MemoryUse) *pointee {
	if p == nil {
		p = &pointee{}
	}
	p.read = p.read || use.Direction == functional.Load
	if len(in.Types) > 0 && p.elementType == "" {
		p.elementType = launchType(in.Types[len(in.Types)-1])
	}
	return p
}

// launchType returns the launch file's name for a PTX type, or "". Compilers move floats as plain bits.
func launchType(name string) string {
	switch name = strings.TrimSuffix(name, "x2"); name {
	case "b8":
		return "u8"
	case "b16", "b32", "b64":
		return "f" + name[1:]
	case "u8", "s8", "u16", "s16", "u32", "s32", "u64", "s64", "f16", "bf16", "f32", "f64":
		return name
	}
	return ""
}
