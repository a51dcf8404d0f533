package l1

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/tracefmt"
)

// Site is what the memory units need to know of a traced instruction.
type Site struct {
	Space tracefmt.Space
	// Signals marks a write that other warps may be waiting for.
	Signals bool
	// kind is the request that the instruction makes of the L2.
	kind network.Kind
	// bypasses marks a load that neither looks in the L1 nor fills it.
	bypasses bool
	// counts marks an atomic increment, whose lanes on one word of shared memory are counted and added at once.
	counts bool
}

// SiteOf describes one access of an instruction. One that the trace has no addresses for is taken as local: a spill.
func SiteOf(in *tracefmt.Instruction, access int) Site {
	if len(in.Memory) == 0 {
		return Site{Space: tracefmt.Local}
	}
	use := &in.Memory[access]
	site := Site{Space: use.Space, Signals: use.Signals}
	has := func(modifier string) bool { return slices.Contains(in.Modifiers, modifier) }
	switch use.Direction {
	case tracefmt.Store:
		site.kind = network.Write
	case tracefmt.Atomic:
		site.kind = network.Atomic
	case tracefmt.Reduction:
		site.kind = network.Reduction
	default:
		if use.Coherent && !has("cta") || has("cv") {
			site.kind = network.CoherentRead
		}
		site.bypasses = site.kind == network.CoherentRead || has("cg") || use.Direction == tracefmt.Prefetch && has("L2")
	}
	if site.kind >= network.Atomic && has("add") && len(in.Src) > 0 {
		amount := in.Src[len(in.Src)-1]
		site.counts = amount.Kind == tracefmt.Immediate && amount.Value == 1 && use.Bytes == wordBytes
	}
	return site
}
