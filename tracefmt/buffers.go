package tracefmt

import (
	"cmp"
	"slices"
	"sync"
)

// Buffer is a named range of global memory.
type Buffer struct {
	Name           string
	Address, Bytes uint64
}

func byAddress(a, b Buffer) int { return cmp.Compare(a.Address, b.Address) }

// bufferChange is how a launch's buffers differ from the previous launch's. Both lists are in address order.
type bufferChange struct {
	Freed     []uint64
	Allocated []Buffer
}

// SetBuffers gives the allocations that exist from the next launch on. No two may start at one address.
func (w *Writer) SetBuffers(buffers []Buffer) {
	sorted := slices.Clone(buffers)
	if !slices.IsSortedFunc(sorted, byAddress) {
		slices.SortStableFunc(sorted, byAddress)
	}
	w.log.nextBuffers = slices.CompactFunc(sorted, func(a, b Buffer) bool { return a.Address == b.Address })
}

func changeBetween(before, after []Buffer) (change bufferChange) {
	if len(before) == len(after) && (len(after) == 0 || &before[0] == &after[0]) {
		return change
	}
	for len(before)+len(after) > 0 {
		switch {
		case len(before) > 0 && len(after) > 0 && before[0] == after[0]:
			before, after = before[1:], after[1:]
		case len(after) == 0 || len(before) > 0 && before[0].Address <= after[0].Address:
			change.Freed, before = append(change.Freed, before[0].Address), before[1:]
		default:
			change.Allocated, after = append(change.Allocated, after[0]), after[1:]
		}
	}
	return change
}

func (c *bufferChange) valid() bool {
	return slices.IsSorted(c.Freed) && slices.IsSortedFunc(c.Allocated, byAddress)
}

// apply returns the buffers after the change, and leaves those before it as they are.
func (c *bufferChange) apply(before []Buffer) []Buffer {
	if len(c.Freed)+len(c.Allocated) == 0 {
		return before
	}
	after, freed, allocated := make([]Buffer, 0, len(before)+len(c.Allocated)), c.Freed, c.Allocated
	for _, buffer := range before {
		for ; len(allocated) > 0 && allocated[0].Address < buffer.Address; allocated = allocated[1:] {
			after = append(after, allocated[0])
		}
		for len(freed) > 0 && freed[0] < buffer.Address {
			freed = freed[1:]
		}
		if len(freed) == 0 || freed[0] != buffer.Address {
			after = append(after, buffer)
		}
	}
	return append(after, allocated...)
}

// bufferHistory holds each launch's change, and the buffers after so many of them were applied.
type bufferHistory struct {
	mutex   sync.Mutex
	changes []bufferChange
	applied int
	current []Buffer
}

// Buffers returns the allocations that exist during a launch, in address order. They must not be changed. It is
// fastest when launches are asked for in order, and returns the same slice for as long as nothing changes.
func (r *Reader) Buffers(launch int) []Buffer {
	h := &r.buffers
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if launch+1 < h.applied {
		h.applied, h.current = 0, nil
	}
	for ; h.applied <= launch && h.applied < len(h.changes); h.applied++ {
		h.current = h.changes[h.applied].apply(h.current)
	}
	return h.current
}
