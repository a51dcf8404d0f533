package sm

import (
	"fmt"
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/tracefmt"
)

// Board matches the waits of a trace with the signalling writes that end them. The zero value is empty.
type Board struct{ addresses map[uint64]*address }

type address struct {
	// landed[n] is the cycle by which n+1 writes have landed.
	landed []int64
	polls  []poll
}

// poll is a load that does not complete until some writes have landed.
type poll struct {
	sm      *SM
	owner   l1.Owner
	address uint64
	writes  uint32
}

// signal is a global write that lands when its request is answered.
type signal struct {
	ticket  network.Ticket
	address uint64
}

// answer ends a poll.
type answer struct {
	owner l1.Owner
	ready int64
}

func (b *Board) at(number uint64) *address {
	if b.addresses == nil {
		b.addresses = map[uint64]*address{}
	}
	if b.addresses[number] == nil {
		b.addresses[number] = &address{}
	}
	return b.addresses[number]
}

func (b *Board) land(number uint64, cycle int64, tell func(poll, int64)) {
	a := b.at(number)
	if n := len(a.landed); n > 0 {
		cycle = max(cycle, a.landed[n-1])
	}
	a.landed = append(a.landed, cycle)
	kept := a.polls[:0]
	for _, p := range a.polls {
		if int(p.writes) <= len(a.landed) {
			tell(p, cycle)
		} else {
			kept = append(kept, p)
		}
	}
	a.polls = kept
}

func (b *Board) watch(p poll, tell func(poll, int64)) {
	switch a := b.at(p.address); {
	case p.writes == 0:
		tell(p, 0)
	case int(p.writes) <= len(a.landed):
		tell(p, a.landed[p.writes-1])
	default:
		a.polls = append(a.polls, p)
	}
}

// Within a block a poll is answered at once. Another SM's is answered when it next runs.
func tellNow(p poll, cycle int64)   { p.sm.reply(p.owner, cycle) }
func tellLater(p poll, cycle int64) { p.sm.answers = append(p.sm.answers, answer{p.owner, cycle}) }

func (s *SM) poll(w *warp, p poll, space tracefmt.Space) {
	if space == tracefmt.Shared {
		w.block.board.watch(p, tellNow)
	} else {
		s.polls = append(s.polls, p)
	}
}

// signal notes each lane's write of an access that has just been carried out.
func (s *SM) signal(w *warp, op *l1.Op) {
	var offsets [tracefmt.Lanes]int64
	op.Pattern.Offsets(&offsets)
	for lanes := op.Mask; lanes != 0; lanes &= lanes - 1 {
		address := op.Base + uint64(offsets[bits.TrailingZeros32(lanes)%tracefmt.Lanes])
		switch op.Site.Space {
		case tracefmt.Shared:
			w.block.board.land(address, op.Ready, tellNow)
		case tracefmt.Global:
			s.signals = append(s.signals, signal{s.port.Sent() - 1, address})
		}
	}
}

// Post puts the SM's polls of global memory on the GPU's board, and its writes that have landed. No SM may be running.
func (s *SM) Post(board *Board) {
	for _, p := range s.polls {
		board.watch(p, tellLater)
	}
	s.polls = s.polls[:0]
	for len(s.signals) > 0 && s.signals[0].ticket < s.port.Served() {
		board.land(s.signals[0].address, s.port.Reply(s.signals[0].ticket), tellLater)
		s.signals = s.signals[1:]
	}
}

// Waits says what each of the SM's warps is waiting for, when none can go on: first those that poll.
func (s *SM) Waits(board *Board) (polling, atBarriers []string) {
	for _, w := range s.warps {
		if w == nil || w.block == nil || w.block.resident == 0 {
			continue
		}
		kernel := s.launch.traced.Kernel
		who := fmt.Sprintf("block %d warp %d", w.block.number, w.index%s.launch.traced.Warps())
		place := func(source int32) string { return fmt.Sprintf("%s:%d", kernel.File, kernel.Instructions[source].Line) }
		if w.blockedOn == 0 {
			if !w.ended {
				atBarriers = append(atBarriers, fmt.Sprintf("%s waits at the barrier at %s", who, place(w.last)))
			}
			continue
		}
		source := w.last
		if !w.ended {
			source = w.code[w.pc].Source
		}
		what := w.block.board.awaited(s, w, "shared")
		if what == "" {
			what = board.awaited(s, w, "global")
		}
		polling = append(polling, fmt.Sprintf("%s waits at %s for %s", who, place(source), what))
	}
	return polling, atBarriers
}

// awaited describes the lowest address that a warp polls, if there is one.
func (b *Board) awaited(s *SM, w *warp, space string) (text string) {
	lowest := ^uint64(0)
	for number, a := range b.addresses {
		for _, p := range a.polls {
			if p.sm == s && int(p.owner)/slotCount == w.index && number <= lowest {
				lowest = number
				text = fmt.Sprintf("write %d to %s address %#x, which has had %d", p.writes, space, number, len(a.landed))
			}
		}
	}
	return text
}
