package tracetext

import (
	"fmt"
	"math/bits"

	"github.com/warpsim/warpsim/tracefmt"
)

func (d *dumper) instructions(kernel *tracefmt.Kernel, step *tracefmt.Step, values []string) {
	d.printf("  B%d  %08x\n", step.Block, step.Mask)
	block, texts := kernel.Blocks[step.Block], d.texts[kernel]
	guards, transfers, access := step.Guards, step.Transfers, int32(0)
	for i := block.First; i < block.End; i++ {
		in, mask := &kernel.Instructions[i], step.Mask
		if in.Guard.Kind != tracefmt.NoOperand {
			mask, guards = guards[0], guards[1:]
		}
		d.printf("%7d  %08x  %s", i, mask, texts[i])
		for use := range in.Memory {
			if use > 0 {
				d.printf("  and")
			}
			d.addresses(&step.Accesses[access], mask)
			d.waits(step.Waits, access)
			if values != nil {
				d.values(in, in.Memory[use].Bytes, values[access])
			}
			access++
		}
		d.printf("\n")
		for ; len(transfers) > 0 && transfers[0].Instruction <= i; transfers = transfers[1:] {
			d.printf("%19s%s\n", "", Transfer(&transfers[0], hexadecimal))
		}
	}
	if step.Arrival.Kind != tracefmt.NoArrival {
		d.printf("  %s\n", Arrival(step.Arrival))
	}
}

func (d *dumper) addresses(access *tracefmt.Access, executed uint32) {
	if access.Mask != executed {
		d.printf("  lanes %08x", access.Mask)
	}
	if access.Mask == 0 {
		return
	}
	d.printf("  at %#x", access.Base)
	if stride, linear := access.Pattern.Stride(); linear {
		if stride != 0 {
			d.printf(" stride %d", stride)
		}
		return
	}
	var offsets [tracefmt.Lanes]int64
	access.Pattern.Offsets(&offsets)
	d.printf(" offsets")
	for rest := access.Mask; rest != 0; rest &= rest - 1 {
		d.printf(" %d", offsets[bits.TrailingZeros32(rest)])
	}
}

// SpaceNames holds the word for each tracefmt.Space.
var SpaceNames = [...]string{
	tracefmt.Generic: "generic", tracefmt.Global: "global", tracefmt.Shared: "shared",
	tracefmt.Local: "local", tracefmt.Constant: "constant", tracefmt.Param: "param",
}

func (d *dumper) waits(waits []tracefmt.Wait, access int32) {
	for _, wait := range waits {
		if wait.Access == access {
			d.printf("  after write %d to %s %#x", wait.Writes, SpaceNames[wait.Space], wait.Address)
		}
	}
}

var transferNames = [...]string{
	tracefmt.GlobalToShared: "loads", tracefmt.SharedToGlobal: "stores", tracefmt.ReduceToGlobal: "reduces",
	tracefmt.SharedToShared: "sends", tracefmt.GlobalToCache: "prefetches",
}

// Transfer describes a bulk copy, with global addresses as address writes them.
func Transfer(t *tracefmt.Transfer, address func(uint64) string) string {
	text := fmt.Sprintf("%s %d bytes", transferNames[t.Kind], t.Bytes)
	if box := &t.Box; box.RowBytes > 0 {
		text += fmt.Sprintf("  at %s row %d", address(box.Address), box.RowBytes)
		for i, count := range box.Counts {
			if count > 1 {
				text += fmt.Sprintf(" x %d stride %d", count, box.Strides[i])
			}
		}
	}
	if t.TensorMap != 0 {
		text += "  map " + address(t.TensorMap)
	}
	if t.Continues {
		text += "  continues"
	} else if t.Blocks != 0 {
		text += fmt.Sprintf("  signals %#x in blocks %04x", t.Barrier, t.Blocks)
	}
	return text
}

func hexadecimal(address uint64) string { return fmt.Sprintf("%#x", address) }

// Arrival describes a warp's arrival at a barrier.
func Arrival(arrival tracefmt.Arrival) string {
	verb := "waits at"
	if arrival.Kind == tracefmt.ArriveAndContinue {
		verb = "passes"
	}
	switch {
	case arrival.Barrier == tracefmt.ClusterBarrier:
		return verb + " the cluster's barrier"
	case arrival.Warps > 0:
		return fmt.Sprintf("%s barrier %d, which counts to %d", verb, arrival.Barrier, arrival.Warps)
	}
	return fmt.Sprintf("%s barrier %d", verb, arrival.Barrier)
}
