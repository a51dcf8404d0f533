// Package replay times the launches of a trace on a GPU.
package replay

import (
	"context"
	"fmt"
	"strings"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// Options control a replay. The zero value uses every core and keeps the L2 warm between launches.
type Options struct {
	// Jobs is the number of threads, or 0 for all cores. It never changes a result.
	Jobs int
	// Cold runs one operation at a time and empties the caches before each launch, as a profiler does.
	Cold bool
	// Sample estimates long launches from some of their thread blocks, and launches that repeat from some of those.
	// A launch that can overlap other work is replayed in full. It cannot be combined with Timeline.
	Sample bool
	// Select, if set, chooses launches by their index in the trace. The others take no time, and are not reported.
	Select func(index int, launch *tracefmt.Launch) bool
	// Timeline, if set, gives each launch one.
	Timeline *timing.Watch
	// Progress, if set, is told now and then how many of the trace's thread blocks have ended.
	Progress func(done, total int64)
}

// Report is the outcome of a replay.
type Report struct {
	GPU string `json:"gpu"`
	// Notes say where the GPU was simulated with a value other than the one that was set, where the program was told
	// something else of its GPU, and that the result is an estimate.
	Notes []string `json:"notes,omitempty"`
	// Nanoseconds is the time until the last operation ends. The host's own work takes none.
	Nanoseconds float64 `json:"nanoseconds"`
	// Estimate is nil unless some launch has one. Its spread is a share of Nanoseconds.
	Estimate *timing.Estimate `json:"estimate,omitempty"`
	Launches []Launch         `json:"launches"`
	// Operations has an entry for each of the trace's.
	Operations []Operation `json:"operations"`
}

// Operation is when a launch, a copy, a memset, an event or a wait took place, in nanoseconds from the program's start.
type Operation struct {
	Kind   string `json:"kind"`
	Stream int    `json:"stream"`
	// Start is when those that it follows have ended. It may then still have to wait for room or for a copy engine.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

var kindNames = map[tracefmt.OperationKind]string{
	tracefmt.KernelLaunch: "launch", tracefmt.SkippedLaunch: "skipped launch", tracefmt.Copy: "copy",
	tracefmt.Memset: "memset", tracefmt.EventRecord: "event", tracefmt.HostWait: "host wait", tracefmt.Marker: "marker",
}

// Launch is the outcome of one launch.
type Launch struct {
	// Index is the launch's place in the trace.
	Index  int    `json:"index"`
	Kernel string `json:"kernel"`
	// Start and End are in nanoseconds from the program's start.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Estimate is nil unless the launch was sampled. If no block was replayed, it has an earlier launch's result.
	Estimate *timing.Estimate `json:"estimate,omitempty"`
	// Metrics has a value for each entry of Metrics.
	Metrics map[string]float64 `json:"metrics"`
	// Limiter is what keeps an SM from holding more thread blocks: "warps", "registers", "shared memory" or "blocks".
	Limiter string `json:"occupancy_limiter"`
	// Traced is the launch in the trace, and Instructions has an entry for each of Traced.Kernel.Instructions.
	Traced       *tracefmt.Launch `json:"-"`
	Instructions []timing.Cost    `json:"-"`
	// Timeline is nil unless the options ask for it.
	Timeline *timing.Timeline `json:"-"`
}

// Metrics returns the name, unit and meaning of every counter.
func Metrics() []timing.Metric { return timing.Metrics() }

// Run replays a whole trace. Operations overlap as far as their streams allow. It refuses a launch that the GPU cannot
// run before it simulates any.
func Run(ctx context.Context, trace *tracefmt.Reader, gpu *timing.GPU, options Options) (*Report, error) {
	session, err := NewSession(gpu, options)
	if err != nil {
		return nil, err
	}
	return session.Finish(ctx, trace)
}

// answerNotes says where the GPU would have answered the program's queries differently.
func answerNotes(gpu *timing.GPU, trace *tracefmt.Reader) []string {
	const listed = 3
	var differences []string
	for _, asked := range trace.Answers() {
		if value, known := gpu.Answer(asked); known && value != asked.Value {
			differences = append(differences, fmt.Sprintf("%s was %d and is %d", asked.Query, asked.Value, value))
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the program was traced on %s and may have sized its work for it: %s",
		trace.GPU(), strings.Join(differences[:min(len(differences), listed)], ", "))}
}
