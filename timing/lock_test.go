package timing

import (
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

// sections records blocks that take one lock in turn, load a word of their own and store it to the lock.
func sections(t *testing.T, blocks int, lanes uint32) *tracefmt.Reader {
	const lock = 0x10000
	signals := tracefmt.MemoryUse{Space: tracefmt.Global, Direction: tracefmt.Atomic, Coherent: true, Signals: true}
	take := access("atom.exch.b32", signals, reg(0))
	take.Dst, signals.Direction = operands{reg(1)}, tracefmt.Store
	k := kernel([]tracefmt.Instruction{
		threadIndex, pointer, take, op(tracefmt.Integer, "mul.wide.u32", reg(wide), reg(1), imm(4)),
		load(tracefmt.Global, 2), access("st.volatile.u32", signals, reg(2)), exit,
	})
	return record(t, launchOf(k, blocks, 1), func(w *tracefmt.WarpWriter, block, _ int) {
		w.Step(0, lanes)
		w.Access(lanes, lock, &[tracefmt.Lanes]int32{})
		w.Access(1, lock+uint64(block+1)*128, &[tracefmt.Lanes]int32{})
		w.Access(1, lock, &[tracefmt.Lanes]int32{})
		if writes := 2 * uint32(block); lanes > 1 {
			w.Wait(tracefmt.Wait{Space: tracefmt.Global, Address: lock, Writes: 1})
		} else if writes > 0 {
			w.Wait(tracefmt.Wait{Space: tracefmt.Global, Address: lock, Writes: writes})
		}
	})
}

func TestCriticalSectionsDoNotOverlap(t *testing.T) {
	const blocks = 40
	g := h100(t)
	elapsed := run(t, device(t, g, 1), sections(t, blocks, 1)).Metrics[cycles]
	if section := 2 * float64(g.L2.Latency); elapsed < blocks*section {
		t.Errorf("%d sections of at least %v cycles take %v", blocks, section, elapsed)
	}
}

func TestALaneMayWaitForAnotherOfItsAtomic(t *testing.T) {
	if _, err := try(t, device(t, h100(t), 1), sections(t, 1, 0b11)); err != nil {
		t.Error(err)
	}
}
