package functional

import (
	"fmt"

	"github.com/warpsim/warpsim/functional/internal/shadow"
)

// MarkUnwritten says that nothing has been written to a buffer, so that Options.Check faults if a kernel uses what it
// holds. Buffers count as written otherwise. Without that option it does nothing.
func (d *Device) MarkUnwritten(buffer *Buffer) {
	if d.options.Check {
		buffer.unwritten = shadow.New(len(buffer.Data))
		buffer.unwritten.Set(0, uint64(len(buffer.Data)))
	}
}

// MarkWritten says that the caller has written a range of such a buffer.
func (d *Device) MarkWritten(address, bytes uint64) {
	if buffer := d.nearest(address); buffer != nil && buffer.unwritten != nil {
		buffer.unwritten.Clear(address-buffer.Address, bytes)
	}
}

// shadowOf returns the flags of the unwritten bytes around an address, or nil, and the address's place among them.
func (w *warp) shadowOf(lane int, space Space, address uint64) (*shadow.Bytes, uint64) {
	if space != LocalSpace {
		region := w.region(lane, space, address)
		return region.unwritten, address - region.Address
	}
	if w.doubts.local[lane] == nil || w.doubts.localBytes[lane] < w.stack.stride {
		w.doubts.local[lane], w.doubts.localBytes[lane] = shadow.New(w.stack.stride), w.stack.stride
	}
	return w.doubts.local[lane], address
}

// unwritten reports whether none of the bytes of a range has been written. With less, a structure's padding would count.
func (w *warp) unwritten(lane int, space Space, address, bytes uint64) bool {
	flags, offset := w.shadowOf(lane, space, address)
	return flags != nil && flags.All(offset, bytes)
}

func (w *warp) markUnwritten(lane int, space Space, address, bytes uint64, unwritten bool) {
	switch flags, offset := w.shadowOf(lane, space, address); {
	case flags == nil:
	case unwritten:
		flags.Set(offset, bytes)
	default:
		flags.Clear(offset, bytes)
	}
}

// followData carries doubt between memory and the registers of a load or store. Correct kernels load and pass on what
// was never written, as long as no result depends on it, so only its use is a fault.
func (w *warp) followData(s *site, lane int, space Space, address uint64) {
	bytes, flow := uint64(s.bytes), s.flow
	if flow.updates && w.unwritten(lane, space, address, bytes) {
		w.fault(lane, "uninitialised memory: the %v changes %s, which was never written",
			s.direction, describePlace(space, w.region(lane, space, address), address))
	}
	if s.direction != Load {
		w.markUnwritten(lane, space, address, bytes, false)
	}
	if !s.movesFlow || flow.firstLaneOnly && lane != 0 {
		return
	}
	size := bytes / uint64(max(len(flow.data), 1))
	for i, register := range flow.data {
		switch at := address + uint64(i)*size; {
		case register == noRegister:
		case s.direction == Load:
			if w.unwritten(lane, space, at, size) {
				w.doubts.add(register, lane, unwrittenRead{w.instruction, lane, space, at})
			}
		case w.doubts.registers[register].lanes>>lane&1 == 0:
		case space == GlobalSpace:
			w.faultOnDoubt(register, lane, "the value that is stored")
		default:
			w.markUnwritten(lane, space, at, size, true)
		}
	}
}

// unwrittenRead is a load of bytes that were never written.
type unwrittenRead struct {
	instruction int32
	lane        int
	space       Space
	address     uint64
}

// doubts says which of a warp's values come from such loads.
type doubts struct {
	registers []doubt
	// local has the flags of each lane's local memory, which are dropped when that grows past localBytes.
	local      [Lanes]*shadow.Bytes
	localBytes [Lanes]int
}

type doubt struct {
	lanes uint32
	from  unwrittenRead
}

func (d *doubts) add(register int32, lane int, from unwrittenRead) {
	if r := &d.registers[register]; r.lanes == 0 {
		r.from = from
	}
	d.registers[register].lanes |= 1 << lane
}

// markFrame says that a new frame's variables are unwritten. Its parameters are filled without a store.
func (w *warp) markFrame(r *routine, lane int, start uint64) {
	if w.doubts == nil {
		return
	}
	w.markUnwritten(lane, LocalSpace, start, uint64(r.frameBytes), false)
	for _, variable := range r.locals {
		w.markUnwritten(lane, LocalSpace, start+uint64(variable.offset), uint64(variable.bytes), true)
	}
}

func (w *warp) faultOnDoubt(register int32, lane int, use string) {
	from := w.doubts.registers[register].from
	place := describePlace(from.space, w.region(from.lane, from.space, from.address), from.address)
	fault := w.newFault(w.instruction, lane, fmt.Sprintf("uninitialised memory: %s comes from %s, which was never written", use, place))
	fault.Details = w.describeOther("that read", from.instruction, from.lane)
	panic(abort{fault})
}
