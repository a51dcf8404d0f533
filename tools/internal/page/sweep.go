package page

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/sweeptext"
)

// What a sweep's page shows at most: curves in a chart, metrics for a key, heat maps, cells on a side of one, and points.
const mostCurves, mostMetrics, mostMaps, mostCells, mostPoints = 12, 7, 6, 16, 500

// SweepMetrics are worth drawing where the user names none.
const SweepMetrics = "dram__bytes_read.sum,dram__throughput.avg.pct_of_peak_sustained_elapsed,lts__t_sector_hit_rate.pct"

type sweepView struct {
	Title, Summary string
	Notes          []string
	Keys           []keyView
	Maps           []heatMap
	Front          *plot.Chart
	Table          [][]string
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

// WriteSweep draws a sweep's summary, and some metrics of its rows.
func WriteSweep(out io.Writer, s *sweep.Summary, rows iter.Seq2[sweep.Row, error], metrics []timing.Metric, notes []string) error {
	metrics = metrics[:min(len(metrics), mostMetrics)]
	values, err := traceMetrics(s, rows, metrics)
	if err != nil {
		return err
	}
	v := sweepView{
		Summary: sweeptext.Headline(s) + ".", Notes: notes, Front: paretoFront(s),
		Table: sweeptext.Table(s, sweeptext.Fastest(s, mostPoints), mostCurves), Fastest: len(s.Points) > mostPoints,
	}
	if len(s.Effects) > 1 {
		v.Summary += " A curve or a cell averages the points that differ only in the keys that it does not show."
	}
	var keys []string
	for i, effect := range s.Effects {
		keys = append(keys, effect.Key)
		speedups := curves(s, effect, "speed-up", geometricMean, func(point, trace int) float64 {
			return s.Points[point].Speedups[trace]
		})
		if len(s.Traces) > 1 {
			all := curve(effect, "geometric mean", effect.Speedups, func(speedup float64) bool { return speedup > 0 })
			speedups.Series = append(speedups.Series, all)
		}
		key := keyView{effect.Key, []titledChart{{"Speed-up", "over the baseline", speedups}}}
		for m, metric := range metrics {
			chart := curves(s, effect, metric.Unit, mean, func(point, trace int) float64 { return values[point][trace][m] })
			key.Charts = append(key.Charts, titledChart{metric.Name, metric.Meaning, chart})
		}
		v.Keys = append(v.Keys, key)
		for _, across := range s.Effects[i+1:] {
			if len(v.Maps) < mostMaps && len(effect.Values) > 1 && len(across.Values) > 1 {
				v.Maps = append(v.Maps, newHeatMap(s, effect, across))
			}
		}
	}
	v.Title = "Sweep of " + strings.Join(keys, ", ")
	return write(out, "sweep", v)
}

// traceMetrics returns values by point, trace and metric. Launches' sums add up, and the rest are weighted by time.
func traceMetrics(s *sweep.Summary, rows iter.Seq2[sweep.Row, error], metrics []timing.Metric) ([][][]float64, error) {
	values := make([][][]float64, len(s.Points))
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		if row.Launch == 0 {
			values[row.Point] = append(values[row.Point], make([]float64, len(metrics)))
		}
		trace := len(values[row.Point]) - 1
		for m, metric := range metrics {
			weight := 1.0
			if !strings.HasSuffix(metric.Name, ".sum") && metric.Name != metricname.Cycles {
				weight = figures.Ratio(row.Metrics[metricname.Time], s.Points[row.Point].Nanoseconds[trace])
			}
			values[row.Point][trace][m] += weight * row.Metrics[metric.Name]
		}
	}
	return values, nil
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// geometricMean is NaN for no speed-ups.
func geometricMean(speedups []float64) float64 {
	logs := make([]float64, len(speedups))
	for i, speedup := range speedups {
		logs[i] = math.Log(speedup)
	}
	return math.Exp(mean(logs))
}

// positions returns where a key's values lie: at their numbers, or else one apart. Numbers that are spread more evenly
// in their logarithms are to be drawn so.
func positions(effect sweep.Effect) (xs []float64, log bool) {
	if xs = effect.Numbers; xs == nil {
		xs = make([]float64, len(effect.Values))
		for i := range xs {
			xs[i] = float64(i)
		}
		return xs, false
	}
	sorted := slices.Sorted(slices.Values(xs))
	low, high := sorted[0], sorted[len(sorted)-1]
	middle := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	return xs, low > 0 && math.Abs(middle-math.Sqrt(low*high)) < math.Abs(middle-(low+high)/2)
}

func curve(effect sweep.Effect, name string, ys []float64, known func(float64) bool) plot.Series {
	series := plot.Series{Name: name, Style: plot.Curve}
	xs, _ := positions(effect)
	for i, y := range ys {
		if known(y) {
			tip := fmt.Sprintf("%s at %s=%s: %s", name, effect.Key, effect.Values[i], figures.Short(y))
			series.Points = append(series.Points, plot.Point{X: xs[i], Y: y, Tip: tip})
		}
	}
	slices.SortStableFunc(series.Points, func(a, b plot.Point) int { return cmp.Compare(a.X, b.X) })
	return series
}

// curves draws a value against a key, for each trace.
func curves(s *sweep.Summary, effect sweep.Effect, label string, average func([]float64) float64, value func(point, trace int) float64) *plot.Chart {
	chart := &plot.Chart{
		Title: label + " against " + effect.Key, Width: halfWidth, Height: chartHeight - 40,
		X: plot.Axis{Label: effect.Key}, Y: plot.Axis{Label: label, Include: []float64{0}},
	}
	var xs []float64
	xs, chart.X.Log = positions(effect)
	for i, x := range xs {
		chart.X.Ticks = append(chart.X.Ticks, plot.Tick{Value: x, Text: effect.Values[i]})
	}
	for trace, name := range s.Traces[:min(len(s.Traces), mostCurves)] {
		byValue := map[string][]float64{}
		for i, point := range s.Points {
			if setting := point.Settings[effect.Key]; point.Problem == "" {
				byValue[setting] = append(byValue[setting], value(i, trace))
			}
		}
		ys := make([]float64, len(effect.Values))
		for i, setting := range effect.Values {
			if ys[i] = math.NaN(); byValue[setting] != nil {
				ys[i] = average(byValue[setting])
			}
		}
		series := curve(effect, name, ys, func(y float64) bool { return !math.IsNaN(y) })
		if series.Color = plot.Color(trace); len(s.Traces) == 1 {
			series.Name = ""
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}

func paretoFront(s *sweep.Summary) *plot.Chart {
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
