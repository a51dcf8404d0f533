package sm

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/lower"
)

// runSubcore simulates the cycles before stop at which something can happen. That is less than the wheel's reach away.
//
// Which warp does what next is as good as random to the host, whose mispredicted branches would cost more than the
// work. So choices are made with bit operations, and a step that is often needed is always taken, if for an empty set.
func (s *SM) runSubcore(c *subcore, stop int64) {
	now, p := c.next, &c.pipes
	if c.farFirst < stop {
		c.now = now
		c.pullFar()
	}
	for now < stop {
		at := uint64(now) % wheelSize
		woken := c.wheel[at]
		ready, fresh := c.ready|woken, woken&^c.contending
		c.now, c.wheel[at], c.due = now+1, 0, c.due&^(1<<at)

		self := c.oldestBlock(ready)
		if c.scheduler != nil && ready != self {
			self = 1 << c.scheduler(ready, first(c.last))
		}
		rank := first(self) % nobody
		t, pipe := &c.seats[rank], c.pipeOf[rank]%pipeCount
		if self == 0 || p.free[pipe] > now || now == c.crowded {
			now = c.pass(ready, fresh, pipe, now)
			continue
		}
		c.contend(fresh &^ self)

		// The issue itself and the fixed stall after it are charged with the run.
		// A warp that has just woken has no count of refusals, and has not waited.
		in, waited := t.in, uint64(now-t.since)
		throttled, cost := min(uint64(p.refusals[pipe]-t.refusals), waited), &t.tenant.costs[in.Source]
		cost.Stalled[in.throttle] += throttled
		cost.Stalled[count.NotSelected] += waited - throttled
		since := now + int64(in.Stall)
		p.free[pipe] = now + int64(in.hold)
		p.refusals[pipe] += int64(in.hold) - 1
		p.want[pipe] &^= self
		peers := c.peers[rank]
		c.contending, c.awaiting = (c.contending|fresh)&^self, c.awaiting&^peers|peers&-(self<<1)
		c.last, c.crowded, c.ready = self, now+int64(in.crowds), ready&^self
		if in.simple && !c.watched {
			c.holdBack(pipe, now+int64(in.hold))
			pipe, at = in.nextPipe%pipeCount, uint64(since)%wheelSize
			t.in, t.since, c.pipeOf[rank] = in.next, since, pipe
			p.want[pipe] |= self
			c.wheel[at] |= self
			c.due |= 1 << at
		} else {
			s.issue(c, rank, int64(throttled), now)
		}
		if now++; c.ready|c.wheel[uint64(now)%wheelSize] == 0 {
			now = c.nextVisit()
		}
	}
	c.next = min(now, c.farFirst)
}

// oldestBlock stays on a warp while it is ready. Then it goes to the oldest thread block, whose warps take turns. It
// returns the set of the one.
func (c *subcore) oldestBlock(ready uint32) uint32 {
	ends := c.youngest & -(ready & -ready)
	choice := ready & (ends ^ (ends - 1))
	same := ready & c.last
	return same | oldestOf(choice&c.awaiting, choice)&uint32((uint64(same)-1)>>32)
}

// oldestOf returns the set of the oldest in a, or if that is empty in b. The compiler would make a branch of a condition.
func oldestOf(a, b uint32) uint32 {
	both := uint64(a) | uint64(b)<<32
	both &= -both
	return uint32(both) | uint32(both>>32)
}

// contend notes how often the pipes of some warps that wake have refused so far. The difference when one issues is the
// time that it was throttled, so no cycle needs counting as it passes.
func (c *subcore) contend(warps uint32) {
	for ; warps != 0; warps &= warps - 1 {
		rank := first(warps) % nobody
		t, pipe := &c.seats[rank], c.pipeOf[rank]%pipeCount
		t.refusals = c.pipes.refusals[pipe] - max(c.pipes.free[pipe]-t.since, 0)
	}
}

// holdBack puts the ready warps that want a busy pipe to sleep until a cycle within the wheel's reach.
func (c *subcore) holdBack(pipe lower.Unit, until int64) {
	held, at := c.pipes.want[pipe%pipeCount]&c.ready, uint64(until)%wheelSize
	c.ready &^= held
	c.wheel[at] |= held
	c.due |= -uint64(held) >> 63 << at
}

// pass goes on from a cycle in which the scheduler's choice, which wants a pipe, cannot issue. It returns the next cycle
// to look at, which is the same if another warp is ready.
func (c *subcore) pass(ready, fresh uint32, pipe lower.Unit, now int64) int64 {
	c.ready, c.contending = ready, c.contending|fresh
	c.contend(fresh)
	if ready != 0 && now != c.crowded {
		if c.holdBack(pipe, min(c.pipes.free[pipe%pipeCount], now+wheelReach)); c.ready != 0 {
			return now
		}
	}
	return c.nextVisit()
}

// nextVisit returns the first cycle from c.now in which a warp is ready or wakes from the wheel.
func (c *subcore) nextVisit() int64 {
	soon := bits.RotateLeft64(c.due, -int(c.now)) | -uint64(c.ready)>>63
	if soon == 0 {
		return clock.Never
	}
	return c.now + int64(bits.TrailingZeros64(soon))
}

// issue does the rest for an instruction that is not simple, and works out when the one after it can follow.
func (s *SM) issue(c *subcore, rank int, throttled, now int64) {
	t, w := &c.seats[rank%nobody], c.warps[rank%nobody]
	in := t.in
	if c.watched && w.log != nil {
		w.noteIssue(t, throttled, now)
	}
	w.since = now + int64(in.Stall)
	if in.queued() {
		s.issueToMemory(c, w, in, now)
	} else {
		if in.Signal != lower.None {
			w.expect(int(in.Signal), now+int64(in.latency))
		}
		if in.Kind != lower.Plain {
			s.startBackground(c, w, &in.Instruction, now)
		}
	}
	c.holdBack(in.pipe, min(c.pipes.free[in.pipe%pipeCount], now+wheelReach))
	if w.in = in.next; in.pauses {
		s.after(w, in)
	} else {
		s.prepare(w)
	}
}
