package cuda

import (
	"cmp"
	"fmt"
	"os"
	"slices"
)

// virtualMemory is a context's reserved addresses, and the physical memory that is mapped at them. Physical memory is
// a file, so that it can appear at several addresses, and neighbouring mappings can be one buffer.
type virtualMemory struct {
	reservations map[uint64]uint64
	physical     handles[physicalMemory]
	// mappings are sorted by address.
	mappings []*mapping
	// views has an allocation for each unbroken run of accessible mappings.
	views []*allocation
}

type physicalMemory struct {
	handle     handle
	file       *os.File
	size       uint64
	properties physicalProperties
	// The memory ends when the program has released its handle and unmapped it everywhere.
	retained, mapped int
}

// physicalProperties is a CUmemAllocationProp.
type physicalProperties struct {
	allocationType, exportTypes uint32
	location                    location
	_                           [2]uint64
}

type mapping struct {
	address, size uint64
	memory        *physicalMemory
	access        uint32
}

func (m *mapping) end() uint64 { return m.address + m.size }

const virtualPageBytes = 2 << 20

func (p *process) virtual() *virtualMemory { return stateOf[virtualMemory](p) }

func init() {
	driverAPI.add(calls{
		"cuMemGetAllocationGranularity": func(c *call, out ptr[uint64], properties ptr[physicalProperties]) {
			c.checkPhysical(properties.get(c))
			out.set(c, virtualPageBytes)
		},
		"cuMemAddressReserve": reserveAddresses,
		"cuMemAddressFree": func(c *call, address, size uint64) {
			v := c.virtual()
			require(size > 0 && v.reservations[address] == size && len(v.overlapping(address, size)) == 0, errInvalidValue)
			delete(v.reservations, address)
		},
		"cuMemCreate": createPhysical,
		"cuMemRelease": func(c *call, h handle) {
			memory := c.virtual().physical.valid(h)
			require(memory.retained > 0, errInvalidValue)
			memory.retained--
			c.dropIfUnused(memory)
		},
		"cuMemRetainAllocationHandle": func(c *call, out ptr[handle], address uint64) {
			memory := c.virtual().mappingAt(address).memory
			out.set(c, memory.handle)
			memory.retained++
		},
		"cuMemGetAllocationPropertiesFromHandle": func(c *call, out ptr[physicalProperties], h handle) {
			out.set(c, c.virtual().physical.valid(h).properties)
		},
		"cuMemMap":       mapPhysical,
		"cuMemUnmap":     unmapPhysical,
		"cuMemSetAccess": setAccess,
		"cuMemGetAccess": func(c *call, out ptr[uint64], at ptr[location], address uint64) {
			c.poolDevice(at.get(c))
			out.set(c, uint64(c.virtual().mappingAt(address).access))
		},
	})
}

func (c *call) checkPhysical(p physicalProperties) {
	if p.location.kind > onDevice || p.exportTypes != 0 {
		c.unsupported("virtual memory on the host or for other processes")
	}
	require(p.allocationType == pinnedAllocation && p.location.kind == onDevice, errInvalidValue)
	requireDevices(device(p.location.id))
}

func requirePages(size uint64) { require(size > 0 && size%virtualPageBytes == 0, errInvalidValue) }

// reserveAddresses never uses an address again. A range follows the one before it, which is what most hints ask for.
func reserveAddresses(c *call, out ptr[uint64], size, alignment, _, flags uint64) {
	const rangeBytes = 32 << 40
	requirePages(size)
	require(flags == 0 && alignment&(alignment-1) == 0, errInvalidValue)
	require(max(size, alignment) <= rangeBytes, errMemoryAllocation)
	address := alignUp(virtualAddresses+c.nextVirtualOffset, max(alignment, 1))
	require(address+size <= virtualAddresses+rangeBytes, errMemoryAllocation)
	out.set(c, address)
	v := c.virtual()
	if v.reservations == nil {
		v.reservations = map[uint64]uint64{}
	}
	v.reservations[address], c.nextVirtualOffset = size, address+size-virtualAddresses
}

func createPhysical(c *call, out ptr[handle], size uint64, properties ptr[physicalProperties], flags uint64) {
	v, memory := c.virtual(), &physicalMemory{size: size, properties: properties.get(c), retained: 1}
	c.checkPhysical(memory.properties)
	requirePages(size)
	require(flags == 0 && out != 0, errInvalidValue)
	require(size <= c.freeBytes(), errMemoryAllocation)
	var err error
	if memory.file, err = newMemoryFile(int64(size)); err != nil {
		c.reject(errMemoryAllocation, err)
	}
	memory.handle = v.physical.add(c, memory)
	c.physicalBytes += int64(size)
	out.set(c, memory.handle)
}

