package cuda

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/warpsim/warpsim/tracer/internal/channel"
)

// process is one process of the program, from its first call to its end or exec.
type process struct {
	*server
	*gpuContext
	number uint64
	memory channel.Memory
	// alive ends with the process.
	alive  context.Context
	cancel context.CancelFunc
	registry
	driverState
	texts map[string]text
	// started says that the process has used the GPU, and forkedLate that its parent had before the fork.
	started, forkedLate bool
	// lost says that the process has reset a context after a fault, and cannot have another.
	lost bool
	// functionSettings outlive a reset.
	functionSettings map[handle]functionSettings
	// paused keeps launches out of the trace, outside the range of cudaProfilerStart and cudaProfilerStop.
	paused, awaitsProfiler bool
	callbacks              chan func(*thread)
	// output is what kernels have printed since the host last waited for them.
	output []byte
}

// gpuContext is all that cudaDeviceReset destroys.
type gpuContext struct {
	// A kernel's fault stops later work at once, and becomes sticky when the host next waits, as it would on a GPU.
	fault, sticky status
	// heapUsed says that a kernel which allocates has been launched, so the heap keeps its size.
	heapUsed    bool
	allocations allocations
	arena       arena
	modules     map[*fatBinary]*module
	functions   handles[function]
	streamSet
	events handles[event]
	states map[reflect.Type]any
}

func (p *process) newContext() {
	p.gpuContext = &gpuContext{modules: map[*fatBinary]*module{}, states: map[reflect.Type]any{}}
	p.legacy = p.newStream(0, 0)
}

// stateOf returns the context's one T, which starts as zero. A family of calls keeps its objects in a type of its own.
func stateOf[T any](p *process) *T {
	key := reflect.TypeFor[T]()
	if p.states[key] == nil {
		p.states[key] = new(T)
	}
	return p.states[key].(*T)
}

// thread is one thread of a process.
type thread struct {
	*process
	connection *channel.Thread
	lastError  status
	// contextStack ends with the current context.
	contextStack []*driverContext
	captureMode  captureMode
	// inCallback marks the thread that runs host functions, which must not wait for work that is queued behind them.
	inCallback bool
}

// processOf returns the process that a new connection belongs to, or nil if it claims one that does not exist.
func (s *server) processOf(connection *channel.Thread) *process {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var known *process
	if n := connection.Process; n > 0 && n <= uint64(len(s.processes)) {
		known = s.processes[n-1]
	}
	if !connection.First {
		return known
	}
	p := &process{
		server: s, number: uint64(len(s.processes) + 1), memory: connection.Memory, texts: map[string]text{},
		functionSettings: map[handle]functionSettings{},
		registry:         registry{map[handle]*fatBinary{}, map[handle]symbol{}, map[uint64]symbol{}},
	}
	p.alive, p.cancel = context.WithCancel(s.ctx)
	if known != nil {
		p.registry = registry{maps.Clone(known.binaries), maps.Clone(known.stubs), maps.Clone(known.variables)}
		p.forkedLate = connection.Started
	}
	p.newContext()
	p.awaitProfiler()
	s.processes = append(s.processes, p)
	return p
}

// useContext returns the error that every call gets, if there is one.
func (c *call) useContext() error {
	if c.forkedLate {
		c.warn("a forked process called %s, but its parent had already used CUDA: a GPU refuses that too", c.name)
		return errInitialization
	}
	if c.started, c.connection.Started = true, true; c.name == "cudaSetDevice" {
		return nil
	}
	if c.lost {
		c.warn("a GPU stays unusable for a process after a kernel's fault, even if that calls cudaDeviceReset")
		return errDevicesUnavailable
	}
	if c.sticky != 0 {
		return c.sticky
	}
	return nil
}

// abort ends the whole program because of something that we cannot do. A process that has gone is no reason to.
func (p *process) abort(err error) {
	if p.alive.Err() == nil && !errors.Is(err, channel.ErrClosed) {
		p.stop(err)
	}
}

// end frees what a process leaves behind.
func (p *process) end() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.kernelUnlocked || slices.ContainsFunc(p.jobs, func(j *job) bool { return j.process == p }) {
		p.changed.Wait()
	}
	if len(p.output) > 0 && p.ctx.Err() == nil {
		p.warn("the program ended without waiting for its kernels, so what they printed is lost, as on a GPU: " +
			"call cudaDeviceSynchronize first")
	}
	if err := catch(func() error { p.releaseContext(); return nil }); err != nil {
		p.stop(err)
	}
}

// releaseContext replaces the context with an empty one. No work may be queued.
func (p *process) releaseContext() {
	p.releaseVirtualMemory()
	for _, m := range p.modules {
		p.unload(m)
	}
	for _, a := range p.allocations.list {
		if a.buffer != nil && !a.variable {
			p.recall(a)
			must(p.device.Free(a.buffer))
		}
	}
	for _, chunk := range p.arena.chunks {
		chunk.Release()
	}
	if p.started && !p.othersUseDevice() {
		must(errors.Join(p.device.ResetHeap(), p.device.SetStackBytes(defaultStackBytes)))
	}
	p.newContext()
}

func (p *process) othersUseDevice() bool {
	for _, other := range p.processes {
		if other != p && other.started && other.alive.Err() == nil {
			return true
		}
	}
	return false
}

func resetDevice(c *call) {
	c.await(func() bool { return len(c.jobs) == 0 })
	c.flushOutput()
	for _, chunk := range c.arena.chunks {
		must(c.connection.Unshare(chunk.Shared))
	}
	c.lost = c.lost || c.fault != 0
	for h, f := range c.functions.objects {
		c.functionSettings[h] = f.functionSettings
	}
	used := c.modules
	c.releaseContext()
	for binary := range used { // the host's code keeps using its pointers to managed variables without asking again
		if len(binary.managed) > 0 {
			c.moduleOf(binary)
		}
	}
}

func init() {
	runtimeAPI.add(calls{"cudaDeviceReset cudaThreadExit": anytime{func(c *call) { c.endContext(c.primaryContext()) }}})
}
