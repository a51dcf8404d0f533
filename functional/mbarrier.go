package functional

import "unsafe"

// mbarrier is the 8 bytes of a barrier in shared memory, and also the token that an arrival returns. From the low end
// it holds the expected and pending arrivals, the signed count of bytes to come, and the phase's parity.
type mbarrier uint64

const (
	mbarrierBytes = 8
	countBits     = 20
	maxCount      = 1<<countBits - 1
)

func newMbarrier(expected, pending, transactions int64, parity uint64) mbarrier {
	return mbarrier(uint64(expected|pending<<countBits|transactions&(2*maxCount+1)<<(2*countBits)) | parity<<63)
}

func (m mbarrier) expected() int64 { return int64(m & maxCount) }
func (m mbarrier) pending() int64  { return int64(m >> countBits & maxCount) }
func (m mbarrier) parity() uint64  { return uint64(m >> 63) }
func (m mbarrier) transactions() int64 {
	return int64(lowField(uint64(m)>>(2*countBits), countBits+1, true))
}

// mbarrierEvent is what one thread or one finished copy does to an mbarrier.
type mbarrierEvent struct {
	arrivals, dropped, transactions int64
	mustNotComplete                 bool
}

// mbarrierAt returns the barrier at an address in shared memory.
func (w *warp) mbarrierAt(lane int, address uint64, direction Direction) *mbarrier {
	return (*mbarrier)(w.checkedPointer(lane, SharedSpace, address, mbarrierBytes, direction))
}

// sharedAddressOf returns the address of what a mover was given a pointer to, which must be in shared memory.
func (w *warp) sharedAddressOf(lane int, at unsafe.Pointer) uint64 {
	for i := range w.block.cluster.blocks {
		shared := &w.block.cluster.blocks[i].shared
		if offset := uintptr(at) - uintptr(unsafe.Pointer(unsafe.SliceData(shared.Data))); offset < uintptr(len(shared.Data)) {
			return shared.Address + uint64(offset)
		}
	}
	w.fault(lane, "an mbarrier must be in shared memory, not in %v memory", w.block.space)
	return 0
}

// signalBarrier applies an event, and returns the barrier as it was before. Each event is one signalling write.
func (w *warp) signalBarrier(lane int, address uint64, event mbarrierEvent) mbarrier {
	barrier, state := w.mbarrierAt(lane, address, Reduction), w.signalAt(SharedSpace, address)
	before := *barrier
	expected, pending := before.expected()-event.dropped, before.pending()-event.arrivals
	transactions, parity := before.transactions()+event.transactions, before.parity()
	switch {
	case before == 0:
		w.fault(lane, "the mbarrier at %s has not been initialised", w.describeShared(address))
	case pending < 0 || expected < 0:
		w.fault(lane, "%d arrivals are too many for the mbarrier at %s, which lacks only %d",
			event.arrivals, w.describeShared(address), before.pending())
	case max(transactions, -transactions) > maxCount:
		w.fault(lane, "the mbarrier at %s would count %d bytes: the limit is %d", w.describeShared(address), transactions, maxCount)
	}
	w.effects++
	w.publish(addressSync(SharedSpace, address))
	if state.writes++; pending == 0 && transactions == 0 {
		if event.mustNotComplete {
			w.fault(lane, "a .noComplete arrival completed the mbarrier at %s", w.describeShared(address))
		}
		pending, parity, state.completed = expected, parity^1, state.writes
	}
	*barrier = newMbarrier(expected, pending, transactions, parity) | initialised
	return before
}

// initialised tells a barrier from which every thread has dropped from memory that never held one.
const initialised mbarrier = 1 << 62

func (w *warp) describeShared(address uint64) string {
	return describePlace(SharedSpace, w.block.owner(address).shared, address)
}

// testBarrier reports whether the phase of a parity is over. The events up to its end are then the access's condition.
func (w *warp) testBarrier(address uint64, barrier mbarrier, parity uint64) bool {
	state, over := w.signalAt(SharedSpace, address), barrier.parity() != parity
	if over && state.completed > 0 {
		w.block.reportWait(SharedSpace, address, state.completed)
	}
	if !over {
		w.spin.notePoll(&poll{space: SharedSpace, address: address, signal: state, writes: state.completed})
	}
	return over
}
