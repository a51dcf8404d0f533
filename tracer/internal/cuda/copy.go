package cuda

import (
	"github.com/warpsim/warpsim/tracefmt"
)

// extent is a box of bytes.
type extent struct{ width, height, depth uint64 }

func (e extent) empty() bool { return e.width == 0 || e.height == 0 || e.depth == 0 }

// place is where a box starts, and how far apart its rows and its slices are.
type place struct{ address, pitch, slicePitch uint64 }

func (at place) row(y, z uint64) uint64 { return at.address + y*at.pitch + z*at.slicePitch }

// span returns the bytes from a box's first to its last.
func (at place) span(size extent) uint64 {
	rows := product(errInvalidValue, size.height-1, at.pitch)
	slices := product(errInvalidValue, size.depth-1, at.slicePitch)
	require(max(rows, slices, size.width) < 1<<56, errInvalidValue)
	return rows + slices + size.width
}

// dense reports whether a box has no gaps.
func (at place) dense(size extent) bool {
	return (size.height == 1 || at.pitch == size.width) && (size.depth == 1 || at.slicePitch == size.width*size.height)
}

// holder returns the allocation that a box lies in, or nil for pageable memory. It fails if the box overruns it.
func (p *process) holder(at place, size extent) *allocation {
	a := p.allocations.find(at.address)
	if a != nil && at.span(size) > a.address+a.size-at.address {
		require(a.registered, errInvalidValue)
		return nil
	}
	return a
}

func (a *allocation) onDevice() bool { return a != nil && a.kind != pinnedMemory }

// bytes returns part of an allocation, or nil for memory that only the program has mapped.
func (a *allocation) bytes(address, count uint64) []byte {
	if a == nil || a.registered || a.buffer == nil {
		return nil
	}
	return a.buffer.Data[address-a.address:][:count]
}

// copyKind is a cudaMemcpyKind. Each pointer shows where it is, so the kind is only checked against them.
type copyKind uint32

const (
	hostToHost copyKind = iota
	hostToDevice
	deviceToHost
	deviceToDevice
	inferredKind
)

type copyWork struct {
	to, from place
	size     extent
}

// newCopy checks a copy as CUDA does.
func (c *call) newCopy(to, from place, size extent, kind copyKind) *copyWork {
	require(kind <= inferredKind, errInvalidMemcpyDirection)
	if !size.empty() {
		require(to.address != 0 && from.address != 0, errInvalidValue)
		require(c.holder(to, size) != nil || kind != hostToDevice && kind != deviceToDevice, errInvalidValue)
		require(c.holder(from, size) != nil || kind != deviceToHost && kind != deviceToDevice, errInvalidValue)
	}
	return &copyWork{to, from, size}
}

// submitCopy queues a copy, and waits for it where CUDA does: always if pageable memory takes part, and unless async
// or within the device otherwise.
func (c *call) submitCopy(w *copyWork, s handle, async bool) {
	stream := c.stream(s)
	if w.size.empty() || !c.submit(stream, w) {
		return
	}
	to, from := c.holder(w.to, w.size), c.holder(w.from, w.size)
	if to == nil || from == nil || !async && (to.kind != deviceMemory || from.kind != deviceMemory) {
		c.synchronize(stream)
	}
}

func (w *copyWork) run(p *process, order tracefmt.Order) int {
	size := w.size
	if size.empty() {
		return p.mark(order)
	}
	to, from := p.holder(w.to, size), p.holder(w.from, size)
	if w.to.dense(size) && w.from.dense(size) {
		size = extent{w.to.span(size), 1, 1}
	}
	for z := range size.depth {
		for y := range size.height {
			p.copyRow(to, from, w.to.row(y, z), w.from.row(y, z), size.width)
		}
	}
	operation := boxOperation(tracefmt.Copy, order, size)
	operation.Direction = tracefmt.HostToHost
	if from.onDevice() {
		operation.From, operation.FromPitch, operation.Direction = w.from.address, w.from.pitch, tracefmt.DeviceToHost
	}
	if to.onDevice() {
		operation.To, operation.ToPitch, operation.Direction = w.to.address, w.to.pitch, tracefmt.HostToDevice
	}
	if to.onDevice() && from.onDevice() {
		operation.Direction = tracefmt.DeviceToDevice
	}
	return p.record(operation)
}

// boxOperation describes a box as rows, as if its slices followed each other.
func boxOperation(kind tracefmt.OperationKind, order tracefmt.Order, size extent) tracefmt.Operation {
	operation := tracefmt.Operation{Kind: kind, Order: order, Bytes: size.width}
	if rows := size.height * size.depth; rows > 1 {
		operation.Rows = rows
	}
	return operation
}

func (p *process) copyRow(to, from *allocation, toAddress, fromAddress, count uint64) {
	target, source := to.bytes(toAddress, count), from.bytes(fromAddress, count)
	switch {
	case target != nil && source != nil:
		copy(target, source)
	case target != nil:
		must(p.memory.Read(fromAddress, target))
	case source != nil:
		must(p.memory.Write(toAddress, source))
	default:
		buffer := make([]byte, min(count, 1<<20))
		for done := uint64(0); done < count; done += uint64(len(buffer)) {
			part := buffer[:min(count-done, uint64(len(buffer)))]
			must(p.memory.Read(fromAddress+done, part))
			must(p.memory.Write(toAddress+done, part))
		}
	}
	if target != nil {
		p.device.MarkWritten(toAddress, count)
	}
}

// fillWork repeats a pattern of 1, 2 or 4 bytes along each row of a box.
type fillWork struct {
	to      place
	size    extent
	pattern []byte
}

func (c *call) newFill(to place, size extent, pattern ...byte) *fillWork {
	require(size.empty() || c.holder(to, size) != nil, errInvalidValue)
	return &fillWork{to, size, pattern}
}

// submitFill queues a memset. Unless async, the host waits if it could see the memory.
func (c *call) submitFill(w *fillWork, s handle, async bool) {
	if stream := c.stream(s); !w.size.empty() && c.submit(stream, w) && !async &&
		c.holder(w.to, w.size).kind != deviceMemory {
		c.synchronize(stream)
	}
}

func (w *fillWork) run(p *process, order tracefmt.Order) int {
	size := w.size
	if size.empty() {
		return p.mark(order)
	}
	to := p.holder(w.to, size)
	require(to != nil && (to.registered || to.buffer != nil), errInvalidValue)
	if w.to.dense(size) {
		size = extent{w.to.span(size), 1, 1}
	}
	for z := range size.depth {
		for y := range size.height {
			p.fillRow(to, w.to.row(y, z), size.width, w.pattern)
		}
	}
	operation := boxOperation(tracefmt.Memset, order, size)
	if to.onDevice() {
		operation.To, operation.ToPitch = w.to.address, w.to.pitch
	}
	return p.record(operation)
}

func (p *process) fillRow(to *allocation, address, count uint64, pattern []byte) {
	row := to.bytes(address, count)
	if to.registered {
		row = make([]byte, count)
	}
	const cached = 16 << 10 // the part that is copied again and again stays in the CPU's cache
	for done := copy(row, pattern); done < len(row); {
		done += copy(row[done:], row[:min(done, cached)])
	}
	if to.registered {
		must(p.memory.Write(address, row))
	}
	p.device.MarkWritten(address, count)
}
