// Package heap hands out parts of a range of addresses. The same calls always give the same addresses.
package heap

import (
	"cmp"
	"math/bits"
	"slices"
)

// Granule is the least size and alignment of an allocation.
const Granule = 16

type span struct{ start, end uint64 }

// Heap gives each request the lowest free span that fits it.
type Heap struct {
	// free is in address order, and no two of its spans touch.
	free []span
	// ends has the end of each allocation, by its start.
	ends map[uint64]uint64
}

// New returns a heap of some bytes from start, which must be a positive multiple of Granule.
func New(start, bytes uint64) *Heap {
	return &Heap{free: []span{{start, start + bytes/Granule*Granule}}, ends: map[uint64]uint64{}}
}

// InUse reports whether anything is allocated.
func (h *Heap) InUse() bool { return len(h.ends) > 0 }

// Allocate returns the address of some bytes, or 0 if they do not fit or the alignment is not a power of two. Even an
// empty request gets its own address.
func (h *Heap) Allocate(bytes, alignment uint64) uint64 {
	if bits.OnesCount64(alignment) != 1 {
		return 0
	}
	bytes = max(bytes, 1)
	for i, s := range h.free {
		start := s.start + -s.start&(alignment-1)
		if start >= s.end || s.end-start < bytes {
			continue
		}
		end := start + (bytes+Granule-1)/Granule*Granule
		left := slices.DeleteFunc([]span{{s.start, start}, {end, s.end}}, func(s span) bool { return s.start == s.end })
		h.free, h.ends[start] = slices.Replace(h.free, i, i+1, left...), end
		return start
	}
	return 0
}

// Free ends an allocation, and reports whether there was one at the address.
func (h *Heap) Free(address uint64) bool {
	end, allocated := h.ends[address]
	if !allocated {
		return false
	}
	delete(h.ends, address)
	freed := span{address, end}
	from, _ := slices.BinarySearchFunc(h.free, address, func(s span, at uint64) int { return cmp.Compare(s.start, at) })
	to := from
	if to < len(h.free) && h.free[to].start == end {
		freed.end = h.free[to].end
		to++
	}
	if from > 0 && h.free[from-1].end == address {
		from--
		freed.start = h.free[from].start
	}
	h.free = slices.Replace(h.free, from, to, freed)
	return true
}
