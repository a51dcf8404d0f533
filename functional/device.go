// Package functional runs PTX kernels on the CPU, with the results that an H100 gives.
//
// Load a module into a Device, allocate its buffers and Run a Launch. An Observer sees every basic block that each warp
// executes, with its masks and addresses.
package functional

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sort"

	"github.com/warpsim/warpsim/functional/internal/heap"
	"github.com/warpsim/warpsim/functional/internal/pages"
)

// MaxMemoryBytes is the most that a device can allocate.
const MaxMemoryBytes = 256 << 30

const (
	// Global memory starts above 32 bits, as on the hardware, so that a truncated pointer faults.
	highMemory = 0x2000_0000_0000
	lowMemory  = functionWindow + WindowBytes
	// The gap between buffers turns an overrun of one into a fault rather than an access to the next.
	bufferGap       = 64 << 10
	bufferAlignment = 512
)

// Options configure a Device.
type Options struct {
	// Jobs is the number of thread blocks that run at once. Zero means one for each CPU.
	Jobs int
	// MaxInstructions, if not zero, stops a launch that executes more warp instructions.
	MaxInstructions uint64
	// Stdout receives what kernels print. If nil, that is dropped.
	Stdout io.Writer
	// Check also faults on races in shared memory, and on reads of memory that was never written.
	Check bool
}

// Device is a GPU's memory and the means to run kernels on it. Its methods must not be called concurrently.
type Device struct {
	options   Options
	buffers   []*Buffer
	ranges    []pages.Range
	next      uint64
	allocated int64
	// clock counts the warp instructions of earlier launches, so that timers never run backwards.
	clock    uint64
	launches uint64
	// heap is nil until a kernel that needs it is decoded.
	heap      *heap.Heap
	heapBytes int64
}

// Buffer is a named range of device memory. Data may be read and written between launches.
type Buffer struct {
	Name    string
	Address uint64
	Data    []byte
}

// NewDevice returns a device with empty memory.
func NewDevice(options Options) *Device {
	if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	if options.Stdout == nil {
		options.Stdout = io.Discard
	}
	return &Device{options: options, next: highMemory}
}

// Close frees the device's memory. No buffer's Data may be used afterwards.
func (d *Device) Close() error {
	var err error
	for _, r := range d.ranges {
		err = errors.Join(err, r.Release())
	}
	for _, buffer := range d.buffers {
		buffer.Data = nil
	}
	d.ranges, d.buffers = nil, nil
	return err
}

// Allocate returns zeroed global memory that starts at a multiple of 512 bytes. The name is used in messages.
func (d *Device) Allocate(name string, bytes int64) (*Buffer, error) {
	return d.allocate(name, bytes, bufferAlignment)
}

func (d *Device) allocate(name string, bytes int64, alignment uint64) (*Buffer, error) {
	address := alignUp(d.next, alignment)
	switch {
	case bytes < 0 || bytes > MaxMemoryBytes-d.allocated:
		return nil, fmt.Errorf("buffer %q is too large at %d bytes: the limit for all buffers together is %d GiB",
			name, bytes, MaxMemoryBytes>>30)
	case address < highMemory && address+uint64(bytes) > 1<<32:
		return nil, fmt.Errorf("buffer %q is too large at %d bytes: the module has 32-bit addresses", name, bytes)
	}
	r, err := pages.Get(int(bytes))
	if err != nil {
		return nil, fmt.Errorf("buffer %q is too large for this computer at %d bytes: %w", name, bytes, err)
	}
	buffer := &Buffer{Name: name, Address: address, Data: r.Data}
	d.buffers, d.ranges = append(d.buffers, buffer), append(d.ranges, r)
	d.next, d.allocated = address+uint64(bytes)+bufferGap, d.allocated+bytes
	return buffer, nil
}

// Buffers returns all of global memory, in address order.
func (d *Device) Buffers() []*Buffer { return slices.Clone(d.buffers) }

// nearest returns the buffer that holds an address or lies closest to it, or nil if there is none.
func (d *Device) nearest(address uint64) *Buffer {
	if len(d.buffers) == 0 {
		return nil
	}
	after := sort.Search(len(d.buffers), func(i int) bool { return d.buffers[i].Address > address+bufferGap/4 })
	return d.buffers[max(after-1, 0)]
}

func alignUp[T int | int64 | uint64](n, alignment T) T {
	return (n + alignment - 1) / alignment * alignment
}
