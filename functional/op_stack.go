package functional

import "github.com/warpsim/warpsim/functional/internal/ptx"

func allocateOnStack(b *builder) {
	t, alignment := b.takeType(ptx.U32, ptx.U64), uint64(8)
	d, size := b.dst(0, t), b.src(1, t)
	if b.operandCount() > 2 {
		alignment = b.immediate(2)
	}
	if alignment == 0 || alignment&(alignment-1) != 0 || alignment > maxStackBytes {
		b.refuse("the alignment must be a power of two up to %d", maxStackBytes)
	}
	b.run(func(w *warp, mask uint32) {
		for w.effects++; mask != 0; mask &= mask - 1 {
			lane := firstLane(mask)
			w.setLane(d, lane, w.push(lane, w.lane(size, lane), int(alignment)))
		}
	})
}

func saveStack(b *builder) {
	d := b.dst(0, b.takeType(ptx.U32, ptx.U64))
	b.run(func(w *warp, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			w.setLane(d, firstLane(mask), uint64(w.stack.top[firstLane(mask)]))
		}
	})
}

func restoreStack(b *builder) {
	saved, f := b.src(0, b.takeType(ptx.U32, ptx.U64)), b.function
	frame := b.framePointer()
	b.run(func(w *warp, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			lane := firstLane(mask)
			top := w.lane(saved, lane)
			if top > uint64(w.stack.top[lane]) || f.frameBytes > 0 && top < w.lane(frame, lane)+uint64(f.frameBytes) {
				w.fault(lane, "stackrestore was given %#x, which did not come from a stacksave that still holds", top)
			}
			w.stack.top[lane] = uint32(top)
		}
	})
}
