package cuda

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/warpsim/warpsim/functional"
)

// memoryKind is a cudaMemoryType.
type memoryKind int32

const (
	pageableMemory memoryKind = iota
	pinnedMemory
	deviceMemory
	managedMemory
)

// allocation is a range that CUDA knows. It has the same address for the host and the device.
type allocation struct {
	kind          memoryKind
	address, size uint64
	// buffer is the device's view. Registered memory has none until a kernel may use it.
	buffer *functional.Buffer
	flags  uint32
	// variable marks memory that belongs to a module or another process, and registered memory that belongs to the program.
	variable, registered bool
	chunk                *chunk
	pool                 *pool
	advice               advice
	// before is what registered memory held when the running kernel last saw it.
	before []byte
	// owner is the context that it ends with, if the program allocated it, and id its number among allocations.
	owner *driverContext
	id    int
	// ofGraph is set for memory of a graph's node, which has a buffer only from its allocation to its free.
	ofGraph *graphMemory
	// loan is set once other processes may open the memory, and borrowings counts how often this one has opened theirs.
	loan       handle
	borrowings int
}

// allocations are sorted by address.
type allocations struct {
	list []*allocation
	// registered are those that have a copy for the device to use, or may need one.
	registered []*allocation
}

// after returns the index of the first allocation that ends after an address.
func (all *allocations) after(address uint64) int {
	return sort.Search(len(all.list), func(i int) bool { return all.list[i].address+all.list[i].size > address })
}

// find returns the allocation that holds an address, or nil.
func (all *allocations) find(address uint64) *allocation {
	if i := all.after(address); i < len(all.list) && all.list[i].address <= address {
		return all.list[i]
	}
	return nil
}

func (all *allocations) add(a *allocation) *allocation {
	all.list = slices.Insert(all.list, all.after(a.address), a)
	return a
}

func (all *allocations) remove(a *allocation) {
	i := all.after(a.address)
	all.list = slices.Delete(all.list, i, i+1)
	all.registered = slices.DeleteFunc(all.registered, func(other *allocation) bool { return other == a })
}

func init() {
	runtimeAPI.add(calls{
		"cudaMalloc":               func(c *call, out ptr[uint64], size uint64) { out.set(c, c.allocate(size)) },
		"cudaMallocPitch":          allocatePitched,
		"cudaMalloc3D":             allocate3D,
		"cudaFree":                 free,
		"cudaMemGetInfo":           memoryInfo,
		"cudaPointerGetAttributes": pointerAttributes,
	})
}

// bufferName is what messages call a new allocation.
func (c *call) bufferName() string {
	c.allocationCount++
	return fmt.Sprintf("%s #%d", c.name, c.allocationCount)
}

// allocate returns the address of new device memory, or 0 for no bytes.
func (c *call) allocate(size uint64) uint64 {
	if size == 0 {
		return 0
	}
	require(size <= c.freeBytes(), errMemoryAllocation)
	buffer, err := c.idleDevice().Allocate(c.bufferName(), int64(size))
	if errors.Is(err, functional.ErrOutOfMemory) {
		c.warn("%v", err)
		err = errMemoryAllocation
	}
	must(err)
	c.device.MarkUnwritten(buffer)
	return c.own(&allocation{kind: deviceMemory, address: buffer.Address, size: size, buffer: buffer})
}

func (c *call) freeBytes() uint64 {
	return uint64(max(c.ask(totalMemory)-c.idleDevice().AllocatedBytes()-c.physicalBytes, 0))
}

func memoryInfo(c *call, free, total ptr[uint64]) {
	free.setIfGiven(c, c.freeBytes())
	total.setIfGiven(c, uint64(c.attribute(totalMemory)))
}

// product multiplies sizes, and fails if the result has over 64 bits.
func product(otherwise status, sizes ...uint64) uint64 {
	result := uint64(1)
	for _, size := range sizes {
		var high uint64
		high, result = bits.Mul64(result, size)
		require(high == 0, otherwise)
	}
	return result
}

const pitchAlignment = 512

func (c *call) allocateRows(size extent) pitchedPointer {
	pitch := alignUp(size.width, pitchAlignment)
	require(pitch >= size.width, errMemoryAllocation)
	bytes := product(errMemoryAllocation, pitch, size.height, size.depth)
	if bytes == 0 {
		pitch = 0
	}
	return pitchedPointer{c.allocate(bytes), pitch, size.width, size.height}
}

func allocatePitched(c *call, out, pitch ptr[uint64], width, height uint64) {
	rows := c.allocateRows(extent{width, height, 1})
	out.set(c, rows.address)
	pitch.set(c, rows.pitch)
}

func allocate3D(c *call, out ptr[pitchedPointer], size extent) { out.set(c, c.allocateRows(size)) }

// owned returns the allocation that starts at an address and that the program may free.
func (c *call) owned(address uint64, kinds ...memoryKind) *allocation {
	a := c.allocations.find(address)
	require(a != nil && a.address == address && !a.variable && !a.registered && slices.Contains(kinds, a.kind),
		errInvalidValue)
	return a
}

func free(c *call, address uint64) {
	if address != 0 {
		synchronizeDevice(c)
		c.release(c.owned(address, deviceMemory, managedMemory))
	}
}

// release frees memory that no queued work uses.
func (c *call) release(a *allocation) {
	c.idleDevice()
	c.forget(a)
	if a.chunk != nil {
		c.releaseShared(a)
	}
}

// forget takes an allocation from the device, which must be idle.
func (p *process) forget(a *allocation) {
	require(p.allocations.find(a.address) == a, errInvalidValue)
	if a.ofGraph != nil {
		a.ofGraph.free(p)
		return
	}
	p.allocations.remove(a)
	p.recall(a)
	if a.buffer != nil {
		must(p.device.Free(a.buffer))
	}
	if a.pool != nil {
		a.pool.live -= a.size
	}
}

type pointerDescription struct {
	kind                       memoryKind
	device                     int32
	devicePointer, hostPointer uint64
}

const cpuDevice, noDevice = -1, -2

func pointerAttributes(c *call, out ptr[pointerDescription], address uint64) {
	switch a := c.allocations.find(address); {
	case a == nil:
		out.set(c, pointerDescription{pageableMemory, noDevice, 0, address})
	case a.kind == deviceMemory:
		out.set(c, pointerDescription{deviceMemory, 0, address, 0})
	default:
		out.set(c, pointerDescription{a.kind, 0, address, address})
	}
}
