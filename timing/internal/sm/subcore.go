package sm

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/timing/internal/prefetch"
	"github.com/warpsim/warpsim/tracefmt"
)

const (
	wheelSize = 64
	// pipeCount is a power of two, so that a remainder stands in for a bounds check.
	pipeCount = 16
	// accessesAhead is the bytes of a step's accesses that are loaded before they are needed.
	accessesAhead = 128
)

// subcore issues one instruction a cycle from its warps. Sets of warps are bit masks.
//
// A warp is ready when nothing but its pipe and the other warps can hold it up. Until then it sleeps on the wheel, or
// in far if that is too short, or in no set at all while the time that it wakes is unknown.
type subcore struct {
	// now is the first cycle that has not been simulated, and nothing happens before next.
	now, next int64
	// crowded is a cycle in which nothing issues, as the register file is still being read.
	crowded int64
	ready   uint32
	far     uint32
	// taken has the places that hold a warp.
	taken    uint32
	farFirst int64
	// due has a bit for each entry of wheel that is not empty.
	due       uint64
	scheduler policy.Scheduler
	pipes     [pipeCount]pipe
	wheel     [wheelSize]uint32
	warps     [policy.MaxWarps]*warp
	history   policy.History
	// wakes has the times of the warps in far, and accesses what each warp last read of its trace.
	wakes    [policy.MaxWarps]int64
	accesses [policy.MaxWarps]*tracefmt.Access

	// jumps paces the warps that fetch from a new place.
	jumps clock.Unit
	// dequeue paces the instructions that leave the sub-core's memory queues.
	dequeue clock.Unit
	queues  [3]queue
	// sharedTaken is when the last shared access leaves its queue. An arrival at a barrier waits behind it.
	sharedTaken int64
	// While gated, global accesses wait for the request gate to leave the SM, and it is not yet known when it does.
	// tickets has the count of requests after each of the last global accesses.
	tickets queue
	gate    network.Ticket
	gated   bool
	// products are the wgmma that wait for the tensor core.
	tensor   clock.Unit
	products queue
}

// pipe is a unit as the scheduler sees it.
type pipe struct {
	free int64
	// refusals counts the cycles before free in which the pipe would not have taken an instruction.
	refusals int64
	// want holds the ready warps whose next instruction goes here.
	want              uint32
	interval, latency int16
}

// queue is a ring of the cycles at which the last instructions in a memory queue were taken up.
type queue struct {
	starts []int64
	oldest int
}

// throttles gives the reason for waiting on each unit. Shared accesses queue with shuffles, and a profiler counts
// special functions with those.
var throttles = [pipeCount]count.Stall{
	lower.ALU: count.MathPipeThrottle, lower.FMA: count.MathPipeThrottle, lower.FMAHeavy: count.MathPipeThrottle,
	lower.FP16: count.MathPipeThrottle, lower.FP64: count.MathPipeThrottle, lower.XU: count.MIOThrottle,
	lower.Uniform: count.MathPipeThrottle, lower.Special: count.MIOThrottle, lower.Memory: count.LGThrottle,
	lower.Constant: count.MIOThrottle, lower.Shuffle: count.MIOThrottle, lower.Branch: count.BranchResolving,
	lower.Barrier: count.Barrier, lower.Fence: count.Membar, lower.Tensor: count.MathPipeThrottle,
	lower.Async: count.MIOThrottle,
}

func (c *subcore) init(g *config.GPU) {
	c.next, c.farFirst, c.scheduler = clock.Never, clock.Never, policy.Schedulers[g.SM.Scheduler]
	units := target(g, 0)
	for unit := range lower.UnitCount {
		c.pipes[unit] = pipe{interval: int16(units.Interval[unit]), latency: int16(units.Latency[unit])}
	}
	for i := range c.queues {
		c.queues[i].starts = make([]int64, g.LSU.Queue)
	}
	c.queues[0].starts, c.tickets.starts = make([]int64, g.LSU.GlobalQueue), make([]int64, g.LSU.GlobalQueue)
	c.products.starts = make([]int64, g.Tensor.Queue)
}

