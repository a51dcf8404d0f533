package functional

import (
	"slices"
	"time"
)

// hostPollInterval is how long a warp that waits for the host leaves the CPU alone.
const hostPollInterval = 100 * time.Microsecond

// askHost reports whether the host may yet write what the pass has polled. Asking lets the host's writes through.
func (w *warp) askHost() bool {
	g := w.block.grid
	shared := func(p poll) bool { return p.space == GlobalSpace && g.device.attachedAt(p.address) }
	return g.HostMayWrite != nil && slices.ContainsFunc(w.spin.polls, shared) && g.HostMayWrite()
}

// stateAfterFailedPass says how a path waits once a pass of its loop has changed nothing. If the host may yet write
// what it polls, it only yields: it then tries again whenever nothing else can run, and is never in a deadlock.
func (w *warp) stateAfterFailedPass() pathState {
	s := &w.spin
	if !w.askHost() {
		return spinning
	}
	if slices.EqualFunc(s.polls, s.failed, func(p, q poll) bool { return p.read == q.read && p.writes == q.writes }) {
		time.Sleep(hostPollInterval)
		w.block.checkLimits(w)
	}
	return yielding
}
