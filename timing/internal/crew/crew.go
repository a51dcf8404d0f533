// Package crew spreads short rounds of tasks over threads. A round of a replay lasts from microseconds to a
// millisecond, which is too little to start goroutines for, or to wake them.
package crew

import (
	"sync/atomic"
	"time"
)

const (
	// A helper stays awake for as long as the memory system may take over a window, and the leader for as long as the
	// last task may.
	helperPatience = 2 * time.Millisecond
	leaderPatience = 200 * time.Microsecond

	// The parts of Crew.state: the count of helpers in the round, whether others may join, and the round's number.
	open      = 1 << 20
	inside    = open - 1
	dismissed = open << 1
	nextRound = open << 2
)

// Crew is a leader, who makes all calls, and its helpers. The leader waits only for those that have joined a round,
// so one that has no core holds up nobody. Threads are numbered from 0, which is the leader.
type Crew struct {
	shares []share
	hired  bool
	// The round's tasks are cut into the first parts of the shares.
	parts, tasks int
	task         func(thread, index int)

	_            padding
	state        atomic.Uint64
	_            padding
	begun, ended bell
}

// padding keeps what one thread writes off the cache lines that others use.
type padding [128]byte

// share counts the tasks that have been taken of one part.
type share struct {
	taken atomic.Int64
	_     padding
}

// New returns a crew of that many threads. The helpers start with the first round that needs them.
func New(threads int) *Crew {
	c := &Crew{shares: make([]share, threads)}
	c.begun.init()
	c.ended.init()
	return c
}

// Size returns the number of threads.
func (c *Crew) Size() int { return len(c.shares) }

// Dismiss lets the helpers end. There can be no further round.
func (c *Crew) Dismiss() {
	c.state.Add(dismissed + nextRound)
	c.begun.ring()
}

// Each does a task for each index below tasks, with help only if that is worth it. A thread starts on its own part of
// the indexes, whose data its core is likely to hold from the last round, and then helps the others.
func (c *Crew) Each(tasks int, worthHelp bool, task func(thread, index int)) {
	if !worthHelp || c.Size() == 1 {
		for i := range tasks {
			task(0, i)
		}
		return
	}
	c.begin(c.Size(), tasks, task)
	c.finish()
}

// Beside has the helpers take tasks in order while the leader does its own work, and then those that are left.
func (c *Crew) Beside(own func(), tasks int, task func(thread, index int)) {
	c.begin(1, tasks, task)
	own()
	c.finish()
}

func (c *Crew) begin(parts, tasks int, task func(thread, index int)) {
	c.parts, c.tasks, c.task = parts, tasks, task
	for i := range parts {
		c.shares[i].taken.Store(0)
	}
	c.state.Add(nextRound + open)
	c.begun.ring()
	for thread := 1; thread < c.Size() && !c.hired; thread++ {
		go c.help(thread)
	}
	c.hired = true
}

func (c *Crew) finish() {
	c.work(0)
	c.state.And(^uint64(open))
	c.ended.await(leaderPatience, func() {}, func() bool { return c.state.Load()&inside == 0 })
}

func (c *Crew) work(thread int) {
	for i := range c.parts {
		part := (thread + i) % c.parts
		first, end, taken := part*c.tasks/c.parts, (part+1)*c.tasks/c.parts, &c.shares[part].taken
		for first+int(taken.Load()) < end {
			if index := first + int(taken.Add(1)) - 1; index < end {
				c.task(thread, index)
			}
		}
	}
}

func (c *Crew) help(thread int) {
	for seen := uint64(0); ; {
		c.begun.await(helperPatience, yield, func() bool { return c.state.Load()/nextRound != seen })
		state := c.state.Load()
		for state&open != 0 && !c.state.CompareAndSwap(state, state+1) {
			state = c.state.Load()
		}
		if seen = state / nextRound; state&dismissed != 0 {
			return
		} else if state&open != 0 {
			c.work(thread)
			if c.state.Add(^uint64(0))&(open|inside) == 0 {
				c.ended.ring()
			}
		}
	}
}
