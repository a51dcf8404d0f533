package policy

import "math/bits"

// MaxWarps is the most warps of one sub-core: a set of them is a uint32.
const MaxWarps = 32

// Scheduler picks the warp that a sub-core issues from.
type Scheduler interface {
	// Pick returns one of the warps in ready, which holds at least two.
	Pick(ready uint32, h *History) int
}

// History is what a Scheduler knows of a sub-core's warps.
type History struct {
	// Last is the warp that issued last.
	Last int
	// Older has, for each warp, those that started before it.
	Older [MaxWarps]uint32
	// Peers has, for each warp, those of its thread block, and Issued the cycle of its last instruction.
	Peers  [MaxWarps]uint32
	Issued [MaxWarps]int64
}

// Start makes a warp the youngest.
func (h *History) Start(warp int) {
	for i := range h.Older {
		h.Older[i] &^= 1 << warp
	}
	h.Older[warp] = ^(1 << warp)
}

// Schedulers are the choices of sm.scheduler.
var Schedulers = Table[Scheduler]{
	"greedy-oldest": greedyOldest{}, "greedy-youngest": greedyYoungest{}, "round-robin": roundRobin{},
	"oldest-block": oldestBlock{},
}

// greedyOldest stays on a warp while it is ready, and then takes the oldest.
type greedyOldest struct{}

func (greedyOldest) Pick(ready uint32, h *History) int {
	warp := h.Last
	if ready>>(warp%MaxWarps)&1 != 0 {
		return warp
	}
	for ; ready != 0; ready &= h.Older[warp%MaxWarps] {
		warp = bits.TrailingZeros32(ready)
	}
	return warp
}

// greedyYoungest stays on a warp while it is ready, and then takes the youngest.
type greedyYoungest struct{}

func (greedyYoungest) Pick(ready uint32, h *History) int {
	warp := h.Last
	if ready>>(warp%MaxWarps)&1 != 0 {
		return warp
	}
	for ; ready != 0; ready &= (ready - 1) &^ h.Older[warp%MaxWarps] {
		warp = bits.TrailingZeros32(ready)
	}
	return warp
}

// roundRobin takes the next ready warp after the last.
type roundRobin struct{}

func (roundRobin) Pick(ready uint32, h *History) int {
	first := h.Last + 1
	return (first + bits.TrailingZeros32(bits.RotateLeft32(ready, -first))) % MaxWarps
}

// oldestBlock stays on a warp while it is ready. Then it goes to the oldest thread block, whose warps take turns.
type oldestBlock struct{}

func (oldestBlock) Pick(ready uint32, h *History) int {
	warp := greedyOldest{}.Pick(ready, h)
	if ready>>(h.Last%MaxWarps)&1 != 0 {
		return warp
	}
	for peers := ready & h.Peers[warp%MaxWarps]; peers != 0; peers &= peers - 1 {
		if peer := bits.TrailingZeros32(peers) % MaxWarps; h.Issued[peer] < h.Issued[warp%MaxWarps] {
			warp = peer
		}
	}
	return warp
}
