package functional

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/cformat"
	"github.com/warpsim/warpsim/functional/internal/heap"
)

const (
	defaultHeapBytes = 8 << 20
	// maxPrinted is the number of arguments that CUDA passes to printf after the format.
	maxPrinted = 32
)

// builtin is a function that the driver supplies.
type builtin struct {
	arguments, results int
	// An ordered function has effects that other thread blocks share.
	ordered, usesHeap bool
	call              func(t thread, arguments []uint64) uint64
}

var builtins = map[string]builtin{
	"vprintf":      {arguments: 2, results: 1, ordered: true, call: thread.printf},
	"__assertfail": {arguments: 5, call: thread.failAssertion},
	"malloc":       {arguments: 1, results: 1, ordered: true, usesHeap: true, call: thread.malloc},
	"free":         {arguments: 1, ordered: true, usesHeap: true, call: thread.free},

	"__cuda_syscall_aligned_malloc": {
		arguments: 2, results: 1, ordered: true, usesHeap: true, call: thread.alignedMalloc,
	},
	"cudaGraphSetConditional": {arguments: 2, ordered: true, call: thread.setCondition},
}

// callBuiltin emits a call that the lanes make one after another, lowest first.
func (b *builder) callBuiltin(name string, f builtin, site *callSite) {
	if len(site.arguments) != f.arguments || len(site.results) > f.results ||
		slices.ContainsFunc(slices.Concat(site.arguments, site.results), func(s slot) bool { return s.bytes > 8 }) {
		b.refuse("the built-in %s takes %d scalar arguments and returns %d", name, f.arguments, f.results)
	}
	if device := b.module.device; f.usesHeap && device.heap == nil {
		if err := device.makeHeap(); err != nil {
			b.refuse("%v", err)
		}
	}
	b.description.Class, b.note.orders = System, f.ordered
	b.run(func(w *warp, mask uint32) {
		if w.effects++; f.ordered {
			w.block.cluster.takeTurn()
		}
		for arguments := make([]uint64, f.arguments); mask != 0; mask &= mask - 1 {
			t := thread{w, firstLane(mask)}
			for i, s := range site.arguments {
				arguments[i] = t.get(s)
			}
			if result := f.call(t, arguments); len(site.results) > 0 {
				t.set(site.results[0], result)
			}
		}
	})
}

// thread is one lane of a warp.
type thread struct {
	warp *warp
	lane int
}

func littleEndian(bytes []byte) uint64 {
	var word [8]byte
	copy(word[:], bytes)
	return binary.LittleEndian.Uint64(word[:])
}

func (t thread) get(s slot) uint64 {
	if s.inFrame {
		return littleEndian(t.warp.frameBytes(s, t.lane))
	}
	return lowField(t.warp.lane(s.value, t.lane), 8*s.bytes, false)
}

func (t thread) set(s slot, content uint64) {
	if s.inFrame {
		copy(t.warp.frameBytes(s, t.lane), binary.LittleEndian.AppendUint64(nil, content))
		return
	}
	t.warp.setLane(s.value, t.lane, content)
}

// load reads a generic address, or faults.
func (t thread) load(address uint64, bytes int) uint64 {
	space, within := locate(address)
	return littleEndian(t.warp.checkedBytes(t.lane, space, within, uint64(bytes), bytes, Load))
}

// Text implements part of cformat.Arguments.
func (t thread) Text(address uint64, characterBytes, limit int) string {
	var text strings.Builder
	for ; limit != 0; limit, address = limit-1, address+uint64(characterBytes) {
		switch character := t.load(address, characterBytes); {
		case character == 0:
			return text.String()
		case characterBytes == 1:
			text.WriteByte(byte(character))
		default:
			text.WriteRune(rune(character))
		}
	}
	return text.String()
}

// printed walks the arguments of vprintf, each of which is aligned to its size.
type printed struct {
	thread
	next  uint64
	count int
}

func (p *printed) Next(bytes int) uint64 {
	if p.count++; p.count > maxPrinted {
		p.warp.fault(p.lane, "printf takes at most %d arguments after the format", maxPrinted)
	}
	at := alignUp(p.next, uint64(bytes))
	p.next = at + uint64(bytes)
	return p.load(at, bytes)
}

// printf returns the number of arguments, or -1 for a null format.
func (t thread) printf(arguments []uint64) uint64 {
	if arguments[0] == 0 {
		return ^uint64(0)
	}
	g, list := t.warp.block.grid, printed{thread: t, next: arguments[1]}
	text, err := cformat.Format(t.Text(arguments[0], 1, -1), g.program.module.AddressBits/8, &list)
	if err == nil {
		_, err = io.WriteString(g.device.options.Stdout, text)
	}
	if err != nil {
		t.warp.fault(t.lane, "printf: %v", err)
	}
	return uint64(list.count)
}

func (t thread) failAssertion(arguments []uint64) uint64 {
	text := func(address uint64) string {
		if address == 0 {
			return "?"
		}
		return t.Text(address, 1, -1)
	}
	t.warp.fault(t.lane, "assertion `%s` failed at %s:%d in %s",
		text(arguments[0]), text(arguments[1]), uint32(arguments[2]), text(arguments[3]))
	return 0
}

func (t thread) malloc(arguments []uint64) uint64 {
	return t.allocate(arguments[0], heap.Granule)
}

func (t thread) alignedMalloc(arguments []uint64) uint64 {
	return t.allocate(arguments[0], arguments[1])
}

func (t thread) allocate(bytes, alignment uint64) uint64 {
	address := t.warp.block.grid.device.heap.Allocate(bytes, alignment)
	if address != 0 {
		t.warp.markUnwritten(t.lane, GlobalSpace, address, bytes, true)
	}
	return address
}

func (t thread) free(arguments []uint64) uint64 {
	if address := arguments[0]; address != 0 && !t.warp.block.grid.device.heap.Free(address) {
		t.warp.fault(t.lane, "invalid free: %#x did not come from malloc, or was already freed", address)
	}
	return 0
}

// setCondition stores the value that a graph's conditional node goes by. The handle is its address.
func (t thread) setCondition(arguments []uint64) uint64 {
	const bytes = 4
	binary.LittleEndian.PutUint32(t.warp.checkedBytes(t.lane, GlobalSpace, arguments[0], bytes, bytes, Store), uint32(arguments[1]))
	return 0
}

// HeapBytes returns the size of the heap that kernels malloc from. It takes memory once such a kernel is decoded.
func (d *Device) HeapBytes() int64 { return cmp.Or(d.heapBytes, defaultHeapBytes) }

// SetHeapBytes changes the size of the heap, which must have nothing allocated.
func (d *Device) SetHeapBytes(bytes int64) error {
	switch {
	case bytes <= 0 || bytes > MaxMemoryBytes:
		return fmt.Errorf("the heap cannot have %d bytes: the range is 1 byte to %d GiB", bytes, MaxMemoryBytes>>30)
	case d.heap != nil && d.heap.InUse():
		return errors.New("the device heap cannot change its size while it holds allocations")
	}
	if d.heapBytes = bytes; d.heap == nil {
		return nil
	}
	return d.makeHeap()
}

func (d *Device) makeHeap() error {
	buffer, err := d.Allocate("device heap", d.HeapBytes())
	if err != nil {
		return err
	}
	if d.MarkUnwritten(buffer); d.heapBuffer != nil {
		err = d.Free(d.heapBuffer)
	}
	d.heap, d.heapBuffer = heap.New(buffer.Address, uint64(len(buffer.Data))), buffer
	return err
}
