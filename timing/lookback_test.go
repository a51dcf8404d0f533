package timing

import (
	"math"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

// lookingBack is a kernel whose blocks post a value, poll their predecessor's in a loop, and post another. The loop
// moves on to earlier blocks if it walks.
func lookingBack(t *testing.T, blocks int, walks bool) *tracefmt.Reader {
	post := access("st.volatile.u32",
		tracefmt.MemoryUse{Space: tracefmt.Global, Direction: tracefmt.Store, Coherent: true, Signals: true}, reg(0))
	loop := []tracefmt.Instruction{
		access("ld.volatile.u32", tracefmt.MemoryUse{Space: tracefmt.Global, Coherent: true}, reg(1)),
		op(tracefmt.Compare, "setp.lt.s32", reg(flag), reg(1), imm(2)),
	}
	if walks {
		loop = append(loop, op(tracefmt.Integer, "sub.s64", reg(wide), reg(wide), imm(128)))
	}
	k := kernel([]tracefmt.Instruction{threadIndex, pointer, post}, append(loop, loopTo(1)), []tracefmt.Instruction{post, exit})
	address := func(block int) uint64 { return 0x10000 + uint64(block)*128 }
	return record(t, launchOf(k, blocks, 1), func(w *tracefmt.WarpWriter, block, _ int) {
		w.Step(0, 1)
		w.Access(1, address(block), &[tracefmt.Lanes]int32{})
		w.Step(1, 1)
		w.Guard(0)
		if w.Access(1, address(block-1), &[tracefmt.Lanes]int32{}); block > 0 {
			w.Wait(tracefmt.Wait{Space: tracefmt.Global, Address: address(block - 1), Writes: 1})
		}
		w.Step(2, 1)
		w.Access(1, address(block), &[tracefmt.Lanes]int32{})
	})
}

// Of n blocks that start together, the last meets a final value after about the root of 2n passes.
func TestLookBackGrowsWithTheRootOfTheBlocks(t *testing.T) {
	g := h100(t, "l2.partitions=1", "launch.block_interval=0")
	for _, blocks := range []int{50, 800} {
		elapsed := func(walks bool) float64 {
			return run(t, device(t, g, 1), lookingBack(t, blocks, walks)).Metrics[cycles]
		}
		passes := (elapsed(true) - elapsed(false)) / float64(g.L1.Latency+g.L2.Latency)
		if want := math.Sqrt(2 * float64(blocks)); passes < 0.7*want || passes > 1.5*want {
			t.Errorf("%d blocks take %.1f more trips to the L2, want about %.0f", blocks, passes, want)
		}
	}
}
