// Package profile writes a replay in the formats of other profilers' viewers.
package profile

import (
	"io"
	"math"

	pprof "github.com/google/pprof/profile"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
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
	pprof.Profile
	functions map[place]*pprof.Function // by places with no line
	locations map[place]*pprof.Location
	samples   map[sampleKey]*pprof.Sample
}

// WritePprof writes a profile with a sample for each line and state of a warp. A launch's cycles are shared out among
// its lines as its warp cycles are, so that kernels weigh what they take.
func WritePprof(out io.Writer, outcome *replay.Report) error {
	b := &builder{
		functions: map[place]*pprof.Function{}, locations: map[place]*pprof.Location{}, samples: map[sampleKey]*pprof.Sample{},
	}
	for _, name := range [valueCount]string{"cycles", "warp_cycles", "instructions", "sectors", "bank_conflicts"} {
		b.SampleType = append(b.SampleType, &pprof.ValueType{Type: name, Unit: "count"})
	}
	b.DefaultSampleType = b.SampleType[cycles].Type
	b.Mapping = []*pprof.Mapping{{ID: 1, File: outcome.GPU, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	for i := range outcome.Launches {
		b.addLaunch(&outcome.Launches[i])
	}
	return b.Write(out)
}

func (b *builder) addLaunch(launch *replay.Launch) {
	kernel, total := launch.Traced.Kernel, report.TotalCost(launch)
	all := launch.Metrics["gpc__cycles_elapsed.max"]
	running := all - launch.Metrics["warpsim__launch_overhead.sum"]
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
		b.samples[key] = &pprof.Sample{
			Location: []*pprof.Location{b.location(at)}, Value: make([]int64, valueCount),
			Label: map[string][]string{"state": {state}},
		}
		b.Sample = append(b.Sample, b.samples[key])
	}
	return b.samples[key].Value
}

func (b *builder) location(at place) *pprof.Location {
	file := place{at.kernel, at.path, 0}
	if b.functions[file] == nil {
		b.functions[file] = &pprof.Function{ID: uint64(len(b.Function) + 1), Name: at.kernel.DisplayName(), Filename: at.path}
		b.Function = append(b.Function, b.functions[file])
	}
	if b.locations[at] == nil {
		b.locations[at] = &pprof.Location{
			ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0],
			Line: []pprof.Line{{Function: b.functions[file], Line: int64(at.line)}},
		}
		b.Location = append(b.Location, b.locations[at])
	}
	return b.locations[at]
}
