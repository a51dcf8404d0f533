package sweeptext

import (
	"strings"

	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
)

// Results is a sweep's summary, and some metrics of its points.
type Results struct {
	*sweep.Summary
	Metrics []Totals `json:"metrics,omitempty"`
}

// Totals is a metric over each trace's launches. Sums and cycles add up, and the rest are weighted by time.
type Totals struct {
	timing.Metric
	// Values are by point and trace, and 0 where that cannot run.
	Values [][]float64 `json:"values"`
}

// Collect reads the results of a plan that has run.
func Collect(plan *sweep.Plan, metrics []timing.Metric) (*Results, error) {
	summary, err := plan.Summarize()
	if err != nil || len(metrics) == 0 {
		return &Results{Summary: summary}, err
	}
	r := &Results{Summary: summary}
	for _, metric := range metrics {
		r.Metrics = append(r.Metrics, Totals{metric, make([][]float64, len(r.Points))})
	}
	for row, err := range plan.Rows(sweep.Shard{}) {
		if err != nil {
			return nil, err
		}
		for _, totals := range r.Metrics {
			if row.Launch == 0 {
				totals.Values[row.Point] = append(totals.Values[row.Point], 0)
			}
			trace := len(totals.Values[row.Point]) - 1
			weight := totals.weight(row.Metrics[metricname.Time], r.Points[row.Point].Nanoseconds[trace])
			totals.Values[row.Point][trace] += weight * row.Metrics[totals.Name]
		}
	}
	return r, nil
}

// weight is what a part that takes some of the time counts for.
func (t Totals) weight(time, whole float64) float64 {
	if strings.HasSuffix(t.Name, ".sum") || t.Name == metricname.Cycles {
		return 1
	}
	return figures.Ratio(time, whole)
}

// overTraces combines a point's traces as their launches are combined.
func (t Totals) overTraces(point int, nanoseconds []float64) (total float64) {
	whole := 0.0
	for _, time := range nanoseconds {
		whole += time
	}
	for trace, value := range t.Values[point] {
		total += t.weight(nanoseconds[trace], whole) * value
	}
	return total
}
