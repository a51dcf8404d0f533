package validate

import (
	"io"
	"path"
	"slices"

	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
)

// WritePlot writes an SVG of predicted against measured cycles, with a colour for each suite.
func (r *Report) WritePlot(out io.Writer) error {
	const band, named = 1.2, 3
	scores := r.ran()
	slices.SortStableFunc(scores, byError)
	var suites []string
	points, span := map[string][]plot.Point{}, []float64{}
	for rank, score := range scores {
		c := score.Metrics[metricname.Cycles]
		point := plot.Point{X: c.Measured, Y: c.Predicted, Tip: score.Name + " " + c.signed()}
		if rank < named && c.Error > band-1 {
			point.Label, point.LabelLeft = path.Base(score.Name), c.Predicted > c.Measured // away from the diagonal
		}
		suites, points[score.suite] = append(suites, score.suite), append(points[score.suite], point)
		span = append(span, c.Measured/band/band, c.Predicted/band/band, c.Measured*band*band, c.Predicted*band*band)
	}
	chart := plot.Chart{
		Title: r.Headline(), Heading: true, Width: 620, Height: 600,
		X: plot.Axis{Label: "measured cycles; dashes are 20% either way", Log: true, Tight: true, Include: span},
		Y: plot.Axis{Label: "predicted cycles", Log: true, Tight: true, Include: span},
	}
	for _, factor := range []float64{2 - band, 1, band} {
		if len(span) == 0 {
			break
		}
		low, high := slices.Min(span)/min(factor, 1), slices.Max(span)/max(factor, 1)
		guide := plot.Series{Style: plot.Dashed, Points: []plot.Point{{X: low, Y: low * factor}, {X: high, Y: high * factor}}}
		if factor == 1 {
			guide.Style, guide.Color = plot.Line, "#bbb"
		}
		chart.Series = append(chart.Series, guide)
	}
	slices.Sort(suites)
	for i, suite := range slices.Compact(suites) {
		chart.Series = append(chart.Series, plot.Series{Name: suite, Color: plot.Color(i), Points: points[suite]})
	}
	_, err := io.WriteString(out, chart.File())
	return err
}
