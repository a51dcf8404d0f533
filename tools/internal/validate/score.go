package validate

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/metricname"
)

// Below these, the profiler's own work and rounding would decide an error.
const (
	leastCount = 10_000
	leastRatio = 1
)

// Report holds the errors of some cases. They are fractions, so 0.05 is 5%.
type Report struct {
	GPU   string  `json:"gpu"`
	Cases []Score `json:"cases"`
	// Cycles sums up all cases, with those that failed at 100%. Counters sums up each metric where it was judged.
	Cycles   Spread   `json:"cycles"`
	Failed   int      `json:"failed"`
	Counters []Spread `json:"counters"`
}

// Score is how well one case, or one of its launches, is predicted.
type Score struct {
	Name string `json:"name"`
	// Problem says why the case did not run, if it did not.
	Problem string                `json:"failure,omitempty"`
	Metrics map[string]Comparison `json:"metrics,omitempty"`

	suite string
}

// Comparison is a metric summed over launches. Error is the sum of their absolute errors over the measured sum, so
// that errors cannot cancel.
type Comparison struct {
	Predicted float64 `json:"predicted"`
	Measured  float64 `json:"measured"`
	Error     float64 `json:"error"`
}

// Spread sums up the errors in one metric.
type Spread struct {
	Metric    string  `json:"metric"`
	Cases     int     `json:"cases"`
	Mean      float64 `json:"mean"`
	Median    float64 `json:"median"`
	Worst     float64 `json:"worst"`
	WorstCase string  `json:"worst_case"`
}

// Failure returns the score of a case that could not be simulated.
func (c *Case) Failure(err error) []Score { return []Score{{Name: c.Name, Problem: err.Error()}} }

// Compare scores a case as a whole or by launch, in its cycles and in those of some metrics that were measured.
func (c *Case) Compare(simulated []replay.Launch, metrics []timing.Metric, perLaunch bool) (scores []Score) {
	if len(simulated) != len(c.Measured) {
		return c.Failure(fmt.Errorf("it has %d launches, and %d were measured", len(simulated), len(c.Measured)))
	}
	score := func(name string, from, to int) Score {
		s := Score{Name: name, Metrics: map[string]Comparison{}, suite: path.Dir(c.Name)}
		for _, metric := range append([]timing.Metric{{Name: metricname.Cycles}}, metrics...) {
			if comparison, judged := compare(metric, simulated[from:to], c.Measured[from:to]); judged {
				s.Metrics[metric.Name] = comparison
			}
		}
		return s
	}
	if !perLaunch {
		return []Score{score(c.Name, 0, len(simulated))}
	}
	for i, launch := range simulated {
		scores = append(scores, score(fmt.Sprintf("%s[%d] %s", c.Name, i, launch.Traced.Kernel.DisplayName()), i, i+1))
	}
	return scores
}

func compare(metric timing.Metric, simulated []replay.Launch, measured []Launch) (c Comparison, judged bool) {
	for i, launch := range measured {
		theirs, known := launch.Metrics[metric.Name]
		if !known {
			return c, false
		}
		ours := simulated[i].Metrics[metric.Name]
		c.Predicted, c.Measured, c.Error = c.Predicted+ours, c.Measured+theirs, c.Error+math.Abs(ours-theirs)
	}
	c.Error /= c.Measured
	if strings.HasSuffix(metric.Name, ".sum") && metric.Unit != "ns" {
		return c, c.Measured > leastCount
	}
	return c, metric.Name == metricname.Cycles || c.Measured >= leastRatio*float64(len(measured))
}

// Summarize sums up one score or more.
func Summarize(gpu string, scores []Score, metrics []timing.Metric) *Report {
	r := &Report{GPU: gpu, Cases: scores, Cycles: spread(metricname.Cycles, scores), Counters: []Spread{}}
	for _, score := range scores {
		if score.Problem != "" {
			r.Failed++
		}
	}
	for _, metric := range metrics {
		if s := spread(metric.Name, scores); s.Cases > 0 && metric.Name != metricname.Cycles {
			r.Counters = append(r.Counters, s)
		}
	}
	return r
}

func spread(metric string, scores []Score) Spread {
	s := Spread{Metric: metric}
	var all []float64
	for _, score := range scores {
		comparison, judged := score.Metrics[metric]
		if metric == metricname.Cycles && score.Problem != "" {
			comparison.Error, judged = 1, true
		}
		if !judged {
			continue
		}
		if comparison.Error > s.Worst || all == nil {
			s.Worst, s.WorstCase = comparison.Error, score.Name
		}
		all, s.Mean = append(all, comparison.Error), s.Mean+comparison.Error
	}
	if s.Cases = len(all); s.Cases > 0 {
		slices.Sort(all)
		s.Mean, s.Median = s.Mean/float64(s.Cases), (all[s.Cases/2]+all[(s.Cases-1)/2])/2
	}
	return s
}

func byError(a, b Score) int {
	return cmp.Compare(b.Metrics[metricname.Cycles].Error, a.Metrics[metricname.Cycles].Error)
}
