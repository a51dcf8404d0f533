package functional

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/warpsim/warpsim/functional/internal/heap"
	"github.com/warpsim/warpsim/functional/internal/pages"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/shadow"
)

// MaxMemoryBytes is the most that a device can allocate.
const MaxMemoryBytes = 256 << 30

const (
	// Global memory starts above 32 bits, as on the hardware, so that a truncated pointer faults. It ends below where
	// Linux puts a process's own memory.
	highMemory, highMemoryEnd = 0x2000_0000_0000, 0x4000_0000_0000
	lowMemory, lowMemoryEnd   = functionWindow + WindowBytes, 1 << 32
	// The gap between buffers turns an overrun of one into a fault rather than an access to the next.
	bufferGap       = 64 << 10
	bufferAlignment = 512
	// The addresses of this many freed buffers stay unused, so that a stale pointer faults.
	maxQuarantined = 1024
)

// ErrOutOfMemory is in the error of an allocation that does not fit.
var ErrOutOfMemory = errors.New("out of memory")

// Buffer is a named range of device memory. Data may be read and written between launches.
type Buffer struct {
	Name    string
	Address uint64
	Data    []byte
	// unwritten is nil unless Options.Check follows which bytes have been written.
	unwritten *shadow.Bytes
}

type globalMemory struct {
	// buffers are in address order. Those that are not in owned are attached.
	buffers   []*Buffer
	owned     map[*Buffer]pages.Range
	addresses *heap.Heap
	low       bool
	allocated int64
	// freed is the quarantine, oldest first.
	freed []freedBuffer
}

type freedBuffer struct {
	name           string
	address, bytes uint64
	owned          bool
}

func newGlobalMemory() globalMemory {
	return globalMemory{owned: map[*Buffer]pages.Range{}, addresses: heap.New(highMemory, highMemoryEnd-highMemory)}
}

// useLowMemory makes every address fit in 32 bits, unless it is too late for that.
func (d *Device) useLowMemory() bool {
	if !d.low && !d.addresses.InUse() {
		d.low, d.addresses = true, heap.New(lowMemory, lowMemoryEnd-lowMemory)
	}
	return d.low
}

// Close frees the device's memory. No buffer's Data may be used afterwards.
func (d *Device) Close() error {
	var err error
	for _, buffer := range d.buffers {
		buffer.Data, err = nil, errors.Join(err, d.owned[buffer].Release())
	}
	d.globalMemory = newGlobalMemory()
	return err
}

// Allocate returns zeroed global memory that starts at a multiple of 512 bytes. The name is used in messages.
func (d *Device) Allocate(name string, bytes int64) (*Buffer, error) {
	return d.allocate(name, bytes, bufferAlignment)
}

func (d *Device) allocate(name string, bytes int64, alignment uint64) (*Buffer, error) {
	tooLarge := func(reason any) (*Buffer, error) {
		return nil, fmt.Errorf("%w: buffer %q is too large at %d bytes: %v", ErrOutOfMemory, name, bytes, reason)
	}
	if bytes < 0 || bytes > MaxMemoryBytes-d.allocated {
		return tooLarge(fmt.Sprintf("the limit for all buffers together is %d GiB", MaxMemoryBytes>>30))
	}
	span := alignUp(uint64(bytes), bufferAlignment) + bufferGap
	address := d.addresses.Allocate(span, alignment)
	for ; address == 0 && len(d.freed) > 0; address = d.addresses.Allocate(span, alignment) {
		d.forgetOldestFreed()
	}
	if address == 0 {
		return tooLarge("the module has 32-bit addresses")
	}
	r, err := pages.Get(int(bytes))
	if err != nil {
		d.addresses.Free(address)
		return tooLarge(fmt.Sprintf("this computer cannot hold it: %v", err))
	}
	buffer := &Buffer{Name: name, Address: address, Data: r.Data}
	d.buffers = slices.Insert(d.buffers, d.after(address), buffer)
	d.owned[buffer], d.allocated = r, d.allocated+bytes
	return buffer, nil
}

func (d *Device) allocateVariable(v *ptx.Variable) (*Buffer, error) {
	if !v.Managed || d.options.Managed == nil {
		return d.allocate(v.Name, v.Size(), uint64(max(v.Align, bufferAlignment)))
	}
	address, data, err := d.options.Managed(v.Name, v.Size())
	if err != nil {
		return nil, err
	}
	return d.Attach(v.Name, address, data[:v.Size()])
}

