// Package sm models a streaming multiprocessor: its thread blocks, warps, sub-cores and barriers.
package sm

import (
	"unsafe"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/prefetch"
)

// Meeting is the cycles for which a sub-core runs alone. Over a longer stretch it would book the units that they
// share ahead of the others.
const Meeting = 8

// Seat is a place for a thread block on an SM, at some cycle.
type Seat struct {
	Cycle int64
	SM    int
	Slot  int
}

// SM is one multiprocessor. While it runs it touches nothing that another SM does, so SMs can run in parallel.
type SM struct {
	gpu      *config.GPU
	index    int
	launch   *Launch
	costs    []count.Cost
	shapes   *l1.Shapes
	subcores []subcore
	memory   l1.Unit
	port     *network.Port
	events   count.Events
	// end is that of the window being run.
	end int64
	err error

	// warps and blocks are made when first needed.
	warps    []*warp
	blocks   []*block
	incoming []assignment
	freed    []Seat
	resident int
	// The SM has been active from activeSince, and stays so at least until activeUntil.
	activeSince, activeUntil int64

	starts, barriers clock.Unit
	// code has the cycle at which each piece of code arrives, and blockCode that of each basic block. Zero means that
	// it has not been asked for.
	code, blockCode []int64
	parameters      int64

	signals []signal
	polls   []poll
	answers []answer
}

type assignment struct {
	Seat
	block int
}

// New returns an idle SM.
func New(g *config.GPU, index int, port *network.Port) *SM {
	s := &SM{gpu: g, index: index, port: port, subcores: make([]subcore, g.SM.SubCores)}
	s.warps, s.blocks = make([]*warp, g.SM.MaxWarps), make([]*block, g.SM.MaxBlocks)
	s.memory = l1.New(g, port, &s.events)
	for i := range s.subcores {
		s.subcores[i].init(g)
	}
	return s
}

// Begin readies an idle SM for a launch.
func (s *SM) Begin(l *Launch) {
	s.launch, s.parameters = l, 0
	s.code, s.blockCode = make([]int64, l.spans[len(l.spans)-1].last+2), make([]int64, len(l.spans))
	s.memory.Begin(l.carveout)
}

// Finish adds the SM's counts for the launch to events.
func (s *SM) Finish(events *count.Events) {
	s.events[count.ActiveCycles] += uint64(s.activeUntil - s.activeSince)
	for i := range s.subcores {
		for unit := range lower.UnitCount {
			p := &s.subcores[i].pipes[unit]
			s.events[count.Issued(unit)] += p.issued
			p.issued = 0
		}
	}
	events.Add(&s.events)
	s.events, s.activeSince = count.Events{}, s.activeUntil
}

// Assign gives the SM a thread block. Seats must come in time order, and after the window that was run last.
func (s *SM) Assign(seat Seat, block int) { s.incoming = append(s.incoming, assignment{seat, block}) }

// TakeFreed appends the seats of the thread blocks that have ended since the last call.
func (s *SM) TakeFreed(seats []Seat) []Seat {
	seats = append(seats, s.freed...)
	s.freed = s.freed[:0]
	return seats
}

// Err returns what went wrong in reading the trace, if anything did.
func (s *SM) Err() error { return s.err }

// Busy reports whether the SM has thread blocks or requests.
func (s *SM) Busy() bool {
	return s.resident > 0 || len(s.incoming) > 0 || s.port.Next() != clock.Never
}

// Next returns the first cycle at which the SM has something to do. If that is to take in replies, it is 0.
func (s *SM) Next() int64 {
	if len(s.answers) > 0 || s.memory.HasReplies() {
		return 0
	}
	return s.nextEvent()
}

func (s *SM) nextEvent() int64 {
	next := clock.Never
	if len(s.incoming) > 0 {
		next = s.incoming[0].Cycle
	}
	for i := range s.subcores {
		next = min(next, s.subcores[i].next)
	}
	return next
}

// Run simulates the SM up to a cycle.
func (s *SM) Run(w *Worker, end int64) {
	s.costs, s.shapes, s.end = w.Costs, w.shapes, end
	prefetch.Slice(s.subcores)
	s.memory.Prefetch()
	if s.memory.HasReplies() {
		s.memory.EachAnswered(s.prefetchOwner)
		s.memory.Collect(s.reply)
	}
	for _, a := range s.answers {
		s.reply(a.owner, a.ready)
	}
	s.answers = s.answers[:0]
	for i := range s.subcores {
		c := &s.subcores[i]
		c.prefetch(end)
		if c.gated {
			s.checkGate(c)
		}
	}
	for now := s.nextEvent(); now < end; now = s.nextEvent() {
		stop := min(end, now&^(Meeting-1)+Meeting)
		for len(s.incoming) > 0 && s.incoming[0].Cycle < stop {
			s.admit(s.incoming[0])
			s.incoming = s.incoming[:copy(s.incoming, s.incoming[1:])]
		}
		for i := range s.subcores {
			if c := &s.subcores[i]; c.next < stop {
				s.runSubcore(c, stop)
			}
		}
	}
}

func (s *SM) prefetchOwner(owner l1.Owner) {
	prefetch.Bytes(s.warps[uint(owner)/slotCount], unsafe.Offsetof(warp{}.index))
}

func (s *SM) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}
