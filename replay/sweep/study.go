// Package sweep replays traces on many configurations of a GPU, keeps what has finished, and compares the results.
//
// A Study says what to replay. NewPlan checks it, Plan.Run fills a store with results, and Plan.Rows and
// Plan.Summarize read them.
package sweep

import (
	"regexp"
	"strings"
)

// GPUKey is the key of the axis that varies the GPU itself. Its values are presets and TOML files.
const GPUKey = "gpu"

// Study is a set of traces, and the configurations to replay them on.
type Study struct {
	// Traces are paths.
	Traces []string
	// GPU is the preset or TOML file that points start from. The default is h100.
	GPU string
	// Set holds KEY=VALUE changes that apply to every point.
	Set []string
	// Vary spans the grid of points. The last axis changes fastest.
	Vary []Axis
	// Random, unless it is 0, is the number of points to draw from the grid, as Seed decides.
	Random int
	Seed   uint64
	// Cold empties the caches before each launch.
	Cold bool
	// Baseline is what speed-ups are measured against: a GPU, KEY=VALUE changes, or both, with commas between them.
	// A point's Label serves too.
	// The default is the unchanged GPU if that is a point, and otherwise the first point.
	Baseline string
	// Cost is arithmetic over keys, geometry and summed metrics, such as "sm.count + 2*l2.size/1MiB", for the Pareto
	// front.
	Cost string
	// Metrics holds names or patterns of the metrics that the study's reader wants. A Plan keeps every metric.
	Metrics []string
}

// splitBaseline also cuts at the spaces before a key, which a label has.
func splitBaseline(text string) []string {
	return splitList(regexp.MustCompile(`\s+([a-z][\w.]*=)`).ReplaceAllString(text, ",$1"))
}

// splitChange reads an item of a baseline: KEY=VALUE, or a GPU.
func splitChange(text string) (key, value string) {
	key, value, found := strings.Cut(text, "=")
	if !found {
		return GPUKey, text
	}
	return strings.TrimSpace(key), strings.TrimSpace(value)
}
