package functional

import (
	"slices"
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/pages"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

const (
	// sharedStart is the first address of shared memory: the H100 keeps what is below for itself.
	sharedStart = 1024
	// checkInterval is how many warp instructions run between looks at the launch's limits.
	checkInterval = 1 << 16
)

// threadBlock runs thread blocks of one launch, one after another, in the same memory.
type threadBlock struct {
	grid     *grid
	index    int
	position Dim
	observer BlockObserver
	warps    []warp
	// liveWarps counts the warps with a thread that has not exited.
	liveWarps int
	barriers  [barrierCount]barrier
	shared    Buffer
	signals   signals

	// step and the fields after it serve whichever warp is running.
	step   Step
	shapes []simd.Shape
	// regions has the buffer that each memory instruction used last.
	regions []*Buffer
	// space is where the access under way has landed.
	space Space
	lanes laneScratch

	// counts leaves out the failed passes of spin loops, and executed does not.
	counts                        counts
	executed, reported, nextCheck uint64
	// slept is the time that threads asked to sleep for.
	slept uint64

	hasTurn   bool
	wake      chan struct{}
	residents int
}

type counts struct{ warp, thread uint64 }

// abort carries the error that ends a thread block up from wherever it is found.
type abort struct{ err error }

func (c *threadBlock) run() (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case abort:
			err = thrown.err
		default:
			panic(thrown)
		}
	}()
	if c.warps == nil {
		c.allocate()
	}
	c.reset()
	for c.liveWarps > 0 {
		moved := false
		for i := range c.warps {
			moved = c.warps[i].run() || moved
		}
		if !moved {
			c.unblock()
		}
	}
	c.checkLimits(&c.warps[len(c.warps)-1])
	if c.observer != nil {
		return c.observer.End()
	}
	return nil
}

func (c *threadBlock) allocate() {
	g, p := c.grid, c.grid.program
	c.warps = make([]warp, (g.Block.Count()+Lanes-1)/Lanes)
	// An odd number of cache lines between warps keeps their rows out of the same sets.
	stride := p.registerBytes | pages.Alignment
	constantBytes := alignUp(p.constantBytes, pages.Alignment)
	memory := pages.Aligned(constantBytes + len(c.warps)*stride)
	constantsEnd := unsafe.Add(unsafe.Pointer(unsafe.SliceData(memory)), constantBytes)
	for i := range c.warps {
		c.warps[i] = warp{block: c, index: i, constantsEnd: constantsEnd, registers: unsafe.Add(constantsEnd, i*stride)}
		c.warps[i].setPresets(perWarp)
	}
	c.warps[0].setPresets(perLaunch)
	c.shared = Buffer{Name: "shared memory", Address: sharedStart, Data: pages.Aligned(g.sharedBytes())}
	c.shapes, c.regions = make([]simd.Shape, p.shapes), make([]*Buffer, p.sites)
	c.signals = signals{}
}

// reset clears whatever a kernel could read before writing it, so that no result depends on which block ran here last.
func (c *threadBlock) reset() {
	c.position = c.grid.Grid.at(c.index)
	c.liveWarps, c.barriers = len(c.warps), [barrierCount]barrier{}
	c.counts, c.executed, c.reported, c.slept = counts{}, 0, 0, 0
	c.hasTurn, c.residents = false, 0
	c.scheduleCheck(c.grid.executed.Load())
	clear(c.shared.Data)
	clear(c.signals)
	c.warps[0].setPresets(perBlock)
	for i := range c.warps {
		c.warps[i].reset(allLanes >> max(0, (i+1)*Lanes-c.grid.Block.Count()))
	}
}

// checkLimits ends the thread block if the launch has been cancelled, has failed or has run for too long.
func (c *threadBlock) checkLimits(w *warp) {
	g := c.grid
	total := g.executed.Add(c.executed - c.reported)
	c.reported = c.executed
	switch limit := g.device.options.MaxInstructions; {
	case g.ctx.Err() != nil:
		panic(abort{g.ctx.Err()})
	case int64(c.index) > g.limit.Load():
		panic(abort{errAbandoned})
	case limit > 0 && total > limit:
		w.fault(firstLane(w.path.mask), "still running after the %d warp instructions that --max-instructions allows", limit)
	}
	c.scheduleCheck(total)
}

func (c *threadBlock) scheduleCheck(total uint64) {
	c.nextCheck = c.executed + checkInterval
	if limit := c.grid.device.options.MaxInstructions; limit > 0 {
		c.nextCheck = min(c.nextCheck, c.executed+limit-min(limit, total))
	}
}

// unblock is called when no lane can run. Lanes at a join go on without the rest if those cannot come. But where a
// spin loop is probably waiting for another thread block, that gets its chance first, so that the warp stays whole.
func (c *threadBlock) unblock() {
	if c.anyPath((*path).pollsOwnBlock) && c.releaseJoin() {
		return
	}
	if c.anyPath((*path).pollsOtherBlocks) {
		if c.sleep(); c.sawChange() {
			return
		}
	}
	if !c.releaseJoin() && !c.resumeRestless() {
		panic(abort{c.deadlock(0)})
	}
}

func (c *threadBlock) anyPath(holds func(*path) bool) bool {
	for i := range c.warps {
		for j := range c.warps[i].paths {
			if holds(&c.warps[i].paths[j]) {
				return true
			}
		}
	}
	return false
}

func (c *threadBlock) sawChange() bool { return c.anyPath((*path).sawChange) }

// restless reports whether the thread block could go on even if nothing that it polls changed.
func (c *threadBlock) restless() bool {
	return c.anyPath(func(p *path) bool { return p.state == yielding || p.blockedJoin() != nil })
}

func (c *threadBlock) releaseJoin() (released bool) {
	for i := range c.warps {
		released = c.warps[i].releaseJoin() || released
	}
	return released
}

func (c *threadBlock) resumeRestless() (resumed bool) {
	for i := range c.warps {
		w := &c.warps[i]
		if j := slices.IndexFunc(w.paths, func(p path) bool { return p.state == yielding }); j >= 0 {
			w.paths[j].state, resumed = runnable, true
		}
	}
	return resumed
}
