// Package sweep replays traces on many configurations of a GPU, keeps what has finished, and compares the results.
//
// A Study says what to replay. NewPlan checks it, Plan.Run fills a store with results, and Plan.Rows and
// Plan.Summarize read them.
package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/warpsim/warpsim/timing"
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
	// Sample, unless it is 0, is the number of points to draw from the grid, as Seed decides.
	Sample int
	Seed   uint64
	// Cold empties the caches before each launch.
	Cold bool
	// Baseline is what speed-ups are measured against: a GPU, KEY=VALUE changes, or both, with commas between them.
	// The default is the unchanged GPU if that is a point, and otherwise the first point.
	Baseline string
	// Cost is arithmetic over keys and summed metrics, such as "sm.count + 2*l2.size/1MiB", for the Pareto front.
	Cost string
	// Metrics holds names or patterns of the metrics that the study's reader wants. A Plan keeps every metric.
	Metrics []string
}

// studyFile is a Study as TOML has it.
type studyFile struct {
	Traces, Metrics     []string
	GPU, Baseline, Cost string
	Set, Vary           table
	Sample              int
	Seed                uint64
	Cold                bool
}

// table is a TOML table as the library decodes it.
type table = map[string]any

var studyKeys = []string{"traces", "gpu", "set", "vary", "sample", "seed", "cold", "baseline", "cost", "metrics"}

// ReadStudy reads a TOML file. Its paths count from its own folder, and its axes are in alphabetical order.
func ReadStudy(path string) (*Study, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	study, err := parseStudy(bytes.TrimPrefix(text, []byte("\ufeff")))
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	study.resolve(filepath.Dir(path))
	return study, nil
}

func parseStudy(text []byte) (*Study, error) {
	var document table // decoding into a struct would take "GPU" for "gpu", and let one hide the other
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if !slices.Contains(studyKeys, key) {
			return nil, fmt.Errorf("unknown key %q; a study has %s", key, strings.Join(studyKeys, ", "))
		}
	}
	var file studyFile
	if err := toml.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	study := &Study{
		Traces: file.Traces, GPU: file.GPU, Vary: axesOf("", file.Vary), Sample: file.Sample, Seed: file.Seed,
		Cold: file.Cold, Baseline: file.Baseline, Cost: file.Cost, Metrics: file.Metrics,
	}
	settings := axesOf("", file.Set)
	for _, setting := range settings {
		study.Set = append(study.Set, setting.String())
	}
	return study, distinct(slices.Concat(settings, study.Vary))
}

// axesOf flattens tables, so that l2.size, "l2.size" and size under [l2] are one key.
func axesOf(prefix string, section table) (axes []Axis) {
	for _, name := range slices.Sorted(maps.Keys(section)) {
		switch value := section[name].(type) {
		case table:
			axes = append(axes, axesOf(prefix+name+".", value)...)
		case []any:
			axis := Axis{Key: prefix + name}
			for _, item := range value {
				axis.Values = append(axis.Values, strings.Trim(fmt.Sprint(item), "[]"))
			}
			axes = append(axes, axis)
		default:
			axes = append(axes, Axis{prefix + name, splitList(fmt.Sprint(value))})
		}
	}
	return axes
}

func (s *Study) resolve(folder string) {
	inFolder := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	gpuInFolder := func(name string) string {
		if name == "" || slices.Contains(timing.Presets(), strings.ToLower(name)) {
			return name
		}
		return inFolder(name)
	}
	for i, trace := range s.Traces {
		s.Traces[i] = inFolder(trace)
	}
	s.GPU = gpuInFolder(s.GPU)
	for _, axis := range s.Vary {
		for i, value := range axis.Values {
			if axis.Key == GPUKey {
				axis.Values[i] = gpuInFolder(value)
			}
		}
	}
	changes := splitList(s.Baseline)
	for i, change := range changes {
		if key, value := splitChange(change); key == GPUKey {
			changes[i] = gpuInFolder(value)
		}
	}
	s.Baseline = strings.Join(changes, ",")
}

// splitChange reads an item of a baseline: KEY=VALUE, or a GPU.
func splitChange(text string) (key, value string) {
	key, value, found := strings.Cut(text, "=")
	if !found {
		return GPUKey, text
	}
	return strings.TrimSpace(key), strings.TrimSpace(value)
}
