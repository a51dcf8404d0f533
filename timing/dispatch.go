package timing

import (
	"cmp"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/sm"
)

// dispatcher hands out thread blocks in order, each to the seat that has been free the longest.
type dispatcher struct {
	sent, ended, total int
	// free holds the seats that are free, or will be at a known cycle.
	free     []sm.Seat
	port     clock.Resource
	interval clock.Ticks
	latency  int64
	// last is the cycle by which the blocks counted in ended have ended.
	last int64
}

// newDispatcher deals the first blocks round the SMs, so that a small grid spreads over all of them.
func newDispatcher(g *GPU, blocks, perSM int, start int64) *dispatcher {
	d := &dispatcher{
		total: blocks, interval: clock.Of(g.Launch.BlockInterval), latency: int64(g.Launch.BlockLatency), last: start,
	}
	for i := range min(blocks, perSM*g.SM.Count) {
		d.free = append(d.free, sm.Seat{Cycle: start, SM: i % g.SM.Count, Slot: i / g.SM.Count})
	}
	return d
}

// collect takes the seats that an SM has freed.
func (d *dispatcher) collect(from *sm.SM) {
	before := len(d.free)
	d.free = from.TakeFreed(d.free)
	for _, seat := range d.free[before:] {
		d.ended++
		d.last = max(d.last, seat.Cycle)
	}
}

// next returns the first cycle at which a seat comes free for a block that waits.
func (d *dispatcher) next() int64 {
	if len(d.free) == 0 {
		return clock.Never
	}
	return d.free[0].Cycle
}

// dispatch fills the seats that are free before a cycle. No other seat can come free that early any more.
func (d *dispatcher) dispatch(end int64, assign func(seat sm.Seat, block int)) {
	slices.SortFunc(d.free, func(a, b sm.Seat) int {
		return cmp.Or(cmp.Compare(a.Cycle, b.Cycle), a.Slot-b.Slot, a.SM-b.SM)
	})
	filled := 0
	for ; filled < len(d.free) && d.free[filled].Cycle < end && d.sent < d.total; filled++ {
		seat := d.free[filled]
		seat.Cycle = d.port.Book(clock.At(seat.Cycle), d.interval).Floor() + d.latency
		assign(seat, d.sent)
		d.sent++
	}
	if d.sent == d.total {
		filled = len(d.free)
	}
	d.free = slices.Delete(d.free, 0, filled)
}
