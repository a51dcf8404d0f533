package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer/internal/record"
)

type launchWork struct {
	function *function
	launch   functional.Launch
}

// newLaunch checks a launch as a GPU would. Programs often ignore a refusal, so the user is told the reason.
func (c *call) newLaunch(f *function, s shape, params []byte) *launchWork {
	w := &launchWork{f, functional.Launch{
		Kernel: f.kernel, Grid: s.grid, Block: s.block, Cluster: cmp.Or(s.cluster, f.RequiredCluster),
		SharedBytes: int(s.sharedBytes), Params: params, Cooperative: s.cooperative,
	}}
	if code, reason := c.refusal(f, w.launch); code != 0 {
		_, name := record.Demangle(f.kernel.Name)
		c.warn("a launch of %s is refused with %s: %s", cmp.Or(name, f.kernel.Name), code,
			strings.TrimPrefix(reason, "kernel "+f.kernel.Name+": "))
		fail(code)
	}
	return w
}

func (c *call) refusal(f *function, launch functional.Launch) (code status, reason string) {
	threads, cluster := launch.Block.Count(), launch.Cluster.Count()
	switch err := launch.Validate(); {
	case err != nil && cluster > 0 && fitsWithoutCluster(launch, f):
		return errInvalidClusterSize, err.Error()
	case err != nil && c.library.major == 12 && !c.withinDeviceLimits(launch):
		return errInvalidConfiguration, err.Error()
	case err != nil:
		return errInvalidValue, err.Error()
	case launch.SharedBytes > f.mostDynamicShared:
		return errInvalidValue, fmt.Sprintf("it asks for %d bytes of dynamic shared memory, and may have %d until "+
			"cudaFuncAttributeMaxDynamicSharedMemorySize is raised", launch.SharedBytes, f.mostDynamicShared)
	case threads > c.mostThreads(f):
		return errLaunchOutOfResources, fmt.Sprintf("%d threads of %d registers do not fit in an SM", threads, f.registers)
	case cluster > c.mostClusterBlocks(f):
		return errInvalidClusterSize, fmt.Sprintf("its clusters have %d blocks, and may have %d",
			cluster, c.mostClusterBlocks(f))
	case cluster == 0 && f.ExplicitCluster:
		return errInvalidClusterSize, "the kernel requires a cluster size"
	case !launch.Cooperative:
		return 0, ""
	}
	most := c.occupancy(tracefmt.ActiveBlocks, f, threads, uint64(launch.SharedBytes), 0).Value * c.ask(multiprocessors)
	if int64(launch.Grid.Count()) > most {
		return errCooperativeLaunchTooLarge, fmt.Sprintf("it has %d blocks, and the GPU holds %d", launch.Grid.Count(), most)
	}
	return 0, ""
}

// withinDeviceLimits reports whether any kernel could have a launch's sizes. CUDA 12's runtime checks that itself.
func (c *call) withinDeviceLimits(launch functional.Launch) bool {
	for i, axis := range []attributeName{"X", "Y", "Z"} {
		block, grid := int64(launch.Block[i]), int64(launch.Grid[i])
		if min(block, grid) < 1 || block > c.ask("MaxBlockDim"+axis) || grid > c.ask("MaxGridDim"+axis) {
			return false
		}
	}
	return int64(launch.Block.Count()) <= c.ask(blockThreads)
}

// fitsWithoutCluster reports whether only its cluster size makes a launch invalid.
func fitsWithoutCluster(launch functional.Launch, f *function) bool {
	empty := launch.Grid.Count() == 0
	launch.Cluster = cmp.Or(f.kernel.Attributes().RequiredCluster, functional.Dim{1, 1, 1})
	launch.Grid = launch.Cluster
	return !empty && launch.Validate() == nil
}

func (w *launchWork) run(p *process, order tracefmt.Order) int {
	if p.chooser.Finished() {
		p.stop(ErrStopped)
		return noOperation
	}
	chosen := p.chooser.Next(w.launch.Kernel.Name, !p.paused)
	p.heapUsed = p.heapUsed || w.function.allocates
	p.mirrorReachable(w.launch.Params)
	p.loadMirrors()
	operation, result, err := p.execute(record.Launch{
		Launch: w.launch, Registers: w.function.registers, Order: order, Skip: !chosen,
	}, p.mayWaitForHost(w.function))
	p.output = append(p.output, p.printed.Bytes()...)
	p.printed.Reset()
	if fault, faulted := errors.AsType[*functional.Fault](err); faulted {
		p.tell(fault.Error())
		p.faults++
		p.fault = status(fault.Kind().CUDAError())
		return noOperation
	}
	must(err)
	p.storeMirrors()
	// Rough, but repeatable: an H100 at a quarter of its peak executes 250 warp instructions a nanosecond.
	p.clock += 2000 + float64(result.WarpInstructions)/250
	return operation
}

// mayWaitForHost reports whether a kernel polls memory while the host has some that the kernel can see.
func (p *process) mayWaitForHost(f *function) bool {
	return f.polls && len(p.arena.chunks)+len(p.allocations.registered) > 0
}

// kernelPatience is how long a kernel keeps other calls waiting. If it may be waiting for the host, in a loop that
// does more than spin, it then parks.
const kernelPatience = 250 * time.Millisecond

// execute runs a launch, and parks it if it comes to spin on the host's memory.
func (p *process) execute(launch record.Launch, mayPark bool) (operation int, result functional.Result, err error) {
	var turn sync.Mutex
	locked, ended := true, false
	if mayPark {
		launch.HostMayWrite = func() bool {
			turn.Lock()
			defer turn.Unlock()
			if !locked {
				p.relockKernel()
			}
			locked = false
			defer p.unlockKernel(true)
			return catch(func() error { p.storeMirrors(); p.loadMirrors(); return nil }) == nil && p.hostMayWrite()
		}
	}
	slow := time.AfterFunc(kernelPatience, func() {
		turn.Lock()
		defer turn.Unlock()
		if locked && !ended {
			locked = false
			p.unlockKernel(mayPark)
		}
	})
	if operation = noOperation; p.recorder == nil {
		result, err = p.device.Run(p.alive, launch.Launch)
	} else {
		operation, result, err = p.recorder.Run(p.alive, launch)
	}
	slow.Stop()
	turn.Lock()
	defer turn.Unlock()
	if ended = true; !locked {
		p.relockKernel()
	}
	return operation, result, err
}
