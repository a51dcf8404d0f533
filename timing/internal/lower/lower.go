package lower

import "github.com/warpsim/warpsim/tracefmt"

// Kernel lowers k for target.
func Kernel(k *tracefmt.Kernel, target Target) (*Program, error) {
	p := &Program{Regions: make([]Region, len(k.Blocks)), Registers: target.Registers, kernel: k, longest: 1}
	if p.Registers == 0 {
		p.Registers = 32
	}
	units := map[tracefmt.Class]Unit{
		tracefmt.Float: FMA, tracefmt.Transcendent: XU, tracefmt.Convert: XU, tracefmt.Collective: Shuffle,
		tracefmt.Barrier: Barrier, tracefmt.Fence: Fence, tracefmt.Branch: Branch, tracefmt.Call: Branch,
		tracefmt.Return: Branch, tracefmt.Exit: Branch,
	}
	for b, block := range k.Blocks {
		region := &p.Regions[b]
		region.Blocks = []int32{int32(b)}
		p.starts = append(p.starts, []*Region{region})
		var guards, accesses int16
		for i := block.First; i < block.End; i++ {
			in := &k.Instructions[i]
			out := Instruction{Source: i, Guard: None, Access: None, Unit: units[in.Class], Stall: 2, Signal: None}
			if in.Guard.Kind != tracefmt.NoOperand {
				out.Guard = guards
				guards++
			}
			if in.Memory == nil {
				out.Wait = 1
			} else {
				out.Unit, out.Access, out.Bytes = Memory, accesses, uint8(in.Memory.Bytes)
				accesses++
				if len(in.Dst) > 0 {
					out.Signal = 0
				}
			}
			if in.Class != tracefmt.Move {
				region.Code = append(region.Code, out)
			}
		}
	}
	return p, nil
}
