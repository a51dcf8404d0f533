package page

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/sweeptext"
)

// What a sweep's page shows at most: curves in a chart, metrics for a key, heat maps, cells on a side of one, and points.
const mostCurves, mostMetrics, mostMaps, mostCells, mostPoints = 12, 7, 6, 16, 500

// SweepMetrics are worth drawing where the user names none.
const SweepMetrics = "dram__bytes_read.sum,dram__throughput.avg.pct_of_peak_sustained_elapsed,lts__t_sector_hit_rate.pct"

type sweepView struct {
	Title, Summary  string
	Notes, Problems []string
	Keys            []keyView
	Maps            []heatMap
	Front           *plot.Chart
	Table           [][]string
	// Fastest is set if the table has only the fastest points.
	Fastest bool
}

type keyView struct {
	Key    string
	Charts []titledChart
}

type titledChart struct {
	Title, Note string
	Chart       *plot.Chart
}

// WriteSweep draws a sweep's results.
func WriteSweep(out io.Writer, s *sweeptext.Results, notes []string) error {
	v := sweepView{
		Summary: sweeptext.Headline(s) + ".", Notes: notes, Front: paretoFront(s),
		Table: sweeptext.Table(s, sweeptext.Fastest(s, mostPoints), mostCurves), Fastest: len(s.Points) > mostPoints,
	}
	problems := sweeptext.Problems(s)
	v.Problems = problems[:min(len(problems), mostPoints)]
	if len(s.Effects) > 1 {
		v.Summary += " Curves and cells average over the keys that they do not show."
	}
	var keys []string
	for i, effect := range s.Effects {
		keys, v.Keys = append(keys, effect.Key), append(v.Keys, viewKey(s, effect))
		for _, across := range s.Effects[i+1:] {
			if len(v.Maps) < mostMaps && len(effect.Values) > 1 && len(across.Values) > 1 {
				v.Maps = append(v.Maps, newHeatMap(s.Summary, effect, across))
			}
		}
	}
	v.Title = "Sweep of " + strings.Join(keys, ", ")
	return write(out, "sweep", v)
}

func viewKey(s *sweeptext.Results, effect sweep.Effect) keyView {
	aroundOne := plot.Axis{Label: "speed-up", Include: []float64{0.95, 1.05}} // so that noise stays flat
	speedups := curves(s, effect, aroundOne, geometricMean, func(point, trace int) float64 {
		return s.Points[point].Speedups[trace]
	})
	if len(s.Traces) > 1 {
		all := curve(effect, "geometric mean", effect.Speedups, func(speedup float64) bool { return speedup > 0 })
		speedups.Series = append(speedups.Series, all)
	}
	v := keyView{effect.Key, []titledChart{{"Speed-up", "over " + sweeptext.BaselineName(s), speedups}}}
	for _, totals := range s.Metrics[:min(len(s.Metrics), mostMetrics)] {
		fromZero := plot.Axis{Label: totals.Unit, Include: []float64{0}}
		chart := curves(s, effect, fromZero, mean, func(point, trace int) float64 { return totals.Values[point][trace] })
		v.Charts = append(v.Charts, titledChart{totals.Name, totals.Meaning, chart})
	}
	return v
}

func paretoFront(s *sweeptext.Results) *plot.Chart {
	if s.Front == nil {
		return nil
	}
	place := func(score sweep.Score) plot.Point {
		return plot.Point{X: score.Cost, Y: score.Speedup, Tip: fmt.Sprintf("%s: %.3fx", score.Label, score.Speedup)}
	}
	others := plot.Series{Name: "other points", Color: "#9498a0"}
	front := plot.Series{Name: "no other is both faster and cheaper", Color: plot.Color(0), Style: plot.Curve}
	for _, i := range sweeptext.Fastest(s, 4*mostPoints) {
		if s.Points[i].Problem == "" && !slices.Contains(s.Front, i) {
			others.Points = append(others.Points, place(s.Points[i]))
		}
	}
	for _, i := range s.Front {
		front.Points = append(front.Points, place(s.Points[i]))
	}
	return &plot.Chart{
		Title: "speed-up against cost", Width: halfWidth, Height: chartHeight - 40, Series: []plot.Series{others, front},
		X: plot.Axis{Label: s.Cost}, Y: plot.Axis{Label: "speed-up"},
	}
}
