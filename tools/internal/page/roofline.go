package page

import (
	"fmt"
	"maps"
	"slices"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tracefmt"
)

// launchGroup is launches that share a colour.
type launchGroup struct {
	name     string
	launches []*replay.Launch
}

// work is a launch's operations of one kind, and the GPU's peak of them in a second.
type work struct {
	kind, unit  string
	count, peak float64
}

// mainWork is the floating-point work that takes longest at its peak, or instructions for a launch that has none.
func mainWork(launch *replay.Launch, gpu *timing.GPU) work {
	m, lanes := launch.Metrics, gpu.Number("sm.count")*gpu.Number("sm.subcores")*tracefmt.Lanes
	most, longest := work{"issue", "inst", m["smsp__thread_inst_executed.sum"], lanes * m[metricname.Clock]}, 0.0
	for _, kind := range []string{"fp16", "fp32", "fp64", "tensor"} {
		name := "warpsim__flops_" + kind + ".sum"
		w := work{kind, "flop", m[name], m[name+".peak_sustained"] * m[metricname.Clock]}
		if time := figures.Ratio(w.count, w.peak); time > longest {
			most, longest = w, time
		}
	}
	return most
}

func roofline(gpu *timing.GPU, width float64, groups ...launchGroup) *plot.Chart {
	bandwidth := gpu.Number("dram.bandwidth") * 1e9
	chart := &plot.Chart{
		Title: "roofline", Width: width, Height: chartHeight,
		X: plot.Axis{Label: "operations for each byte of DRAM traffic", Log: true, Tight: true},
		Y: plot.Axis{Label: "operations a second", Log: true, Tight: true},
	}
	roofs := map[string]work{}
	var xs []float64
	var dots []plot.Series
	for i, group := range groups {
		series := plot.Series{Name: group.name, Color: plot.Color(i)}
		for _, launch := range group.launches {
			w := mainWork(launch, gpu)
			if w.count == 0 {
				continue
			}
			p := plot.Point{X: figures.Ratio(w.count, dramBytes(launch)), Y: w.count / runningSeconds(launch)}
			p.Tip = fmt.Sprintf("launch %d, %s: %s, %s", launch.Index, launch.Traced.Kernel.DisplayName(),
				figures.Quantity(p.Y, w.unit+"/s"), figures.Quantity(p.X, w.unit+"/B"))
			if len(groups) == 1 && len(group.launches) == 1 {
				p.Label = figures.Quantity(p.Y, w.unit+"/s")
			}
			if p.X == 0 { // it is as far right as can be
				p.X, p.Tip = 100*w.peak/bandwidth, fmt.Sprintf("launch %d has no DRAM traffic", launch.Index)
				if p.Label != "" {
					p.Label += ", no DRAM traffic"
				}
			}
			roofs[w.kind+" "+figures.Quantity(w.peak, w.unit+"/s")] = w
			series.Points, xs = append(series.Points, p), append(xs, p.X, w.peak/bandwidth)
			chart.Y.Include = append(chart.Y.Include, p.Y/2, 2.5*w.peak)
		}
		dots = append(dots, series)
	}
	if xs == nil {
		return chart
	}
	left, right := slices.Min(xs)/8, slices.Max(xs)*8
	highest := 0.0
	for _, label := range slices.Sorted(maps.Keys(roofs)) {
		peak := roofs[label].peak
		points := []plot.Point{{X: peak / bandwidth, Y: peak}, {X: right, Y: peak, Label: label}}
		chart.Series, highest = append(chart.Series, plot.Series{Style: plot.Line, Points: points}), max(highest, peak)
	}
	chart.Series = append(append(chart.Series, plot.Series{
		Name: "DRAM at " + figures.Quantity(bandwidth, "B/s"), Color: "#9498a0", Style: plot.Line,
		Points: []plot.Point{{X: left, Y: left * bandwidth}, {X: highest / bandwidth, Y: highest}},
	}), dots...)
	return chart
}