// Attach makes the caller's memory appear in global memory at an address, until Free. The data must be aligned in
// this process as the address is, up to 16 bytes.
func (d *Device) Attach(name string, address uint64, data []byte) (*Buffer, error) {
	end, at := address+uint64(len(data)), d.after(address)
	overlaps := func(start, stop uint64) bool { return address < stop && start < end }
	switch {
	case end <= address:
		return nil, fmt.Errorf("buffer %q cannot be attached at %#x with %d bytes", name, address, len(data))
	case overlaps(SharedWindow, lowMemory) || overlaps(highMemory, highMemoryEnd) ||
		d.low && overlaps(lowMemory, lowMemoryEnd):
		return nil, fmt.Errorf("buffer %q cannot be attached at %#x: the device uses those addresses", name, address)
	}
	for _, other := range d.buffers[max(at-1, 0):min(at+1, len(d.buffers))] {
		if overlaps(other.Address, other.Address+uint64(len(other.Data))) {
			return nil, fmt.Errorf("buffer %q at %#x overlaps buffer %q", name, address, other.Name)
		}
	}
	buffer := &Buffer{Name: name, Address: address, Data: data}
	d.buffers = slices.Insert(d.buffers, at, buffer)
	return buffer, nil
}

// Free ends a buffer from Allocate or Attach.
func (d *Device) Free(buffer *Buffer) error {
	at := d.after(buffer.Address) - 1
	if at < 0 || d.buffers[at] != buffer {
		return fmt.Errorf("buffer %q was already freed, or is not in this device's global memory", buffer.Name)
	}
	r, owned := d.owned[buffer]
	delete(d.owned, buffer)
	d.buffers, d.allocated = slices.Delete(d.buffers, at, at+1), d.allocated-int64(len(r.Data))
	d.freed = append(d.freed, freedBuffer{buffer.Name, buffer.Address, uint64(len(buffer.Data)), owned})
	if buffer.Data = nil; len(d.freed) > maxQuarantined {
		d.forgetOldestFreed()
	}
	return r.Release()
}

func (d *Device) forgetOldestFreed() {
	if d.freed[0].owned {
		d.addresses.Free(d.freed[0].address)
	}
	d.freed = d.freed[1:]
}

// describeFreed names the place that an address had in a buffer that was lately freed, or returns "".
func (d *Device) describeFreed(address uint64) string {
	for _, f := range slices.Backward(d.freed) {
		if address-f.address < f.bytes && d.BufferAt(address) == nil {
			return describePlace(GlobalSpace, Buffer{Name: f.name, Address: f.address}, address)
		}
	}
	return ""
}

// AllocatedBytes returns the size of all buffers but the attached ones.
func (d *Device) AllocatedBytes() int64 { return d.allocated }

// Buffers returns all of global memory, in address order.
func (d *Device) Buffers() []*Buffer { return slices.Clone(d.buffers) }

// BufferAt returns the buffer that holds an address or starts there, or nil.
func (d *Device) BufferAt(address uint64) *Buffer {
	if at := d.after(address) - 1; at >= 0 && (d.buffers[at].holds(address, 1) || d.buffers[at].Address == address) {
		return d.buffers[at]
	}
	return nil
}

func (d *Device) attachedAt(address uint64) bool {
	buffer := d.BufferAt(address)
	_, owned := d.owned[buffer]
	return buffer != nil && !owned
}

// after returns the index of the first buffer that starts above an address.
func (d *Device) after(address uint64) int {
	return sort.Search(len(d.buffers), func(i int) bool { return d.buffers[i].Address > address })
}

// nearest returns the buffer that holds an address or that it most likely strayed from, or nil if there is none.
func (d *Device) nearest(address uint64) *Buffer {
	switch at := d.after(address); {
	case len(d.buffers) == 0:
		return nil
	case at == 0:
		return d.buffers[0]
	case at == len(d.buffers):
		return d.buffers[at-1]
	default:
		before, next := d.buffers[at-1], d.buffers[at]
		if end := before.Address + uint64(len(before.Data)); address > end && next.Address-address < address-end {
			return next
		}
		return before
	}
}
