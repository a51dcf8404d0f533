package l1

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/network"
)

// storeBuffer holds the last lines that were written, so that stores which follow soon travel with the first.
type storeBuffer struct {
	prints []uint32
	held   []heldStore
	next   int
}

type heldStore struct {
	until int64
	// last is the line's latest request, and words all that was written since its first.
	last  network.Ticket
	words uint32
}

// send passes a write through the buffer, and returns the request that carries it. If its line is there already, it
// is cut down to the sectors that it adds, and needs no request of its own if there are none.
func (b *storeBuffer) send(r *network.Request, window int64, port *network.Port) network.Ticket {
	mark := uint32(printOf(r.Line) >> 32)
	if at := slices.Index(b.prints, mark); at >= 0 {
		if h := &b.held[at]; r.Time < h.until {
			h.until = r.Time + window
			return h.join(r, port)
		}
		b.prints[at] = 0
	}
	ticket := port.Send(r)
	b.prints[b.next], b.held[b.next] = mark, heldStore{r.Time + window, ticket, r.Words}
	if b.next++; b.next == len(b.prints) {
		b.next = 0
	}
	return ticket
}

func (h *heldStore) join(r *network.Request, port *network.Port) network.Ticket {
	all := h.words | r.Words
	if all == h.words {
		return h.last
	}
	r.Sectors &^= cache.Touched(h.words)
	if r.Detail |= network.Joined; !cache.Whole(h.words) && cache.Whole(all) {
		r.Detail |= network.Completes
	}
	r.Words, h.words = all, all
	if waiting := port.Waiting(h.last); waiting != nil && r.Sectors == 0 {
		waiting.Words = all
		waiting.Detail |= r.Detail & network.Completes
	} else {
		h.last = port.Send(r)
	}
	return h.last
}
