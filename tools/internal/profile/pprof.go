// Package profile writes a replay in the formats of other profilers' viewers.
package profile

import (
	"io"
	"math"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/report"
	"github.com/warpsim/warpsim/tracefmt"
)

// The values of a sample.
const (
	cycles = iota
	warpCycles
	instructions
	sectors
	bankConflicts
	valueCount
)

var valueNames = [valueCount]string{"cycles", "warp_cycles", "instructions", "sectors", "bank_conflicts"}

const (
	issuing  = "issue"
	overhead = "launch_overhead"
)

// place is a line of a kernel.
type place struct {
	kernel *tracefmt.Kernel
	path   string
	line   int
}

type sampleKey struct {
	place
	state string
}

type builder struct {
	samples map[sampleKey][]int64
	order   []sampleKey
}

// WritePprof writes a profile with a sample for each line and state of a warp. A launch's cycles are shared out among
// its lines as its warp cycles are, so that kernels weigh what they take.
func WritePprof(out io.Writer, outcome *replay.Report) error {
	b := &builder{samples: map[sampleKey][]int64{}}
	for i := range outcome.Launches {
		b.addLaunch(&outcome.Launches[i])
	}
	return b.write(out, outcome.GPU)
}

func (b *builder) addLaunch(launch *replay.Launch) {
	kernel, total := launch.Traced.Kernel, report.TotalCost(launch)
	all := launch.Metrics[metricname.Cycles]
	running := all - launch.Metrics[metricname.Overhead]
	var charged uint64
	var shared int64 // rounding the running total loses no cycle
	charge := func(at place, state string, spent uint64) {
		if spent > 0 {
			charged += spent
			share := int64(math.Round(running*float64(charged)/float64(total.Cycles()))) - shared
			values := b.values(at, state)
			values[cycles], values[warpCycles], shared = values[cycles]+share, values[warpCycles]+int64(spent), shared+share
		}
	}
	for i, cost := range launch.Instructions {
		if cost == (timing.Cost{}) {
			continue
		}
		at := place{kernel: kernel}
		at.path, at.line, _ = kernel.Place(i)
		values := b.values(at, issuing)
		values[instructions] += int64(cost.Issued)
		values[sectors] += int64(cost.Sectors)
		values[bankConflicts] += int64(cost.BankConflicts)
		charge(at, issuing, cost.Issued)
		for reason := range timing.Stalls {
			charge(at, reason.String(), cost.Stalled[reason])
		}
	}
	b.values(place{kernel: kernel}, overhead)[cycles] += int64(all) - shared
}

func (b *builder) values(at place, state string) []int64 {
	key := sampleKey{at, state}
	if b.samples[key] == nil {
		b.samples[key], b.order = make([]int64, valueCount), append(b.order, key)
	}
	return b.samples[key]
}
