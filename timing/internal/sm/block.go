package sm

import (
	"fmt"

	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/tracefmt"
)

// block is a resident thread block.
type block struct {
	number, slot int
	// running counts the warps that have not reached their end, and resident those that have not drained.
	running, resident int
	end               int64
	// barriers grows to hold those that are used.
	barriers []barrier
	// board has the waits on the block's shared memory.
	board Board
}

type barrier struct {
	// needed is the arrivals that complete it, or 0 for those of all running warps.
	arrived, needed int
	latest          int64
	waiters         *warp
}

// admit starts a thread block's warps.
func (s *SM) admit(a assignment) {
	if s.resident == 0 && a.Cycle > s.activeUntil {
		s.events[count.ActiveCycles] += uint64(s.activeUntil - s.activeSince)
		s.activeSince, s.activeUntil = a.Cycle, a.Cycle
	}
	s.resident++
	if s.parameters == 0 {
		s.parameters = a.Cycle + int64(s.gpu.Fetch.MissLatency+s.gpu.Constant.ParameterLatency)
	}
	if s.blocks[a.Slot] == nil {
		s.blocks[a.Slot] = &block{}
	}
	b, warps := s.blocks[a.Slot], s.launch.traced.Warps()
	*b = block{number: a.block, slot: a.Slot, running: warps, resident: warps, barriers: b.barriers[:0]}
	for i := range warps {
		w := s.warpAt(a.Slot*warps + i)
		if err := s.launch.trace.Warp(s.launch.index, a.block, i, &w.feed.Cursor); err != nil {
			s.fail(err)
			return
		}
		w.feed.Start(s.launch.program)
		w.subcore.history.Start(w.index / len(s.subcores))
		w.started = s.starts.Book(a.Cycle, int64(s.gpu.Launch.WarpInterval))
		w.since, w.block, w.last, w.long, w.branched, w.ended = w.started, b, 0, 0, false, false
		s.fetch([]int32{0}, w.since)
		s.stall(w, 0, count.NoInstruction, s.parameters)
		s.proceed(w)
	}
}

func (s *SM) warpAt(index int) *warp {
	if s.warps[index] == nil {
		c, place := &s.subcores[index%len(s.subcores)], index/len(s.subcores)
		s.warps[index] = &warp{index: index, subcore: c, bit: 1 << place, place: uint8(place)}
		c.warps[place] = s.warps[index]
	}
	return s.warps[index]
}

// arrive brings a warp to a barrier, and reports whether it is the barrier that lets it go on.
func (s *SM) arrive(w *warp) (waits bool) {
	arrival, b := w.arrival, w.block
	w.arrival = tracefmt.Arrival{}
	for int(arrival.Barrier) >= len(b.barriers) {
		b.barriers = append(b.barriers, barrier{})
	}
	at := &b.barriers[arrival.Barrier]
	at.arrived++
	at.needed = int(arrival.Warps)
	at.latest = max(at.latest, s.barriers.Book(w.since, int64(s.gpu.Control.BarrierInterval)))
	if waits = arrival.Kind == tracefmt.ArriveAndWait; waits {
		w.nextWaiter, at.waiters = at.waiters, w
	}
	s.release(b, at)
	return waits
}

// release lets a barrier's warps go if it is complete.
func (s *SM) release(b *block, at *barrier) {
	if at.arrived < at.needed || at.needed == 0 && at.arrived < b.running {
		return
	}
	w, cycle := at.waiters, at.latest+int64(s.gpu.Control.BarrierLatency)
	*at = barrier{}
	for w != nil {
		next := w.nextWaiter
		s.stall(w, w.last, count.Barrier, cycle)
		s.proceed(w)
		w = next
	}
}

// exit ends a warp's trace. Barriers for the whole block no longer wait for it.
func (s *SM) exit(w *warp) {
	if err := w.feed.Cursor.Err(); err != nil {
		s.fail(fmt.Errorf("block %d: %w", w.block.number, err))
	}
	b := w.block
	w.ended = true
	b.running--
	for i := range b.barriers {
		if at := &b.barriers[i]; at.arrived > 0 && at.needed == 0 {
			at.latest = max(at.latest, w.since)
			s.release(b, at)
		}
	}
	s.drain(w)
}

// drain frees an ended warp's place once its results have come, and the block's with that of its last warp.
func (s *SM) drain(w *warp) {
	if w.unknown != 0 {
		w.blockedOn = allSlots
		return
	}
	s.stall(w, w.last, count.Drain, w.readyAt(allSlots))
	s.events[count.WarpCycles] += uint64(w.since - w.started)
	b := w.block
	b.end = max(b.end, w.since)
	if b.resident--; b.resident == 0 {
		s.resident--
		s.activeUntil = max(s.activeUntil, b.end)
		s.freed = append(s.freed, Seat{b.end, s.index, b.slot})
	}
}
