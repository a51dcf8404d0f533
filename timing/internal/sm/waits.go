package sm

import (
	"fmt"
	"slices"
)

// Blame says which launch an error comes from.
func (l *Launch) Blame(err error) error {
	return fmt.Errorf("launch %d (%s): %w", l.Index, l.traced.DisplayName(), err)
}

// Waits says what each of the launch's warps is waiting for, when none can go on. Those that poll come first.
func (l *Launch) Waits() []string {
	var polling, others []string
	for _, t := range l.tenants {
		if t == nil {
			continue
		}
		for _, w := range t.sm.warps {
			if w == nil || w.tenant != t || w.subcore.taken&w.place == 0 || w.ended && w.blockedOn == 0 {
				continue
			}
			source := w.last
			if w.in != nil {
				source = w.in.Source
			}
			who := fmt.Sprintf("block %d warp %d waits at %s:%d for ", w.block.Block, slices.Index(w.block.warps, w),
				l.traced.File, l.traced.Instructions[source].Line)
			if what := t.sm.polled(w); what != "" {
				polling = append(polling, who+what)
			} else {
				others = append(others, who+w.missing())
			}
		}
	}
	return append(polling, others...)
}

// missing describes the barrier that a warp is at.
func (w *warp) missing() string {
	b := w.block
	if w.blockedOn&w.unknown&(1<<clusterSlot) != 0 {
		return fmt.Sprintf("the cluster's barrier, which lacks %d of %d warps", b.Cluster.missing, b.Cluster.running)
	}
	for number, at := range b.barriers {
		for waiter := at.waiters; waiter != nil; waiter = waiter.nextWaiter {
			if needed := at.needed; waiter == w {
				if needed == 0 {
					needed = b.running
				}
				return fmt.Sprintf("barrier %d, which has %d of %d warps", number, at.arrived, needed)
			}
		}
	}
	return "an earlier instruction"
}

// polled describes what a warp polls, if anything.
func (s *SM) polled(w *warp) string {
	text := w.block.board.awaited(s, w, "shared")
	if c := w.block.Cluster; c != nil {
		for rank := 0; rank < len(c.members) && text == ""; rank++ {
			text = c.members[rank].board.awaited(s, w, fmt.Sprintf("rank %d's shared", rank))
		}
	}
	if text == "" {
		text = w.tenant.board.awaited(s, w, "global")
	}
	return text
}

// awaited describes the lowest address that a warp polls, if there is one.
func (b *board) awaited(s *SM, w *warp, space string) (text string) {
	lowest := ^uint64(0)
	for number, a := range b.addresses {
		for _, p := range a.polls {
			if p.sm == s && int(p.owner)/slotCount == w.index && number <= lowest {
				lowest = number
				text = fmt.Sprintf("write %d to %s address %#x, which has had %d", p.writes, space, number, a.writes)
			}
		}
	}
	return text
}
