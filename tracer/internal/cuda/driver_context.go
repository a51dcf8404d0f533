package cuda

import (
	"maps"
	"slices"
)

// driverContext is a CUcontext. A process's contexts share one address space, as on a GPU, and here also their default
// stream, limits and faults. Each owns the memory and the modules that were made while it was current.
type driverContext struct {
	handle handle
	flags  uint32
	// active is false for a destroyed context, and for the primary one while nothing holds it.
	active        bool
	retained      int
	heldByRuntime bool
}

func init() {
	driverAPI.add(calls{
		"cuCtxCreate cuCtxCreate_v2": createContext,
		"cuCtxCreate_v3": func(c *call, out ptr[handle], _ uint64, affinities int32, flags uint32, d device) {
			contextParams{affinities: affinities}.check(c)
			createContext(c, out, flags, d)
		},
		"cuCtxCreate_v4": func(c *call, out ptr[handle], params ptr[contextParams], flags uint32, d device) {
			if params != 0 {
				params.get(c).check(c)
			}
			createContext(c, out, flags, d)
		},
		"cuCtxDestroy cuCtxDestroy_v2": anytime{destroyContext},
		"cuCtxDetach":                  anytime{detachContext},

		"cuCtxGetCurrent": anytime{func(c *call, out ptr[handle]) { out.set(c, c.currentContext().handleOrNull()) }},
		"cuCtxSetCurrent": anytime{func(c *call, h handle) {
			if h != 0 {
				c.setCurrent(c.context(h))
			} else if c.currentContext() != nil {
				popContext(c, 0)
			}
		}},
		"cuCtxPushCurrent cuCtxPushCurrent_v2": anytime{func(c *call, h handle) {
			require(h != 0, errInvalidValue)
			c.contextStack = append(c.contextStack, c.context(h))
		}},
		"cuCtxPopCurrent cuCtxPopCurrent_v2": anytime{popContext},

		"cuCtxGetApiVersion": anytime{func(c *call, h handle, out ptr[uint32]) {
			c.contextOrCurrent(h)
			out.set(c, 3020)
		}},
		"cuCtxGetId": anytime{func(c *call, h handle, out ptr[handle]) { out.set(c, c.contextOrCurrent(h).handle) }},
		"cuCtxGetDevice_v2": anytime{func(c *call, out ptr[device], h handle) {
			c.contextOrCurrent(h)
			out.set(c, 0)
		}},
		"cuCtxSynchronize_v2": func(c *call, h handle) {
			c.contextOrCurrent(h)
			synchronizeDevice(c)
		},

		"cuDevicePrimaryCtxRetain": anytime{func(c *call, out ptr[handle], d device) {
			requireDevices(d)
			primary := c.primaryContext()
			out.set(c, primary.handle)
			primary.active, primary.retained = true, primary.retained+1
		}},
		"cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2": anytime{releasePrimary},
		"cuDevicePrimaryCtxReset cuDevicePrimaryCtxReset_v2": anytime{func(c *call, d device) {
			requireDevices(d)
			c.endContext(c.primaryContext())
		}},
		"cuDevicePrimaryCtxSetFlags cuDevicePrimaryCtxSetFlags_v2": anytime{func(c *call, d device, flags uint32) {
			requireDevices(d)
			setDeviceFlags(c, flags)
			c.primaryContext().flags = flags
		}},
		"cuDevicePrimaryCtxGetState": anytime{func(c *call, d device, flags ptr[uint32], active ptr[int32]) {
			requireDevices(d)
			flags.set(c, c.primaryContext().flags)
			active.set(c, oneIf(c.primary.active))
		}},
	})
	addContextCalls(calls{
		"cuCtxAttach": func(c *call, out ptr[handle], flags uint32) {
			require(flags == 0, errInvalidValue)
			out.set(c, c.currentContext().handle)
			c.currentContext().retained++
		},
		"cuCtxGetFlags": func(c *call, out ptr[uint32]) { out.set(c, c.currentContext().flags) },
		"cuCtxSetFlags": func(c *call, flags uint32) {
			setDeviceFlags(c, flags)
			c.currentContext().flags = flags
		},
		"cuCtxGetDevice":              sameAs("cudaGetDevice"),
		"cuCtxSynchronize":            sameAs("cudaDeviceSynchronize"),
		"cuCtxGetLimit":               sameAs("cudaDeviceGetLimit"),
		"cuCtxSetLimit":               sameAs("cudaDeviceSetLimit"),
		"cuCtxGetCacheConfig":         sameAs("cudaDeviceGetCacheConfig"),
		"cuCtxSetCacheConfig":         sameAs("cudaDeviceSetCacheConfig"),
		"cuCtxGetSharedMemConfig":     sameAs("cudaDeviceGetSharedMemConfig"),
		"cuCtxSetSharedMemConfig":     sameAs("cudaDeviceSetSharedMemConfig"),
		"cuCtxGetStreamPriorityRange": sameAs("cudaDeviceGetStreamPriorityRange"),
		"cuCtxResetPersistingL2Cache": sameAs("cudaCtxResetPersistingL2Cache"),
	})
}

