package page

import (
	"slices"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/report"
)

// mostSteps is how finely a chart cuts time. Finer steps show the model's windows, and not the kernel.
const mostSteps = 64

// coarsen joins neighbouring samples. The first, which is the launch's overhead, stays apart.
func coarsen(samples []timing.Sample) []timing.Sample {
	if len(samples) <= mostSteps {
		return samples
	}
	joined := []timing.Sample{samples[0]}
	for run := range slices.Chunk(samples[1:], len(samples)/mostSteps+1) {
		var sum timing.Sample
		for _, s := range run {
			sum.Add(&s.Cost)
			sum.End, sum.TensorCycles = s.End, sum.TensorCycles+s.TensorCycles
			sum.L2Sectors, sum.DRAMBytes = sum.L2Sectors+s.L2Sectors, sum.DRAMBytes+s.DRAMBytes
		}
		joined = append(joined, sum)
	}
	return joined
}

// overTime returns what a launch's warps do as it runs, and how busy they keep the GPU.
func overTime(launch *replay.Launch, gpu *timing.GPU) (warps, use *plot.Chart) {
	samples, microseconds := coarsen(launch.Timeline.Samples), 1e6/launch.Metrics[metricname.Clock]
	// steps gives a count for each cycle, over a unit.
	steps := func(count func(*timing.Sample) uint64, unit float64) (points []plot.Point) {
		var start int64
		for _, s := range samples {
			y := figures.Ratio(float64(count(&s)), unit*float64(s.End-start))
			points = append(points, plot.Point{X: float64(start) * microseconds, Y: y},
				plot.Point{X: float64(s.End) * microseconds, Y: y})
			start = s.End
		}
		return points
	}
	chart := func(label string, highest float64) *plot.Chart {
		return &plot.Chart{
			Title: label, Width: halfWidth, Height: chartHeight - 40, X: plot.Axis{Label: "microseconds", Tight: true},
			Y: plot.Axis{Label: label, Include: []float64{0, highest}},
		}
	}
	warps, use = chart("warps on an SM", 0), chart("% of peak", 100)
	total, sms := report.TotalCost(launch), gpu.Number("sm.count")
	for _, s := range mainStates(&total) {
		points := steps(func(sample *timing.Sample) uint64 { return s.cycles(&sample.Cost) }, sms)
		warps.Series = append(warps.Series, plot.Series{Name: s.name, Color: s.color, Style: plot.Area, Points: points})
	}
	var l2Sectors uint64
	for _, s := range samples {
		l2Sectors += s.L2Sectors
	}
	// What a sector costs the L2 depends on its kind and its way, so its peak is that of this launch's mix.
	l2Peak := figures.Ratio(100*float64(l2Sectors), launch.Metrics["lts__throughput.avg.pct_of_peak_sustained_elapsed"]*
		launch.Metrics[metricname.Time]/1e3/microseconds)
	for _, unit := range []struct {
		name  string
		color int
		count func(*timing.Sample) uint64
		peak  float64
	}{
		{"issue", 2, func(s *timing.Sample) uint64 { return s.Issued }, sms * gpu.Number("sm.subcores")},
		{"tensor cores", 4, func(s *timing.Sample) uint64 { return s.TensorCycles }, sms * gpu.Number("sm.subcores")},
		{"L2", 1, func(s *timing.Sample) uint64 { return s.L2Sectors }, l2Peak},
		{"DRAM", 0, func(s *timing.Sample) uint64 { return s.DRAMBytes }, gpu.Number("dram.bandwidth") * 1e3 / gpu.Number("sm.clock")},
	} {
		if points := steps(unit.count, unit.peak/100); slices.ContainsFunc(points, func(p plot.Point) bool { return p.Y > 0 }) {
			use.Series = append(use.Series, plot.Series{Name: unit.name, Color: plot.Color(unit.color), Style: plot.Line, Points: points})
		}
	}
	return warps, use
}
