package page

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/report"
)

// How many launches are shown in full, kernels listed, launches of a kernel put on a roofline, and streams drawn.
const mostLaunches, mostKernels, mostDots, mostStreams = 12, 100, 50, 16

type replayView struct {
	Title, Summary string
	Notes          []string
	// Kernels, Streams and Roofline are there if there are several launches.
	Kernels  []kernelRow
	Streams  []stream
	Roofline *plot.Chart
	Launches []*launchView
}

// kernelRow adds up a kernel's launches. Longest is the index of one, which is Shown in full or not.
type kernelRow struct {
	Name, Time, Bound string
	Launches, Longest int
	Shown             bool
	Share             bar
}

// stream is a row of operations, each placed by percentages of the program's time.
type stream struct {
	Number int
	Spans  []span
}

type span struct {
	Start float64
	part
}

// WriteReplay draws a replay on a GPU. Launches that have a Timeline also get their use over time.
func WriteReplay(out io.Writer, outcome *replay.Report, gpu *timing.GPU) error {
	kernels := byKernel(outcome.Launches)
	v := replayView{Title: english.Plural(len(outcome.Launches), "launch", "launches") + " on " + outcome.GPU, Notes: outcome.Notes}
	var shown []*replay.Launch
	for _, kernel := range kernels[:min(len(kernels), mostLaunches)] {
		if shown = append(shown, kernel.launches[0]); len(outcome.Launches) <= mostLaunches {
			shown = append(shown, kernel.launches[1:]...)
		}
	}
	for i, launch := range shown {
		v.Launches = append(v.Launches, viewLaunch(launch, gpu))
		v.Launches[i].Open = i == 0
	}
	slices.SortFunc(v.Launches, func(a, b *launchView) int { return a.Index - b.Index })
	if len(outcome.Launches) == 1 {
		v.Title = v.Launches[0].Kernel + " on " + outcome.GPU
	} else if len(outcome.Launches) > 1 {
		v.overview(outcome, kernels, gpu)
	}
	return write(out, "replay", v)
}

func nanoseconds(launches ...*replay.Launch) (total float64) {
	for _, launch := range launches {
		total += launch.Metrics[metricname.Time]
	}
	return total
}

// byKernel puts the kernels that take longest first, and each one's longest launches first.
func byKernel(launches []replay.Launch) []launchGroup {
	var groups []launchGroup
	places := map[string]int{}
	for i := range launches {
		launch := &launches[i]
		if _, found := places[launch.Kernel]; !found {
			places[launch.Kernel], groups = len(groups), append(groups, launchGroup{name: launch.Traced.Kernel.DisplayName()})
		}
		group := &groups[places[launch.Kernel]]
		group.launches = append(group.launches, launch)
	}
	for _, group := range groups {
		slices.SortStableFunc(group.launches, func(a, b *replay.Launch) int { return cmp.Compare(nanoseconds(b), nanoseconds(a)) })
	}
	slices.SortStableFunc(groups, func(a, b launchGroup) int {
		return cmp.Compare(nanoseconds(b.launches...), nanoseconds(a.launches...))
	})
	return groups
}

func (v *replayView) overview(outcome *replay.Report, kernels []launchGroup, gpu *timing.GPU) {
	total := 0.0
	for _, kernel := range kernels {
		total += nanoseconds(kernel.launches...)
	}
	v.Summary = fmt.Sprintf("The launches take %s.", figures.Duration(total))
	if whole := figures.Duration(outcome.Nanoseconds); whole != figures.Duration(total) {
		v.Summary += fmt.Sprintf(" With all other work and the overlap of streams, the last operation ends at %s.", whole)
	}
	if len(v.Launches) < len(outcome.Launches) {
		v.Summary += " The costliest kernels' longest launches are shown in full; --launch N shows any other."
	}
	var dotted []launchGroup
	for i, kernel := range kernels[:min(len(kernels), mostKernels)] {
		time := nanoseconds(kernel.launches...)
		limit, _ := report.Bound(kernel.launches[0])
		v.Kernels = append(v.Kernels, kernelRow{
			kernel.name, figures.Duration(time), limit, len(kernel.launches), kernel.launches[0].Index, i < mostLaunches,
			plainBar(figures.Percent(time, total), plot.Color(i), percentText(figures.Percent(time, total))),
		})
		if i < mostLaunches {
			dotted = append(dotted, launchGroup{kernel.name, kernel.launches[:min(len(kernel.launches), mostDots)]})
		}
	}
	v.Roofline, v.Streams = roofline(gpu, fullWidth, dotted...), streams(outcome, kernels)
}

// streams colours launches as their kernels are elsewhere. What is too short to see joins the span before it.
func streams(outcome *replay.Report, kernels []launchGroup) (all []stream) {
	const leastVisible, copyColor = 0.1, "#9498a0"
	colors := map[string]string{}
	for i, kernel := range kernels {
		colors[kernel.launches[0].Kernel] = plot.Color(i)
	}
	spans := map[int][]span{}
	add := func(o replay.Operation, color, name string) {
		s := span{figures.Percent(o.Start, outcome.Nanoseconds), part{figures.Percent(o.End-o.Start, outcome.Nanoseconds), color, ""}}
		if row := spans[o.Stream]; row != nil && s.Start+s.Percent-row[len(row)-1].Start < leastVisible {
			row[len(row)-1].Percent = s.Start + s.Percent - row[len(row)-1].Start
			return
		}
		s.Tip = name + ", " + figures.Duration(o.End-o.Start)
		spans[o.Stream] = append(spans[o.Stream], s)
	}
	for o, launch := range report.Operations(outcome) {
		if launch != nil {
			add(o, colors[launch.Kernel], fmt.Sprintf("launch %d, %s", launch.Index, launch.Traced.Kernel.DisplayName()))
		} else {
			add(o, copyColor, o.Kind)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(spans))[:min(len(spans), mostStreams)] {
		all = append(all, stream{number, spans[number]})
	}
	return all
}
