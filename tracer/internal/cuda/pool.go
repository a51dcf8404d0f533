package cuda

import "github.com/warpsim/warpsim/tracefmt"

// pool is a pool for stream-ordered allocation. It only counts what a real one would keep: freed memory goes back to the
// device, so that a use after free is a fault.
type pool struct {
	live, limit, reserved, mostReserved uint64
	// used is live as CUDA reports it, which leaves out what cudaFree gives back.
	used, mostUsed   uint64
	releaseThreshold uint64
	// reuseForbidden has the three reuse policies, which are allowed at first.
	reuseForbidden [3]bool
}

type pools struct {
	handles[pool]
	initial, current handle
}

func (c *call) pools() *pools {
	all := stateOf[pools](c.process)
	if all.initial == 0 {
		all.initial = all.add(c, &pool{})
		all.current = all.initial
	}
	return all
}

func (c *call) pool(h handle) *pool {
	require(c.pools().objects[h] != nil, errInvalidValue)
	return c.pools().objects[h]
}

func init() {
	runtimeAPI.add(calls{
		"cudaMallocAsync": func(c *call, out ptr[uint64], size uint64, s handle) {
			allocateInStream(c, out, size, c.pools().current, s)
		},
		"cudaMallocFromPoolAsync": allocateInStream,
		"cudaFreeAsync":           freeInStream,

		"cudaMemPoolCreate":           createPool,
		"cudaMemPoolDestroy":          destroyPool,
		"cudaDeviceGetDefaultMemPool": getDefaultPool,
		"cudaDeviceGetMemPool":        getCurrentPool,
		"cudaDeviceSetMemPool":        setCurrentPool,
		"cudaMemPoolGetAttribute":     getPoolAttribute,
		"cudaMemPoolSetAttribute":     setPoolAttribute,
		"cudaMemPoolTrimTo":           func(c *call, h handle, keep uint64) { c.pool(h).trim(keep) },
		"cudaMemPoolGetAccess":        getPoolAccess,
		"cudaMemPoolSetAccess":        setPoolAccess,

		"cudaMemGetDefaultMemPool": func(c *call, out ptr[handle], at ptr[location]) {
			getDefaultPool(c, out, c.poolDevice(at.get(c)))
		},
		"cudaMemGetMemPool": func(c *call, out ptr[handle], at ptr[location]) {
			getCurrentPool(c, out, c.poolDevice(at.get(c)))
		},
		"cudaMemSetMemPool": func(c *call, at ptr[location], _ uint32, h handle) {
			setCurrentPool(c, c.poolDevice(at.get(c)), h)
		},
	})
}

// allocationWork marks the place of an allocation in its stream. The memory is there from the call on, as the program
// needs its address at once.
type allocationWork struct{ allocation *allocation }

func (allocationWork) run(p *process, order tracefmt.Order) int {
	return p.mark(order)
}

func allocateInStream(c *call, out ptr[uint64], size uint64, from, s handle) {
	stream, p := c.stream(s), c.pool(from)
	if stream.capturing != nil && size > 0 {
		out.set(c, c.captureAllocation(stream, size))
		return
	}
	require(p.limit == 0 || size <= p.limit-p.live, errMemoryAllocation)
	address := c.allocate(size)
	if out.set(c, address); address == 0 {
		return
	}
	a := c.allocations.find(address)
	a.pool, a.owner, p.live, p.used = p, nil, p.live+size, p.used+size
	p.trim(p.reserved)
	p.mostUsed, p.mostReserved = max(p.mostUsed, p.used), max(p.mostReserved, p.reserved)
	c.submit(stream, allocationWork{a})
}

// trim reserves what is in use, and beyond that no more than keep.
func (p *pool) trim(keep uint64) { p.reserved = alignUp(max(p.live, min(p.reserved, keep)), 32<<20) }

// trimPools follows each wait of the host.
func (c *call) trimPools() {
	for _, p := range stateOf[pools](c.process).objects {
		p.trim(p.releaseThreshold)
	}
}

