package heap

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAllocationsAreDisjointAndFreedSpaceJoins(t *testing.T) {
	const start, size = 1024, 4096
	r, h := rand.New(rand.NewPCG(1, 2)), New(start, size)
	for range 20 {
		var live []uint64
		used := map[uint64]bool{}
		for bytes := r.Uint64N(99); ; bytes = r.Uint64N(99) {
			alignment := uint64(1) << r.IntN(8)
			at := h.Allocate(bytes, alignment)
			if at == 0 {
				break
			}
			for i := range max(bytes, 1) {
				if used[at+i] || at%max(alignment, Granule) != 0 || at < start || at+i >= start+size {
					t.Fatalf("%d bytes at %d overlap, stray or are misaligned", bytes, at)
				}
				used[at+i] = true
			}
			live = append(live, at)
		}
		for _, i := range r.Perm(len(live)) {
			if h.Free(live[i]+1) || !h.Free(live[i]) || h.Free(live[i]) {
				t.Fatalf("%d must be freed exactly once", live[i])
			}
		}
		if h.InUse() || h.Allocate(math.MaxUint64, 1)|h.Allocate(1, 3) != 0 ||
			h.Allocate(size, 1) != start || !h.Free(start) {
			t.Fatalf("the heap is not whole again: %v", h.free)
		}
	}
}