// refuseUntil keeps the pipe from taking instructions before a cycle.
func (p *pipe) refuseUntil(cycle int64) {
	if cycle > p.free {
		p.refusals += cycle - p.free
		p.free = cycle
	}
}

// push enters an instruction, and returns when the queue has room for the next.
func (q *queue) push(start int64) int64 {
	q.starts[q.oldest] = start
	if q.oldest++; q.oldest == len(q.starts) {
		q.oldest = 0
	}
	return q.starts[q.oldest]
}

// sleep parks the warp in a place until a cycle, which must not have been simulated yet.
func (c *subcore) sleep(place uint8, until int64) {
	place %= policy.MaxWarps
	if until-c.now < wheelSize-1 {
		at := uint64(until) % wheelSize
		c.wheel[at] |= 1 << place
		c.due |= 1 << at
		return
	}
	c.far |= 1 << place
	c.farFirst, c.wakes[place] = min(c.farFirst, until), until
}

// prefetch starts to load into the host's cache the warps that wake before a cycle.
func (c *subcore) prefetch(end int64) {
	waking := c.ready
	for due := c.due; due != 0; due &= due - 1 {
		waking |= c.wheel[bits.TrailingZeros64(due)%wheelSize]
	}
	for far := c.far; far != 0; far &= far - 1 {
		if c.wakes[bits.TrailingZeros32(far)%policy.MaxWarps] < end {
			waking |= far & -far
		}
	}
	for ; waking != 0; waking &= waking - 1 {
		place := bits.TrailingZeros32(waking) % policy.MaxWarps
		prefetch.Value(c.warps[place])
		if a := c.accesses[place]; a != nil {
			prefetch.Bytes(a, accessesAhead)
		}
	}
}

// makeReady notes how often the warp's pipe has refused so far. The difference when it issues is the time that it was
// throttled, so no cycle needs counting as it passes.
func (c *subcore) makeReady(w *warp) {
	p := &c.pipes[w.pipe%pipeCount]
	p.want |= w.bit
	c.ready |= w.bit
	w.refusals = p.refusals - max(p.free-w.since, 0)
}

// pullFar moves the far sleepers that wake soon to the wheel.
func (c *subcore) pullFar() {
	sleepers := c.far
	c.far, c.farFirst = 0, clock.Never
	for ; sleepers != 0; sleepers &= sleepers - 1 {
		place := uint8(bits.TrailingZeros32(sleepers)) % policy.MaxWarps
		c.sleep(place, c.wakes[place])
	}
}

// nextWake returns the first cycle from c.now at which a sleeper wakes.
func (c *subcore) nextWake() int64 {
	if c.due == 0 {
		return c.farFirst
	}
	return min(c.farFirst, c.now+int64(bits.TrailingZeros64(bits.RotateLeft64(c.due, -int(c.now)))))
}

// runSubcore simulates the cycles before stop at which something can happen.
func (s *SM) runSubcore(c *subcore, stop int64) {
	now := c.next
	for now < stop {
		c.now = now + 1
		if now >= c.farFirst {
			c.pullFar()
		}
		at := uint64(now) % wheelSize
		for woken := c.wheel[at]; woken != 0; woken &= woken - 1 {
			c.makeReady(c.warps[bits.TrailingZeros32(woken)%policy.MaxWarps])
		}
		c.wheel[at] = 0
		c.due &^= 1 << at

		retry := clock.Never
		candidates := c.ready
		if now == c.crowded && candidates != 0 {
			candidates, retry = 0, c.now
		}
		for candidates != 0 {
			pick := bits.TrailingZeros32(candidates)
			if candidates&(candidates-1) != 0 {
				pick = c.scheduler.Pick(candidates, &c.history)
			}
			w := c.warps[pick%policy.MaxWarps]
			p := &c.pipes[w.pipe%pipeCount]
			if p.free > now {
				candidates &^= p.want
				retry = min(retry, p.free)
				continue
			}
			c.history.Last, c.history.Issued[pick%policy.MaxWarps] = pick, now
			s.issue(c, w, p, now)
			if c.ready != 0 {
				retry = c.now
			}
			break
		}
		if now = retry; now != c.now {
			now = min(now, c.nextWake())
		}
	}
	c.next = now
}
