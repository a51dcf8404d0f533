package functional

import (
	"errors"
	"slices"
)

// No GPU keeps this many thread blocks or threads resident, so blocks that wait beyond that never get an answer.
const (
	maxSleepingBlocks  = 1 << 13
	maxSleepingThreads = 1 << 20
)

// errAbandoned ends a cluster whose launch has failed elsewhere.
var errAbandoned = errors.New("the launch was abandoned")

// turns puts the operations through which clusters can see each other into one order that does not depend on
// timing. Only the cluster that holds the turn may perform them. It keeps the turn until it ends or can only wait.
type turns struct {
	holder int
	// frontier is the lowest cluster that has never held the turn. Of those from there on, some have ended without
	// needing it, and some are queued for it.
	frontier int
	ended    map[int]bool
	queued   map[int]*cluster
	// sleepers gave up the turn to wait for a write, longest ago first.
	sleepers []*cluster
	stopped  chan struct{}
}

func newTurns() turns {
	return turns{frontier: 1, ended: map[int]bool{}, queued: map[int]*cluster{}, stopped: make(chan struct{})}
}

func (t *turns) stop() {
	select {
	case <-t.stopped:
	default:
		close(t.stopped)
	}
}

// takeTurn returns when the cluster holds the turn.
func (c *cluster) takeTurn() {
	if c.hasTurn {
		return
	}
	g := c.grid
	g.mutex.Lock()
	if c.hasTurn = g.turns.holder == c.index; !c.hasTurn {
		g.turns.queued[c.index] = c
	}
	g.mutex.Unlock()
	c.awaitTurn()
}

// sleep gives up the turn, and returns with it when something that the cluster polls has changed, or when it is
// restless and no other cluster can run.
func (c *cluster) sleep() {
	g := c.grid
	g.mutex.Lock()
	c.hasTurn = false
	g.turns.sleepers = append(g.turns.sleepers, c)
	g.awake--
	g.passTurn()
	g.hire()
	g.mutex.Unlock()
	c.awaitTurn()
}

func (c *cluster) awaitTurn() {
	if c.hasTurn {
		return
	}
	select {
	case <-c.wake:
		c.hasTurn = true
	case <-c.grid.turns.stopped:
		panic(abort{errAbandoned})
	}
}

func (g *grid) leaveTurns(c *cluster) {
	switch t := &g.turns; {
	case g.err != nil && t.holder >= int(g.limit.Load()):
	case t.holder == c.index:
		g.passTurn()
	default:
		t.ended[c.index] = true
	}
}

// passTurn prefers sleepers to new clusters, which keeps as few alive as the kernel needs.
func (g *grid) passTurn() {
	t := &g.turns
	for !g.wakeSleeper((*cluster).sawChange) {
		crowded := len(t.sleepers)*g.Cluster.Count() >= min(maxSleepingBlocks, maxSleepingThreads/g.Block.Count())
		if crowded || t.frontier >= int(g.limit.Load()) {
			g.lastResort()
			return
		}
		t.holder = t.frontier
		t.frontier++
		if !t.ended[t.holder] {
			if c := t.queued[t.holder]; c != nil {
				delete(t.queued, t.holder)
				c.wake <- struct{}{}
			}
			return
		}
		delete(t.ended, t.holder)
	}
}

func (g *grid) lastResort() {
	t := &g.turns
	if g.err == nil && len(t.sleepers) > 0 {
		if g.wakeSleeper((*cluster).restless) {
			return
		}
		first := slices.MinFunc(t.sleepers, func(a, b *cluster) int { return a.index - b.index })
		g.fail(first.index, first.deadlock(len(t.sleepers)-1))
	}
	if g.err != nil {
		t.holder = int(g.limit.Load())
		t.stop()
	}
}

func (g *grid) wakeSleeper(ready func(*cluster) bool) bool {
	t := &g.turns
	i := slices.IndexFunc(t.sleepers, ready)
	if i < 0 {
		return false
	}
	c := t.sleepers[i]
	t.sleepers, t.holder = slices.Delete(t.sleepers, i, i+1), c.index
	g.awake++
	c.wake <- struct{}{}
	return true
}