type freeWork struct{ allocation *allocation }

func (w freeWork) run(p *process, order tracefmt.Order) int {
	p.forget(w.allocation)
	if from := w.allocation.pool; from != nil {
		from.used -= w.allocation.size
	}
	return p.mark(order)
}

func freeInStream(c *call, address uint64, s handle) {
	if address != 0 {
		a := c.owned(address, deviceMemory, managedMemory)
		require(a.kind == deviceMemory, errNotSupported)
		c.submit(c.stream(s), freeWork{a})
	}
}

// location is a cudaMemLocation.
type location struct{ kind, id int32 }

const (
	onDevice = 1 + iota
	onHost
	onHostNode
	onCurrentHostNode
)

func (c *call) poolDevice(at location) device {
	if at.kind > onDevice {
		c.warn("%s: pools of host memory are not supported", c.name)
		fail(errNotSupported)
	}
	require(at == location{onDevice, 0}, errInvalidValue)
	return 0
}

type poolProperties struct {
	allocationType, exportTypes uint32
	location                    location
	_, limit                    uint64
}

func createPool(c *call, out ptr[handle], given ptr[poolProperties]) {
	const pinned = 1
	properties := given.get(c)
	require(properties.allocationType != 0, errInvalidValue)
	if c.poolDevice(properties.location); properties.exportTypes != 0 || properties.allocationType != pinned {
		c.warn("%s: pools of managed memory, and pools for other processes, are not supported", c.name)
		fail(errNotSupported)
	}
	out.set(c, c.pools().add(c, &pool{limit: properties.limit}))
}

func destroyPool(c *call, h handle) {
	all := c.pools()
	require(all.objects[h] != nil && h != all.initial, errInvalidValue)
	if all.remove(h); all.current == h {
		all.current = all.initial
	}
}

func getDefaultPool(c *call, out ptr[handle], d device) {
	requireDevices(d)
	out.set(c, c.pools().initial)
}

func getCurrentPool(c *call, out ptr[handle], d device) {
	requireDevices(d)
	out.set(c, c.pools().current)
}

func setCurrentPool(c *call, d device, h handle) {
	requireDevices(d)
	c.pool(h)
	c.pools().current = h
}

const (
	lastReusePolicy = 3 + iota
	releaseThreshold
	reservedNow
	reservedMost
	usedNow
	usedMost
)

func getPoolAttribute(c *call, h handle, id uint32, out ptr[uint64]) {
	p := c.pool(h)
	require(id >= 1 && id <= usedMost, errInvalidValue)
	if id <= lastReusePolicy {
		ptr[int32](out).set(c, oneIf(!p.reuseForbidden[id-1]))
		return
	}
	out.set(c, []uint64{p.releaseThreshold, p.reserved, p.mostReserved, p.used, p.mostUsed}[id-releaseThreshold])
}

func setPoolAttribute(c *call, h handle, id uint32, value ptr[uint64]) {
	switch p := c.pool(h); {
	case id >= 1 && id <= lastReusePolicy:
		p.reuseForbidden[id-1] = ptr[int32](value).get(c) == 0
	case id == releaseThreshold:
		p.releaseThreshold = value.get(c)
	case id == reservedMost && value.get(c) == 0:
		p.mostReserved = p.reserved
	case id == usedMost && value.get(c) == 0:
		p.mostUsed = p.used
	default:
		fail(errInvalidValue)
	}
}

// The one device can always read and write its pools.
const readWriteAccess = 3

type access struct {
	location location
	flags    uint32
}

func getPoolAccess(c *call, out ptr[uint32], h handle, at ptr[location]) {
	c.pool(h)
	c.poolDevice(at.get(c))
	out.set(c, readWriteAccess)
}

func setPoolAccess(c *call, h handle, list ptr[access], count uint64) {
	c.pool(h)
	for _, wanted := range list.list(c, count) {
		c.poolDevice(wanted.location)
		require(wanted.flags == readWriteAccess, errInvalidDevice)
	}
}
