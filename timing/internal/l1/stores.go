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
	words uint32
}

// join puts a write in the buffer. If its line is there already, it is cut down to what it adds, and join reports
// whether that is nothing.
func (b *storeBuffer) join(r *network.Request, window int64) (absorbed bool) {
	mark := uint32(printOf(r.Line) >> 32)
	if at := slices.Index(b.prints, mark); at >= 0 {
		if h := &b.held[at]; r.Time < h.until {
			absorbed = r.Words&^h.words == 0
			r.Sectors &^= cache.Touched(h.words)
			if all := h.words | r.Words; !cache.Whole(h.words) && cache.Whole(all) {
				r.Detail |= network.Completes
			}
			h.words, h.until = h.words|r.Words, r.Time+window
			r.Words, r.Detail = h.words, r.Detail|network.Joined
			return absorbed
		}
		b.prints[at] = 0
	}
	b.prints[b.next], b.held[b.next] = mark, heldStore{r.Time + window, r.Words}
	if b.next++; b.next == len(b.prints) {
		b.next = 0
	}
	return false
}
