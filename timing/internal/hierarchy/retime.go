package hierarchy

import "github.com/warpsim/warpsim/timing/internal/config"

// Retime returns an idle system's successor for a GPU that differs only in its SM clock. It has the same data in its
// L2, and ports of its own.
func (s *System) Retime(g *config.GPU) *System {
	next := New(g)
	next.l2.Inherit(s.l2)
	next.engines = s.engines
	return next
}
