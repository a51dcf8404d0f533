package replay

import (
	"hash/fnv"
	"maps"
	"math"
	"slices"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

// Under Options.Sample, a launch that repeats earlier ones takes their result once that has settled.
const (
	// The last settledAfter results must agree within settledWithin.
	settledAfter  = 3
	settledWithin = 0.03
	// leadIn is the launches that are replayed before one that is measured, for what they leave in the caches.
	leadIn = 2
	// printedBlocks is how many of a launch's thread blocks go into its fingerprint.
	printedBlocks = 32
)

// fingerprint is equal for launches that do the same work, though perhaps on other buffers.
type fingerprint struct {
	launch tracefmt.Launch
	paths  uint64
}

func fingerprintOf(trace *tracefmt.Reader, index int) (fingerprint, error) {
	launch, paths := *trace.Launches()[index], fnv.New64a()
	launch.Number = 0
	var buffer []byte
	blocks := launch.Grid.Count()
	for i := range min(blocks, printedBlocks) {
		for warp := range launch.Warps() {
			outline, _, err := trace.Outline(index, i*blocks/min(blocks, printedBlocks), warp)
			if err != nil {
				return fingerprint{}, err
			}
			buffer = append(buffer[:0], outline...)
			_, _ = paths.Write(buffer) // a hash takes all
		}
	}
	return fingerprint{launch, paths.Sum64()}, nil
}

// series is the launches with one fingerprint that follow launches with another.
type series struct {
	length int
	// times are those of the launches that were replayed after their lead-in, and latest is the last of these.
	times  []float64
	latest Launch
}

// repeat is a launch's place in its series.
type repeat struct {
	*series
	number int
}

// due reports whether a launch is to be measured: the first few, and then ever fewer.
func (r repeat) due() bool {
	const longestGap = 256
	return r.number < settledAfter || r.number&(r.number-1) == 0 || r.number%longestGap == 0
}

// spread returns how far some times lie from the latest at most, as a share of it.
func (s *series) spread(times []float64) float64 {
	latest := s.times[len(s.times)-1]
	return math.Max(slices.Max(times)-latest, latest-slices.Min(times)) / latest
}

func (s *series) settled() bool {
	return len(s.times) >= settledAfter && s.spread(s.times[len(s.times)-settledAfter:]) <= settledWithin
}

// repeats decides which of a trace's launches are replayed.
type repeats struct {
	series   map[[2]fingerprint]*series
	previous fingerprint
	// launches has those that are timed, in order, and places each one's place there by its index in the trace.
	launches []repeat
	places   map[int]int
	// inRow counts the launches that were replayed since the last that was not.
	inRow int
}

func newRepeats() *repeats {
	return &repeats{series: map[[2]fingerprint]*series{}, places: map[int]int{}, inRow: leadIn}
}

func (r *repeats) add(trace *tracefmt.Reader, index int) error {
	own, err := fingerprintOf(trace, index)
	if err != nil {
		return err
	}
	key := [2]fingerprint{r.previous, own}
	if r.previous = own; r.series[key] == nil {
		r.series[key] = &series{}
	}
	s := r.series[key]
	r.places[index], r.launches = len(r.launches), append(r.launches, repeat{s, s.length})
	s.length++
	return nil
}

// skip returns an estimate of a launch that starts at a time, unless it or one soon after it has to be replayed.
func (r *repeats) skip(index int, start float64) (_ Launch, skipped bool) {
	coming := r.launches[r.places[index]:]
	if slices.ContainsFunc(coming[:min(len(coming), 1+leadIn)], func(r repeat) bool { return r.due() || !r.settled() }) {
		return Launch{}, false
	}
	s, estimate := coming[0].series, &timing.Estimate{}
	launch := s.latest
	if estimate.Spread = s.spread(s.times[1:]); launch.Estimate != nil { // the first may have met cold caches
		estimate.Spread += launch.Estimate.Spread
	}
	launch.Index, launch.Start, launch.End, launch.Estimate = index, start, start+launch.End-launch.Start, estimate
	launch.Metrics, launch.Instructions = maps.Clone(launch.Metrics), slices.Clone(launch.Instructions)
	r.inRow = 0
	return launch, true
}

// replayed notes the result of a launch that had the GPU to itself.
func (r *repeats) replayed(launch *Launch) {
	if r.inRow++; r.inRow > leadIn {
		s := r.launches[r.places[launch.Index]].series
		s.times, s.latest = append(s.times, launch.End-launch.Start), *launch
	}
}

// estimateOf returns what the estimates among some launches make of the whole, which takes that long, or nil.
func estimateOf(launches []Launch, nanoseconds float64) *timing.Estimate {
	if !slices.ContainsFunc(launches, func(l Launch) bool { return l.Estimate != nil }) {
		return nil
	}
	whole := &timing.Estimate{}
	for _, l := range launches {
		if l.Estimate == nil {
			whole.Blocks += int64(l.Traced.Grid.Count())
			continue
		}
		whole.Blocks += l.Estimate.Blocks
		whole.Spread += l.Estimate.Spread * (l.End - l.Start) / nanoseconds
	}
	return whole
}
