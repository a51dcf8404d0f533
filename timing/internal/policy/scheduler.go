package policy

import "math/bits"

// MaxWarps is the most warps of one sub-core: a set of them is a uint32.
const MaxWarps = 32

// Scheduler returns the warp that a sub-core issues from, out of at least two that are ready. An older warp has a
// lower number. last issued before, and is MaxWarps if there is no such warp.
type Scheduler func(ready uint32, last int) int

// Schedulers are the choices of sm.scheduler. The sub-core has the nil one built in, as a call would take as long as
// all else that it does for an instruction.
var Schedulers = Table[Scheduler]{
	"greedy-oldest": greedyOldest, "greedy-youngest": greedyYoungest, "round-robin": roundRobin, "oldest-block": nil,
}

// greedyOldest stays on a warp while it is ready, and then takes the oldest.
func greedyOldest(ready uint32, last int) int {
	if ready>>uint(last)&1 != 0 {
		return last
	}
	return bits.TrailingZeros32(ready)
}

// greedyYoungest stays on a warp while it is ready, and then takes the youngest.
func greedyYoungest(ready uint32, last int) int {
	if ready>>uint(last)&1 != 0 {
		return last
	}
	return bits.Len32(ready) - 1
}

// roundRobin takes the next ready warp after the last.
func roundRobin(ready uint32, last int) int {
	if later := ready >> uint(last+1); later != 0 {
		return last + 1 + bits.TrailingZeros32(later)
	}
	return bits.TrailingZeros32(ready)
}