func (x *driverContext) handleOrNull() handle {
	if x == nil {
		return 0
	}
	return x.handle
}

// currentContext may return nil, or a context that has ended.
func (t *thread) currentContext() *driverContext {
	if len(t.contextStack) == 0 {
		return nil
	}
	return t.contextStack[len(t.contextStack)-1]
}

func (t *thread) liveContext() *driverContext {
	current := t.currentContext()
	require(current != nil, errInvalidContext)
	require(current.active, errContextDestroyed)
	return current
}

func (t *thread) setCurrent(x *driverContext) {
	t.contextStack = append(t.contextStack[:max(len(t.contextStack)-1, 0)], x)
}

func (c *call) context(h handle) *driverContext {
	require(c.contexts.objects[h] != nil, errInvalidContext)
	return c.contexts.objects[h]
}

func (c *call) contextOrCurrent(h handle) *driverContext {
	if h == 0 {
		return c.liveContext()
	}
	return c.context(h)
}

func (c *call) newDriverContext() *driverContext {
	x := &driverContext{}
	x.handle = c.contexts.add(c, x)
	return x
}

func (c *call) primaryContext() *driverContext {
	if c.primary == nil {
		c.primary = c.newDriverContext()
	}
	return c.primary
}

// own adds an allocation to the current context, and returns its address.
func (c *call) own(a *allocation) uint64 {
	a.owner, a.id = c.currentContext(), c.allocationCount
	return c.allocations.add(a).address
}

// contextParams is a CUctxCreateParams.
type contextParams struct {
	_          uint64
	affinities int32
	graphics   uint64
}

func (p contextParams) check(c *call) {
	if p.affinities != 0 || p.graphics != 0 {
		c.unsupported("contexts with an execution affinity or shared with graphics")
	}
}

func createContext(c *call, out ptr[handle], flags uint32, d device) {
	requireDevices(d)
	require(out != 0, errInvalidValue)
	setDeviceFlags(c, flags)
	x := c.newDriverContext()
	x.flags, x.active = flags, true
	c.contextStack = append(c.contextStack, x)
	out.set(c, x.handle)
}

func popContext(c *call, out ptr[handle]) {
	require(c.currentContext() != nil, errInvalidContext)
	out.setIfGiven(c, c.currentContext().handle)
	c.contextStack = c.contextStack[:len(c.contextStack)-1]
}

func destroyContext(c *call, h handle) {
	require(h != 0, errInvalidValue)
	x := c.context(h)
	require(x != c.primary, errInvalidContext)
	if c.contexts.remove(h); x == c.currentContext() {
		popContext(c, 0)
	}
	c.endContext(x)
}

func detachContext(c *call, h handle) {
	if x := c.context(h); x.retained > 0 {
		x.retained--
	} else {
		destroyContext(c, h)
	}
}

func releasePrimary(c *call, d device) {
	requireDevices(d)
	primary := c.primaryContext()
	require(primary.retained > 0, errInvalidContext)
	if primary.retained--; primary.retained == 0 && !primary.heldByRuntime {
		c.endContext(primary)
	}
}

// endContext frees what a context owns. The last to end takes everything with it, a sticky error too.
func (c *call) endContext(x *driverContext) {
	x.active, x.heldByRuntime = false, false
	if !slices.ContainsFunc(slices.Collect(maps.Values(c.contexts.objects)), func(o *driverContext) bool { return o.active }) {
		resetDevice(c)
		c.forgetModules()
		return
	}
	c.drain()
	c.flushOutput()
	for _, a := range slices.Clone(c.allocations.list) {
		if a.owner == x {
			c.release(a)
		}
	}
	for _, h := range slices.Sorted(maps.Keys(c.code.objects)) {
		if code := c.code.objects[h]; code.owner == x {
			c.unloadCode(code)
		}
	}
}

// drain returns when no work is queued.
func (c *call) drain() { c.await(func() bool { return len(c.jobs) == 0 }) }
