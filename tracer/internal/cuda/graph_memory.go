package cuda

import (
	"errors"
	"fmt"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
)

// graphMemory is the work of an allocation node. Its address is fixed when the node is made, and has memory behind it
// only from the node's run until the free, so that a use outside that time is a fault.
type graphMemory struct {
	params     allocationParams
	allocation *allocation
	name       string
	// backing is the device's memory that appears at the address, or nil.
	backing *allocation
	// freedBy is the graph that has a node to free it.
	freedBy *graph
}

// allocationParams is a cudaMemAllocNodeParams.
type allocationParams struct {
	pool          poolProperties
	_             [56]byte
	access        ptr[access]
	accessCount   uint64
	size, address uint64
}

// graphMemoryUse is a context's account of its allocation nodes.
type graphMemoryUse struct {
	// live is the bytes that are allocated. A GPU keeps reserved bytes for later launches until they are trimmed.
	live, reserved, mostUsed, mostReserved uint64
}

func init() {
	addToBoth(nodeCalls("GraphAddMemAllocNode", "", "", single(readAllocationNode)))
	addToBoth(nodeCalls("GraphAddMemFreeNode", "", "", single(readFreeNode)))
	addToBoth(calls{
		"GraphMemAllocNodeGetParams": func(c *call, h handle, out ptr[allocationParams]) {
			out.set(c, workOf[*graphMemory](c.node(h)).params)
		},
		"GraphMemFreeNodeGetParams": func(c *call, h handle, out ptr[uint64]) {
			out.set(c, workOf[freeWork](c.node(h)).allocation.address)
		},
		"DeviceGetGraphMemAttribute": func(c *call, d device, id uint32, out ptr[uint64]) {
			requireDevices(d)
			use := stateOf[graphMemoryUse](c.process)
			values := []uint64{use.reserved, use.mostUsed, use.reserved, use.mostReserved}
			require(id < uint32(len(values)), errInvalidValue)
			out.set(c, values[id])
		},
		"DeviceSetGraphMemAttribute": resetGraphMemoryMark,
		"DeviceGraphMemTrim": func(c *call, d device) {
			requireDevices(d)
			use := stateOf[graphMemoryUse](c.process)
			use.reserved = alignUp(use.live, graphMemoryUnit)
		},
	})
}

const graphMemoryUnit = 32 << 20

func resetGraphMemoryMark(c *call, d device, id uint32, value ptr[uint64]) {
	const usedMark, reservedMark = 1, 3
	requireDevices(d)
	require((id == usedMark || id == reservedMark) && value.get(c) == 0, errInvalidValue)
	if use := stateOf[graphMemoryUse](c.process); id == usedMark {
		use.mostUsed = use.reserved
	} else {
		use.mostReserved = use.reserved
	}
}

const pinnedAllocation = 1

func readAllocationNode(c *call, given ptr[allocationParams]) content {
	p := given.get(c)
	require(p.pool.allocationType == pinnedAllocation && p.pool.exportTypes == 0 && p.size > 0, errInvalidValue)
	c.poolDevice(p.pool.location)
	for _, wanted := range p.access.list(c, p.accessCount) {
		c.poolDevice(wanted.location)
	}
	m := c.newGraphMemory(p.size)
	p.address = m.params.address
	given.set(c, p)
	return content{work: m}
}

func (c *call) newGraphMemory(size uint64) *graphMemory {
	const gap, rangeBytes = 4096, virtualAddresses - graphAddresses // the gap makes an overrun a fault
	require(size <= uint64(c.ask(totalMemory)) && c.nextGraphOffset+size < rangeBytes, errMemoryAllocation)
	m := &graphMemory{name: c.bufferName()}
	m.params = allocationParams{
		pool: poolProperties{allocationType: pinnedAllocation, location: location{onDevice, 0}},
		size: size, address: graphAddresses + c.nextGraphOffset,
	}
	c.nextGraphOffset += alignUp(size, gap) + gap
	m.allocation = c.allocations.add(
		&allocation{kind: deviceMemory, address: m.params.address, size: size, id: c.allocationCount, ofGraph: m})
	return m
}

func (c *call) captureAllocation(s *stream, size uint64) uint64 {
	m := c.newGraphMemory(size)
	c.submit(s, m)
	return m.params.address
}

func readFreeNode(c *call, address uint64) content {
	a := c.owned(address, deviceMemory)
	require(a.ofGraph != nil, errInvalidValue)
	return content{work: freeWork{a}}
}

// claimFree fails if a graph frees the memory twice.
func (m *graphMemory) claimFree(g *graph) {
	require(m.freedBy != g, errInvalidValue)
	m.freedBy = g
}

func (g *graph) managesMemory() bool {
	return !g.walk(func(n *node) bool { return n.kind() != allocationNode && n.kind() != freeNode })
}

func (m *graphMemory) run(p *process, order tracefmt.Order) int {
	a := m.allocation
	require(int64(a.size) <= p.ask(totalMemory)-p.device.AllocatedBytes(), errMemoryAllocation)
	buffer, err := p.device.Allocate(fmt.Sprint("the memory behind ", m.name), int64(a.size))
	require(!errors.Is(err, functional.ErrOutOfMemory), errMemoryAllocation)
	must(err)
	m.backing = p.allocations.add(&allocation{kind: deviceMemory, address: buffer.Address, size: a.size, buffer: buffer})
	a.buffer, err = p.device.Attach(m.name, a.address, buffer.Data)
	must(err)
	p.device.MarkUnwritten(a.buffer)

	use := stateOf[graphMemoryUse](p)
	use.live += a.size
	use.reserved = max(use.reserved, alignUp(use.live, graphMemoryUnit))
	use.mostUsed, use.mostReserved = max(use.mostUsed, use.reserved), max(use.mostReserved, use.reserved)
	return p.mark(order)
}

func (m *graphMemory) free(p *process) {
	require(m.backing != nil, errInvalidValue)
	must(p.device.Free(m.allocation.buffer))
	p.forget(m.backing)
	m.allocation.buffer, m.backing = nil, nil
	stateOf[graphMemoryUse](p).live -= m.allocation.size
}
