package cuda

import (
	"errors"
	"os"
	"slices"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/channel"
)

// arena hands out the memory that the host and the device both use in place: pinned and managed memory. It takes large
// chunks, as a process can have only some thousands of mappings. The last chunk is the one with room.
type arena struct{ chunks []*chunk }

type chunk struct {
	channel.Shared
	used uint64
	live int
}

const chunkBytes = 1 << 30

func init() {
	runtimeAPI.add(calls{
		"cudaMallocHost":           func(c *call, out ptr[uint64], size uint64) { allocatePinned(c, out, size, 0) },
		"cudaHostAlloc":            allocatePinned,
		"cudaFreeHost":             freePinned,
		"cudaMallocManaged":        allocateManaged,
		"cudaHostGetDevicePointer": devicePointerOf,
		"cudaHostGetFlags":         func(c *call, out ptr[uint32], address uint64) { out.set(c, c.pinned(address).flags) },
	})
}

// share returns zeroed memory. Its addresses are the same in every run, so that traces are too.
func (c *call) share(kind memoryKind, size uint64) (*allocation, []byte) {
	require(size <= functional.MaxMemoryBytes, errMemoryAllocation)
	page, chunks := uint64(os.Getpagesize()), &c.arena.chunks
	span := alignUp(size, page) + page // the gap makes a kernel's overrun a fault
	if n := len(*chunks); n == 0 || (*chunks)[n-1].used+span > uint64(len((*chunks)[n-1].Data)) {
		shared, err := c.connection.Share(c.nextShared, int(alignUp(span, chunkBytes)))
		require(!errors.Is(err, channel.ErrNoRoom), errMemoryAllocation)
		must(err)
		c.nextShared += uint64(len(shared.Data))
		*chunks = append(*chunks, &chunk{Shared: shared})
		if n > 0 {
			c.dropIfEmpty((*chunks)[n-1])
		}
	}
	last := (*chunks)[len(*chunks)-1]
	start := last.used
	last.used, last.live = start+span, last.live+1
	a := &allocation{kind: kind, address: last.Address + start, size: size, chunk: last}
	return a, last.Data[start : start+size : start+size]
}

func (c *call) releaseShared(a *allocation) {
	start := a.address - a.chunk.Address
	channel.Discard(a.chunk.Data[start : start+alignUp(a.size, uint64(os.Getpagesize()))])
	if a.chunk.live--; a.chunk != c.arena.chunks[len(c.arena.chunks)-1] {
		c.dropIfEmpty(a.chunk)
	}
}

func (c *call) dropIfEmpty(old *chunk) {
	if old.live == 0 {
		c.arena.chunks = slices.DeleteFunc(c.arena.chunks, func(other *chunk) bool { return other == old })
		defer old.Release()
		must(c.connection.Unshare(old.Shared))
	}
}

func (c *call) allocateShared(kind memoryKind, size uint64, flags uint32) uint64 {
	if size == 0 {
		return 0
	}
	device := c.idleDevice()
	a, data := c.share(kind, size)
	buffer, err := device.Attach(c.bufferName(), a.address, data)
	must(err)
	a.buffer, a.flags = buffer, flags
	return c.own(a)
}

const hostMapped, allHostFlags = 2, 7

func allocatePinned(c *call, out ptr[uint64], size uint64, flags uint32) {
	require(flags&^allHostFlags == 0, errInvalidValue)
	out.set(c, c.allocateShared(pinnedMemory, size, flags|hostMapped))
}

func freePinned(c *call, address uint64) {
	if address != 0 {
		synchronizeDevice(c)
		c.release(c.owned(address, pinnedMemory))
	}
}

const attachGlobal, attachHost, attachSingle = 1, 2, 4

func allocateManaged(c *call, out ptr[uint64], size uint64, flags uint32) {
	require(flags == attachGlobal || flags == attachHost, errInvalidValue)
	out.set(c, c.allocateShared(managedMemory, size, flags))
}

func (c *call) pinned(address uint64) *allocation {
	a := c.allocations.find(address)
	require(a != nil && a.kind == pinnedMemory, errInvalidValue)
	return a
}

func devicePointerOf(c *call, out ptr[uint64], address uint64, flags uint32) {
	a := c.allocations.find(address)
	require(flags == 0 && a != nil && a.kind == pinnedMemory, errInvalidValue)
	if a.buffer == nil {
		c.idleDevice()
		c.mirror(a)
	}
	out.set(c, address)
}

// placeManagedVariable is asked by the device while it links a module.
func (s *server) placeManagedVariable(_ string, size int64) (address uint64, data []byte, err error) {
	err = catch(func() error {
		a, shared := s.linking.share(managedMemory, uint64(size))
		a.variable = true
		address, data = s.linking.allocations.add(a).address, shared
		return nil
	})
	return address, data, err
}
