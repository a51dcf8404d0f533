// Package timing says how long a traced launch takes on a GPU. It lowers the kernel to machine instructions and
// simulates them cycle by cycle, from block dispatch to DRAM. It knows a program only from its trace.
package timing

import (
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
)

// GPU is a machine to simulate. Keys lists its settings, Set changes one, Validate checks them together, Notes
// says which were rounded, and Geometry gives what follows from them. A copy is independent of the original.
type GPU = config.GPU

// Key is one setting of a GPU, with its Name, Value, Unit, Origin and Description.
type Key = config.Key

// Figure is a quantity that follows from a GPU's keys, with its Name, Value, Unit and Description.
type Figure = config.Figure

// Product is what a GPU says of itself: its Name, compute capability (Major and Minor) and Memory, and whether it was
// Checked against hardware.
type Product = config.Product

// Presets returns the names of the built-in GPUs.
func Presets() []string { return config.Presets() }

// Load returns the preset of that name, or else reads a TOML file. A file names a preset as its base, and holds the
// keys that differ.
func Load(name string) (*GPU, error) { return config.Load(name) }

// Stall is a reason for which a warp does not issue in a cycle. String gives Nsight Compute's name for it, and
// Meaning explains it.
type Stall = count.Stall

// Stalls is the number of reasons.
const Stalls = count.Stalls

// Cost is what one traced instruction cost: machine instructions Issued, warp cycles Stalled by reason, Sectors,
// BankConflicts and TensorCycles. Cycles returns its issues and stalls together.
type Cost = count.Cost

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
}
