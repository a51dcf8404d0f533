// Package replay times the launches of a trace on a GPU.
package replay

import (
	"context"
	"fmt"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// Options control a replay. The zero value uses every core and keeps the L2 warm between launches.
type Options struct {
	// Jobs is the number of threads, or 0 for all cores. It never changes a result.
	Jobs int
	// Cold empties the caches before each launch.
	Cold bool
	// Progress, if set, is told now and then how many of the trace's thread blocks have ended.
	Progress func(done, total int64)
}

// Report is the outcome of a replay.
type Report struct {
	GPU string `json:"gpu"`
	// Notes say where the GPU was simulated with a value other than the one that was set.
	Notes    []string `json:"notes,omitempty"`
	Launches []Launch `json:"launches"`
}

// Launch is the outcome of one launch.
type Launch struct {
	Kernel string `json:"kernel"`
	// Metrics has a value for each entry of Metrics.
	Metrics map[string]float64 `json:"metrics"`
	// Limiter is what keeps an SM from holding more thread blocks: "warps", "registers", "shared memory" or "blocks".
	Limiter string `json:"occupancy_limiter"`
	// Traced is the launch in the trace, and Instructions has an entry for each of Traced.Kernel.Instructions.
	Traced       *tracefmt.Launch `json:"-"`
	Instructions []timing.Cost    `json:"-"`
}

// Metrics returns the name, unit and meaning of every counter.
func Metrics() []timing.Metric { return timing.Metrics() }

// Run replays every launch of a trace, one after another. It refuses a launch that the GPU cannot hold before it
// simulates any.
func Run(ctx context.Context, trace *tracefmt.Reader, gpu *timing.GPU, options Options) (*Report, error) {
	device, err := timing.NewDevice(gpu, options.Jobs)
	if err != nil {
		return nil, err
	}
	var done, total int64
	for index, launch := range trace.Launches() {
		if err := device.Check(launch); err != nil {
			return nil, fmt.Errorf("launch %d (%s) cannot run on %s: %w", index, launch.Kernel.Name, gpu.Name, err)
		}
		total += int64(launch.Grid.Count())
	}
	progress := func(blocks int) {
		if options.Progress != nil {
			options.Progress(done+int64(blocks), total)
		}
	}
	report := &Report{GPU: gpu.Name, Notes: gpu.Notes(), Launches: []Launch{}}
	for index, launch := range trace.Launches() {
		if options.Cold {
			device.EmptyCaches()
		}
		result, err := device.Run(ctx, trace, index, progress)
		if err != nil {
			return nil, fmt.Errorf("launch %d (%s): %w", index, launch.Kernel.Name, err)
		}
		done += int64(launch.Grid.Count())
		report.Launches = append(report.Launches,
			Launch{launch.Kernel.Name, result.Metrics, result.Limiter, launch, result.Instructions})
	}
	return report, nil
}
