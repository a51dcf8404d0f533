package functional

import (
	"bytes"
	"encoding/binary"
)

// executeInspected is the slow way through an access, for a launch that checks it or records its data.
func (s *site) executeInspected(w *warp, mask uint32, address func(lane int) uint64) {
	for ; mask != 0 && s.direction != Prefetch; mask &= mask - 1 {
		s.inspectLane(w, firstLane(mask), address(firstLane(mask)))
	}
}

func (s *site) inspectLane(w *warp, lane int, address uint64) {
	c := w.block
	space, within := s.place(w, address)
	if s.ordered && space == GlobalSpace {
		c.cluster.takeTurn()
	}
	// An access that is only reported can reach past its buffer.
	var memory []byte
	if region := w.region(lane, space, within); region.holds(within, 1) {
		memory = region.Data[within-region.Address:]
		memory = memory[:min(len(memory), s.bytes)]
	}
	var before [maxPolledBytes]byte
	if s.direction != Reduction || space != GlobalSpace { // other thread blocks may be changing that
		copy(before[:], memory)
	}
	data := before[:s.bytes]
	if s.direction == Reduction && s.operands != nil {
		data = w.laneBytes(s.operands, lane)
	}
	if s.move != nil {
		s.executeLane(w, lane, address)
	}
	if s.direction == Store || s.direction == Reduction && s.operands == nil {
		data = memory
	}
	if c.observer != nil && c.grid.Values {
		c.step.Data = append(append(c.step.Data, data...), make([]byte, s.bytes-len(data))...)
	}
	if w.doubts != nil && s.move != nil {
		w.checkAccess(s, lane, space, within, s.direction == Store && bytes.Equal(memory, before[:s.bytes]))
	}
}

// laneBytes returns what a lane holds in some values, as they would lie in memory.
func (w *warp) laneBytes(values []value, lane int) (data []byte) {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, w.lane(v, lane))[:len(data)+v.t.Bytes()]
	}
	return data
}
