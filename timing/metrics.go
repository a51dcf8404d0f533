package timing

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/tracefmt"
)

// Metric describes a counter. Names are Nsight Compute's, except those that start with "ptx__" or "warpsim__".
type Metric struct {
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Meaning string `json:"meaning"`
}

// Metrics returns every counter that a Result holds.
func Metrics() []Metric {
	var all []Metric
	for _, m := range catalogue() {
		all = append(all, m.Metric)
	}
	return all
}

// stallMetric returns the name of the metric that holds a reason's stalled warp cycles for each instruction issued.
func stallMetric(reason Stall) string {
	return "smsp__average_warps_issue_stalled_" + reason.String() + "_per_issue_active.ratio"
}

// tally is what metrics are worked out from.
type tally struct {
	gpu    *config.GPU
	launch *tracefmt.Launch
	occupancy
	cycles   int64
	overhead int
	// fastestClock is that of a GPC which the launch leaves idle, if there is one.
	fastestClock float64
	events       count.Events
	total        Cost
}

func (t *tally) metrics(all []metric) map[string]float64 {
	values := make(map[string]float64, len(all))
	for _, m := range all {
		values[m.Name] = m.value(t)
	}
	return values
}

type formula func(*tally) float64

type metric struct {
	Metric
	value formula
}

func define(name, unit, meaning string, value formula) metric {
	return metric{Metric{name, unit, meaning}, value}
}

func sum(events ...count.Event) formula {
	return func(t *tally) float64 {
		var total uint64
		for _, event := range events {
			total += t.events[event]
		}
		return float64(total)
	}
}

func whole(value func(*tally) int) formula {
	return func(t *tally) float64 { return float64(value(t)) }
}

// ratio is zero where there is nothing to divide by.
func ratio(part, all formula) formula {
	return func(t *tally) float64 {
		if divisor := all(t); divisor != 0 {
			return part(t) / divisor
		}
		return 0
	}
}

func product(a, b formula) formula { return func(t *tally) float64 { return a(t) * b(t) } }

func percent(part, all formula) formula {
	return product(ratio(part, all), func(*tally) float64 { return 100 })
}

func elapsed(t *tally) float64  { return float64(t.cycles) }
func executed(t *tally) float64 { return float64(t.total.Issued) }
func smCount(t *tally) float64  { return float64(t.gpu.SM.Count) }
func subCores(t *tally) float64 { return float64(t.gpu.SM.SubCores) }
func maxWarps(t *tally) float64 { return float64(t.gpu.SM.MaxWarps) }

func catalogue() []metric {
	return slices.Concat(timeMetrics(), launchMetrics(), issueMetrics(), tensorMetrics(), flopMetrics(), l1Metrics(), l2Metrics())
}
