package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/sweeptext"
)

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

// strand is what one curve shows: a trace, at the points that have some value of a second key, if one is named.
type strand struct {
	name, key, value string
	trace            int
}

// strandsOf gives each trace a curve against a key. A lone trace gets one for each value of another key, if it has few.
func strandsOf(s *sweeptext.Results, key string) (strands []strand) {
	const mostValues = 6
	other := slices.IndexFunc(s.Effects, func(e sweep.Effect) bool {
		return e.Key != key && len(e.Values) > 1 && len(e.Values) <= mostValues
	})
	if len(s.Traces) == 1 && other >= 0 {
		for _, value := range s.Effects[other].Values {
			strands = append(strands, strand{s.Effects[other].Key + "=" + value, s.Effects[other].Key, value, 0})
		}
		return strands
	}
	for trace, name := range s.Traces[:min(len(s.Traces), mostCurves)] {
		strands = append(strands, strand{name: name, trace: trace})
	}
	return strands
}

// curves draws a value against a key.
func curves(s *sweeptext.Results, effect sweep.Effect, y plot.Axis, average func([]float64) float64, value func(point, trace int) float64) *plot.Chart {
	chart := &plot.Chart{
		Title: y.Label + " against " + effect.Key, Width: halfWidth, Height: chartHeight - 40,
		X: plot.Axis{Label: effect.Key}, Y: y,
	}
	var xs []float64
	xs, chart.X.Log = positions(effect)
	for i, x := range xs {
		chart.X.Ticks = append(chart.X.Ticks, plot.Tick{Value: x, Text: effect.Values[i]})
	}
	slices.SortStableFunc(chart.X.Ticks, func(a, b plot.Tick) int { return cmp.Compare(a.Value, b.Value) })
	strands := strandsOf(s, effect.Key)
	for number, strand := range strands {
		byValue := map[string][]float64{}
		for i, point := range s.Points {
			if setting := point.Settings[effect.Key]; point.Problem == "" && point.Settings[strand.key] == strand.value {
				byValue[setting] = append(byValue[setting], value(i, strand.trace))
			}
		}
		ys := make([]float64, len(effect.Values))
		for i, setting := range effect.Values {
			ys[i] = average(byValue[setting]) // NaN if no point ran
		}
		series := curve(effect, strand.name, ys, func(y float64) bool { return !math.IsNaN(y) })
		if series.Color = plot.Color(number); len(strands) == 1 {
			series.Name = ""
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}
