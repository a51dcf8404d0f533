package tracefmt

import "encoding/binary"

// Wait records the condition on one of the step's polls.
func (w *WarpWriter) Wait(wait Wait) {
	if !w.stepIsWhole() || !wait.valid(len(w.plan.accesses)) || len(w.waits) == maxTailEvents {
		w.fail("the wait %+v in basic block %d is out of turn, out of range or one too many", wait, w.block)
		return
	}
	w.waits = append(w.waits, wait)
}

// Transfer records a bulk copy that the step started.
func (w *WarpWriter) Transfer(t Transfer) {
	if !w.stepIsWhole() || !t.valid(w.plan, w.launch.stored.Launch.ClusterBlocks()) || len(w.transfers) == maxTailEvents {
		w.fail("the transfer %+v in basic block %d is out of turn, out of range or one too many", t, w.block)
		return
	}
	w.transfers = append(w.transfers, t)
}

func (w *WarpWriter) encodeAsync() {
	for i, wait := range w.waits {
		w.encodeWait(w.async.poll(w.plan, i), wait)
	}
	for i := range w.transfers {
		w.encodeTransfer(w.async.copy(w.plan, i), &w.transfers[i])
	}
	if n := len(w.transfers); n > 0 && w.transfers[n-1].Continues {
		w.fail("the last transfer in basic block %d has no end", w.block)
	}
	w.waits, w.transfers = w.waits[:0], w.transfers[:0]
}

// event records an event whose tag is 0 if it is as predicted.
func (w *WarpWriter) event(tag byte) {
	if tag == 0 {
		w.run++
	} else {
		w.miss(tag)
	}
}

func (w *WarpWriter) varints(values ...uint64) {
	for _, value := range values {
		w.body = binary.AppendUvarint(w.body, value)
	}
}

func (w *WarpWriter) encodeWait(s *pollStream, wait Wait) {
	var tag byte
	distance := wait.Address - w.streams[w.plan.accesses[wait.Access].entry].base
	if s.access != wait.Access || s.space != wait.Space || s.distance != distance {
		tag, s.access, s.space, s.distance = newShape, wait.Access, wait.Space, distance
	}
	c := w.async.counter(s, wait.Address)
	if stride := wait.Writes - c.writes; stride != c.stride {
		tag, c.stride, s.stride = tag|newCount, stride, stride
	}
	c.writes = wait.Writes
	if w.event(tag); tag&newShape != 0 {
		w.varints(uint64(s.access), uint64(s.space))
		w.body = binary.AppendVarint(w.body, int64(distance))
	}
	if tag&newCount != 0 {
		w.varints(uint64(c.stride))
	}
}

func (w *WarpWriter) encodeTransfer(s *copyStream, t *Transfer) {
	tag, delta := w.chooseAddress(s, t.Box.Address)
	if t.shape() != s.last.shape() {
		tag |= newShape
	}
	if barrier := w.async.successor(s); *barrier != t.Barrier {
		tag, *barrier = tag|newBarrier, t.Barrier
	}
	s.last = *t
	if w.event(tag); tag&baseBits == baseJump || tag&baseBits == baseStride {
		w.body = binary.AppendVarint(w.body, int64(delta))
	}
	if tag&newShape != 0 {
		kind := uint64(t.Kind) << 1
		if t.Continues {
			kind++
		}
		w.varints(uint64(t.Instruction), kind, uint64(t.Blocks), uint64(t.Bytes), t.TensorMap, uint64(t.Box.RowBytes))
		for i, count := range t.Box.Counts {
			w.varints(uint64(count), t.Box.Strides[i])
		}
	}
	if tag&newBarrier != 0 {
		w.varints(uint64(t.Barrier))
	}
}

func (w *WarpWriter) chooseAddress(s *copyStream, address uint64) (way byte, delta uint64) {
	stride := address - s.last.Box.Address
	switch {
	case stride == s.stride:
		s.missedStride = 0
		return basePredicted, 0
	case s.uses == 0:
		s.uses, w.seeds = 1, append(w.seeds, address)
		return baseSeed, 0
	}
	settled := s.uses == 1 || stride == s.missedStride
	if s.uses, s.missedStride = 2, stride; settled {
		s.stride = stride
		return baseStride, stride
	}
	return baseJump, stride - s.stride
}
