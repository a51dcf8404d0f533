package functional

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/warpsim/warpsim/functional/internal/pages"
)

// grid is a launch in progress. Workers take its clusters in order, each running one to its end.
type grid struct {
	Launch
	ctx     context.Context
	device  *Device
	program *program
	params  Buffer
	// clusters is the grid's size in clusters.
	clusters        Dim
	explicitCluster bool
	// limit is the first cluster that need not run: the end of the grid, or the lowest that has failed.
	limit    atomic.Int64
	executed atomic.Uint64
	workers  sync.WaitGroup
	// signals may be used only by the holder of the turn.
	signals signals

	mutex sync.Mutex
	next  int
	done  int
	// awake counts the workers whose cluster is not asleep.
	awake  int
	spare  []*cluster
	turns  turns
	result Result
	err    error
}

func newGrid(ctx context.Context, d *Device, launch Launch) *grid {
	g := &grid{Launch: launch, ctx: ctx, device: d, program: launch.Kernel.code, turns: newTurns(), signals: signals{}}
	g.params = Buffer{Name: "the kernel's parameters", Data: pages.Aligned(len(launch.Params))}
	copy(g.params.Data, launch.Params)
	g.explicitCluster = launch.Cluster != Dim{} || g.program.requiredCluster != Dim{}
	g.Cluster = launch.ClusterSize()
	for axis := range g.clusters {
		g.clusters[axis] = g.Grid[axis] / g.Cluster[axis]
	}
	g.limit.Store(int64(g.clusters.Count()))
	return g
}

// warps returns the number of warps in a thread block.
func (g *grid) warps() int { return (g.Block.Count() + Lanes - 1) / Lanes }

// sharedBytes returns the shared memory of a thread block, static and dynamic.
func (g *grid) sharedBytes() int {
	if g.SharedBytes == 0 {
		return g.Kernel.SharedBytes
	}
	return g.program.dynamicShared - sharedStart + g.SharedBytes
}

func (g *grid) run() (Result, error) {
	g.mutex.Lock()
	g.hire()
	g.mutex.Unlock()
	g.workers.Wait()
	return g.result, g.err
}

// hire starts workers until there is one awake for each job.
func (g *grid) hire() {
	for left := int(g.limit.Load()) - g.next; g.awake < g.device.options.Jobs && left > 0; left-- {
		g.awake++
		g.workers.Go(g.work)
	}
}

func (g *grid) work() {
	g.mutex.Lock()
	var c *cluster
	if last := len(g.spare) - 1; last >= 0 {
		c, g.spare = g.spare[last], g.spare[:last]
	} else {
		c = newCluster(g)
	}
	for g.next < int(g.limit.Load()) && g.awake <= g.device.options.Jobs {
		c.begin(g.next)
		g.next++
		g.mutex.Unlock()
		err := c.run()
		g.mutex.Lock()
		g.finish(c, err)
	}
	g.awake--
	g.spare = append(g.spare, c)
	g.mutex.Unlock()
}

func (g *grid) finish(c *cluster, err error) {
	if err != nil && !errors.Is(err, errAbandoned) {
		g.fail(c.index, err)
	}
	for i := range c.blocks {
		g.result.WarpInstructions += c.blocks[i].counts.warp
		g.result.ThreadInstructions += c.blocks[i].counts.thread
	}
	g.result.ResidentBlocks = max(g.result.ResidentBlocks, max(c.residents, 1)*len(c.blocks))
	if g.done += len(c.blocks); g.Progress != nil {
		g.Progress(g.done)
	}
	if g.program.ordered {
		g.leaveTurns(c)
	}
}

// fail records a cluster's error. Lower ones run on, so the one that is reported does not depend on timing.
func (g *grid) fail(index int, err error) {
	if int64(index) >= g.limit.Load() {
		return
	}
	g.limit.Store(int64(index))
	g.err = err
	if g.turns.holder >= index {
		g.turns.stop()
	}
}
