package sm

import (
	"cmp"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/tracefmt"
)

// board matches the waits of a trace with the signalling writes that end them. The zero value is empty.
type board struct{ addresses map[uint64]*address }

type address struct {
	// landings are those of the writes that a new poll could still have to wait for: all but the first forgotten.
	writes, forgotten uint32
	landings          []landing
	polls             []poll
	// first is when the first write lands, and final when a look-back's final value does, or 0.
	first, final int64
}

// landing is the cycle by which a number of writes have landed.
type landing struct {
	writes uint32
	cycle  int64
}

// poll is a load that does not complete until some writes have landed.
type poll struct {
	sm      *SM
	owner   l1.Owner
	writes  uint32
	address uint64
	// delay is the time from the landing to the load's result.
	delay int64
	// isWrite marks no load, but an atomic's own write, which lands once those that it waits for have.
	isWrite bool
}

type globalPoll struct {
	poll
	board *board
}

// signal is some global writes to one address, which land when their request is answered.
type signal struct {
	board   *board
	ticket  network.Ticket
	address uint64
	writes  uint32
	stage   stage
}

// answer is a reply that an SM takes in when it next runs.
type answer struct {
	owner l1.Owner
	ready int64
}

func (b *board) at(number uint64) *address {
	a := b.addresses[number]
	if a == nil {
		if b.addresses == nil {
			b.addresses = map[uint64]*address{}
		}
		a = &address{}
		b.addresses[number] = a
	}
	return a
}

// land notes that some writes land in a cycle. No poll that is yet to come starts before past.
func (a *address) land(writes uint32, cycle, past int64, tell func(poll, int64)) {
	old := 0
	for old < len(a.landings) && a.landings[old].cycle < past {
		a.forgotten = a.landings[old].writes
		old++
	}
	if a.landings = slices.Delete(a.landings, 0, old); len(a.landings) > 0 {
		cycle = max(cycle, a.landings[len(a.landings)-1].cycle)
	}
	if a.writes == 0 {
		a.first = cycle
	}
	a.writes += writes
	a.landings = append(a.landings, landing{a.writes, cycle})
	kept, released := a.polls[:0], uint32(0)
	for _, p := range a.polls {
		switch {
		case p.writes > a.writes:
			kept = append(kept, p)
		case p.isWrite:
			released++
		default:
			tell(p, cycle)
		}
	}
	if a.polls = kept; released > 0 {
		a.land(released, cycle, past, tell)
	}
}

func (b *board) watch(p poll, tell func(poll, int64)) {
	a := b.at(p.address)
	if p.writes > a.writes {
		a.polls = append(a.polls, p)
		return
	}
	if p.isWrite {
		a.land(1, 0, 0, tell) // which is no earlier than the last
		return
	}
	if p.writes <= a.forgotten {
		tell(p, 0)
		return
	}
	i, _ := slices.BinarySearchFunc(a.landings, p.writes, func(l landing, writes uint32) int {
		return cmp.Compare(l.writes, writes)
	})
	tell(p, a.landings[i].cycle)
}

// tellLater answers a poll while no SM runs.
func tellLater(p poll, cycle int64) {
	p.sm.answers = append(p.sm.answers, answer{p.owner, cycle + p.delay})
}

// tell answers a poll of the shared memory of one of this SM's blocks, while it runs.
func (s *SM) tell(p poll, cycle int64) {
	if p.sm == s {
		s.reply(p.owner, cycle+p.delay)
	} else {
		s.messages = append(s.messages, Message{kind: pollEnds, cycle: cycle + p.delay, from: p.sm, owner: p.owner})
	}
}

// poll makes a slot wait for a condition of the trace.
func (s *SM) poll(w *warp, slot int, wait *tracefmt.Wait, now int64) {
	w.expectReplies(slot, 1)
	p := poll{sm: s, owner: w.owner(slot), address: wait.Address, writes: wait.Writes}
	if wait.Space != tracefmt.Shared { // on average, the write lands half way through a pass of the loop
		p.delay = int64(s.gpu.L2.Latency/2 + s.gpu.L1.Latency)
		s.polls = append(s.polls, globalPoll{p, &w.tenant.board})
		return
	}
	p.address, p.delay = p.address&withinBlock, int64(s.gpu.Control.WakeLatency)
	if rank := w.block.rankOf(wait.Address); rank != w.block.rank {
		s.send(w, Message{kind: pollStarts, cycle: now, rank: rank, owner: p.owner, address: p.address, writes: p.writes})
		return
	}
	w.block.board.watch(p, s.tell)
}

// Post puts the SM's polls of global memory on their boards, and its writes that have landed. It appends what the SM
// has to say to others. No SM may be running, and start is that of the last window.
func (s *SM) Post(start int64, messages []Message) []Message {
	for _, p := range s.polls {
		p.board.watch(p.poll, tellLater)
	}
	s.polls = s.polls[:0]
	for len(s.signals) > 0 && s.signals[0].ticket < s.port.Served() {
		first := &s.signals[0]
		a, cycle := first.board.at(first.address), s.port.Reply(first.ticket)
		if a.land(first.writes, cycle, start, tellLater); first.stage == final {
			a.final = max(cycle, start)
		}
		s.signals = s.signals[1:]
	}
	if len(s.messages) > 0 {
		messages, s.messages = append(messages, s.messages...), s.messages[:0]
	}
	return messages
}
