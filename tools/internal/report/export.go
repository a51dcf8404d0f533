package report

import (
	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
)

// Use is how busy a unit is, as a percentage of its peak while the kernel runs.
type Use struct {
	Label   string
	Percent float64
}

// Uses returns the use of the issue slots and the pipes, and of each level of memory from the L1 to DRAM.
func Uses(launch *replay.Launch) (pipes, memory []Use) {
	export := func(uses []use) (exported []Use) {
		for _, u := range uses {
			exported = append(exported, Use{u.label, u.percent})
		}
		return exported
	}
	return export(pipeUses(launch)), export(memoryUses(launch))
}

// Bound names what limits a launch, and gives the evidence.
func Bound(launch *replay.Launch) (name, evidence string) { return bound(launch) }

// TotalCost adds up a launch's instructions.
func TotalCost(launch *replay.Launch) timing.Cost { return totalCost(launch) }

// Count writes a whole number with commas.
func Count(n float64) string { return count(n) }

// Size writes bytes with a binary prefix.
func Size(bytes float64) string { return size(bytes) }

// Duration writes a time with a prefix.
func Duration(nanoseconds float64) string { return duration(nanoseconds) }
