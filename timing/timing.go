// Package timing says how long a traced launch takes on a GPU. It lowers the kernel to machine instructions and
// simulates them cycle by cycle, from block dispatch to DRAM. It knows a program only from its trace.
//
// Most programs need only a [GPU] from here, and hand it to package replay, which drives a [Device] through a trace.
package timing

import "github.com/warpsim/warpsim/timing/internal/count"

// Stall is a reason for which a warp does not issue in a cycle.
type Stall uint8

// Stalls is the number of reasons, which count from 0. Their order is no promise: tell them apart by name.
const Stalls = Stall(count.Stalls)

// String returns Nsight Compute's name for the reason, such as "long_scoreboard".
func (s Stall) String() string { return count.Stall(s).String() }

// Meaning says what a warp in this state is doing.
func (s Stall) Meaning() string { return count.Stall(s).Meaning() }

// Cost is what the machine instructions made from one traced instruction cost. A stall is charged to the instruction
// that waits to issue.
type Cost struct {
	Issued uint64
	// Stalled holds warp cycles by reason.
	Stalled [Stalls]uint64
	// Sectors counts global and local sectors, and BankConflicts the shared wavefronts beyond the fewest possible.
	Sectors, BankConflicts uint64
	// TensorCycles counts the cycles for which it kept a tensor core busy.
	TensorCycles uint64
}

// Add adds another cost to c.
func (c *Cost) Add(other *Cost) { (*count.Cost)(c).Add((*count.Cost)(other)) }

// Cycles returns the warp cycles charged: one for each issue, and all stalls.
func (c *Cost) Cycles() uint64 { return (*count.Cost)(c).Cycles() }

// Result is what one launch did.
type Result struct {
	// Launch is its index in the trace. It was submitted at Start and ended at End, in nanoseconds.
	Launch     int
	Start, End float64
	// Metrics has a value for each entry of Metrics.
	Metrics map[string]float64
	// Limiter is what keeps an SM from holding more thread blocks: "warps", "registers", "shared memory" or "blocks".
	Limiter string
	// Instructions has an entry for each instruction of the traced kernel.
	Instructions []Cost
	// Timeline is nil unless the device has a Watch.
	Timeline *Timeline
	// Estimate is nil unless blocks were skipped.
	Estimate *Estimate
}
