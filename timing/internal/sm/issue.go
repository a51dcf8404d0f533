package sm

import (
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/lower"
)

// issue starts a warp's next instruction, and works out when the one after it can follow. The issue itself and the
// fixed stall after it are charged with the run.
func (s *SM) issue(c *subcore, w *warp, p *pipe, now int64) {
	in := &w.code[w.pc]
	throttled := p.refusals - w.refusals
	if now != w.since {
		cost := &w.tenant.costs[in.Source]
		cost.Stalled[throttles[w.pipe%pipeCount]] += uint64(throttled)
		cost.Stalled[count.NotSelected] += uint64(now - w.since - throttled)
	}
	if w.log != nil {
		w.noteIssue(in, throttled, now)
	}
	p.want &^= w.bit
	c.ready &^= w.bit
	w.since = now + int64(in.Stall)

	if in.Unit >= lower.Special && in.Unit <= lower.Shuffle {
		p.free = now + 1
		s.issueToMemory(c, w, in, now)
	} else {
		p.free = now + max(int64(p.interval)*int64(in.Passes), 1)
		p.refusals += p.free - now - 1
		if in.Signal != lower.None {
			w.expect(int(in.Signal), now+int64(p.latency))
		}
		if in.Flags&lower.Crowded != 0 {
			c.crowded = now + 1
		}
		if in.Kind != lower.Plain {
			s.startBackground(c, w, in, now)
		}
	}

	if w.pc++; w.pc == w.stop || in.Unit == lower.Fence {
		s.after(w, in)
		return
	}
	next := &w.code[w.pc]
	if next.Wait != 0 || next.Unit >= lower.Special {
		s.prepare(w)
		return
	}
	w.pipe = next.Unit
	c.sleep(w.place, w.since)
}
