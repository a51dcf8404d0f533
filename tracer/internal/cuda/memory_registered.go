package cuda

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/warpsim/warpsim/tracer/internal/channel"
)

// Registered memory is the program's own, which cannot be made shared behind its back. The device has a mirror of it,
// which is brought up to date around each launch. Most large ranges are registered only to speed copies up, so those
// get a mirror only once the program shows that a kernel may use them.
const alwaysMirroredBytes = 1 << 20

func init() {
	runtimeAPI.add(calls{"cudaHostRegister": registerHost, "cudaHostUnregister": unregisterHost})
}

func registerHost(c *call, address, size uint64, flags uint32) {
	const allFlags = 15
	require(address != 0 && size != 0 && address+size > address && flags&^allFlags == 0, errInvalidValue)
	if next := c.allocations.after(address); next < len(c.allocations.list) {
		if a := c.allocations.list[next]; a.address < address+size {
			require(!a.registered, errHostMemoryAlreadyRegistered)
			fail(errInvalidValue)
		}
	}
	ptr[byte](address).get(c)
	ptr[byte](address + size - 1).get(c)
	c.idleDevice()
	a := &allocation{kind: pinnedMemory, address: address, size: size, flags: flags | hostMapped, registered: true}
	c.allocations.registered = append(c.allocations.registered, c.allocations.add(a))
}

func unregisterHost(c *call, address uint64) {
	synchronizeDevice(c)
	a := c.allocations.find(address)
	require(a != nil, errHostMemoryNotRegistered)
	require(a.registered && a.address == address, errInvalidValue)
	c.release(a)
}

func (p *process) mirror(a *allocation) {
	const alignment = 64 // the mirror is aligned as the original is, for the sake of atomics
	data := make([]byte, alignUp(a.size+alignment, alignment))[a.address%alignment:][:a.size]
	buffer, err := p.device.Attach(fmt.Sprintf("registered host memory of %d bytes", a.size), a.address, data)
	must(err)
	a.buffer, a.before = buffer, make([]byte, a.size)
}

// mirrorReachable gives a mirror to the registered memory that a launch with these arguments may use.
func (p *process) mirrorReachable(params []byte) {
	for _, a := range p.allocations.registered {
		reachable := a.size <= alwaysMirroredBytes
		for rest := params; len(rest) >= 8 && !reachable; rest = rest[8:] {
			reachable = binary.LittleEndian.Uint64(rest)-a.address <= a.size
		}
		if reachable && a.buffer == nil {
			p.mirror(a)
		}
	}
}

// loadMirrors copies the host's bytes to the device.
func (p *process) loadMirrors() {
	for _, a := range p.allocations.registered {
		if a.buffer == nil {
			continue
		}
		// A GPU does not mind memory that was freed while still registered.
		if err := p.memory.Read(a.address, a.buffer.Data); !errors.Is(err, channel.ErrBadAddress) {
			must(err)
		}
		copy(a.before, a.buffer.Data)
	}
}

// storeMirrors writes back only the bytes that the kernel changed, as the host's threads may be writing the others.
func (p *process) storeMirrors() {
	for _, a := range p.allocations.registered {
		if a.buffer == nil || bytes.Equal(a.before, a.buffer.Data) {
			continue
		}
		const page = 4096
		current := make([]byte, page)
		for start := uint64(0); start < a.size; start += page {
			end := min(start+page, a.size)
			p.storeChanges(a.address+start, a.before[start:end], a.buffer.Data[start:end], current[:end-start])
		}
	}
}

// storeChanges merges the kernel's changes into what the host holds now, so that a page costs one write.
func (p *process) storeChanges(address uint64, before, after, current []byte) {
	if bytes.Equal(before, after) {
		return
	}
	must(p.memory.Read(address, current))
	first, last := -1, 0
	for i := range after {
		if after[i] != before[i] {
			if current[i], last = after[i], i; first < 0 {
				first = i
			}
		}
	}
	must(p.memory.Write(address+uint64(first), current[first:last+1]))
}