func (p *process) dropIfUnused(memory *physicalMemory) {
	if memory.retained+memory.mapped == 0 {
		p.virtual().physical.remove(memory.handle)
		p.physicalBytes -= int64(memory.size)
		must(memory.file.Close())
	}
}

func (v *virtualMemory) overlapping(address, size uint64) (found []*mapping) {
	require(address+size > address, errInvalidValue)
	for _, m := range v.mappings {
		if m.address < address+size && address < m.end() {
			found = append(found, m)
		}
	}
	return found
}

func (v *virtualMemory) mappingAt(address uint64) *mapping {
	found := v.overlapping(address, 1)
	require(len(found) == 1, errInvalidValue)
	return found[0]
}

// covering returns the mappings that make up a range exactly.
func (v *virtualMemory) covering(address, size uint64) []*mapping {
	found, next := v.overlapping(address, size), address
	for _, m := range found {
		require(m.address == next, errInvalidValue)
		next = m.end()
	}
	require(next == address+size, errInvalidValue)
	return found
}

func (v *virtualMemory) reserved(address, size uint64) bool {
	for start, length := range v.reservations {
		if start <= address && address < start+length {
			return address+size <= start+length || v.reserved(start+length, address+size-start-length)
		}
	}
	return false
}

func mapPhysical(c *call, address, size, offset uint64, h handle, flags uint64) {
	v := c.virtual()
	memory := v.physical.valid(h)
	requirePages(size)
	require(flags == 0 && address%virtualPageBytes == 0 && len(v.overlapping(address, size)) == 0, errInvalidValue)
	require(offset == 0 && size <= memory.size, errNotSupported)
	require(v.reserved(address, size), errInvalidValue)
	memory.mapped++
	v.mappings = append(v.mappings, &mapping{address: address, size: size, memory: memory})
	slices.SortFunc(v.mappings, func(a, b *mapping) int { return cmp.Compare(a.address, b.address) })
}

func unmapPhysical(c *call, address, size uint64) {
	c.drain()
	v := c.virtual()
	gone := v.covering(address, size)
	v.mappings = slices.DeleteFunc(v.mappings, func(m *mapping) bool { return slices.Contains(gone, m) })
	c.renewViews(address, size)
	for _, m := range gone {
		m.memory.mapped--
		c.dropIfUnused(m.memory)
	}
}

func setAccess(c *call, address, size uint64, list ptr[access], count uint64) {
	const readAccess = 1
	require(count > 0, errInvalidValue)
	var flags uint32
	for _, wanted := range list.list(c, count) {
		c.poolDevice(wanted.location)
		flags = wanted.flags
		require(flags <= readAccess || flags == readWriteAccess, errInvalidValue)
	}
	c.drain()
	for _, m := range c.virtual().covering(address, size) {
		m.access = flags
	}
	c.renewViews(address, size)
}

// renewViews shows the device the mappings in a range that has changed, joined with their neighbours.
func (c *call) renewViews(address, size uint64) {
	v := c.virtual()
	for _, view := range slices.Clone(v.views) {
		if view.address <= address+size && address <= view.address+view.size {
			c.dropView(view)
		}
	}
	var run []*mapping
	for _, m := range v.mappings {
		if m.access == 0 || c.allocations.find(m.address) != nil {
			continue
		}
		if len(run) > 0 && run[len(run)-1].end() != m.address {
			c.addView(run)
			run = nil
		}
		run = append(run, m)
	}
	if len(run) > 0 {
		c.addView(run)
	}
}

func (c *call) addView(run []*mapping) {
	address := run[0].address
	data, err := mapFiles(run)
	if err != nil {
		c.reject(errMemoryAllocation, err)
	}
	buffer, err := c.device.Attach(fmt.Sprintf("cuMemMap at %#x", address), address, data)
	must(err)
	// As with a module's variable, the program cannot free it.
	view := &allocation{kind: deviceMemory, address: address, size: uint64(len(data)), buffer: buffer, variable: true}
	c.virtual().views = append(c.virtual().views, c.allocations.add(view))
}

func (p *process) dropView(view *allocation) {
	v, data := p.virtual(), view.buffer.Data
	v.views = slices.DeleteFunc(v.views, func(other *allocation) bool { return other == view })
	p.forget(view)
	must(unmapFiles(data))
}

func (p *process) releaseVirtualMemory() {
	for _, view := range slices.Clone(p.virtual().views) {
		p.dropView(view)
	}
	for _, memory := range p.virtual().physical.objects {
		memory.retained, memory.mapped = 0, 0
		p.dropIfUnused(memory)
	}
}
