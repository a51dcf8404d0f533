package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const timeMetric = "gpu__time_duration.sum"

// Summary compares the points of a study. A speed-up is the baseline's time over the point's, for a whole trace.
type Summary struct {
	Traces   []string `json:"traces"`
	Baseline Score    `json:"baseline"`
	// Points has an entry for each of Plan.Points.
	Points []Score `json:"points"`
	// Effects has an entry for each of Plan.Axes.
	Effects []Effect `json:"effects"`
	// Cost is the study's formula. Front lists the points that no other beats in cost and speed, the cheapest first.
	Cost  string `json:"cost,omitempty"`
	Front []int  `json:"pareto_front,omitempty"`
}

// Score is how one point did.
type Score struct {
	Label    string            `json:"label"`
	Settings map[string]string `json:"settings"`
	// Nanoseconds and Speedups have an entry for each trace, which is 0 if that cannot run.
	Nanoseconds []float64 `json:"nanoseconds"`
	Speedups    []float64 `json:"speedups"`
	// Speedup is the geometric mean of Speedups. It is 0 if a trace cannot run, and Problem then says why.
	Speedup float64 `json:"speedup"`
	Cost    float64 `json:"cost"`
	Problem string  `json:"error,omitempty"`
}

// Summarize compares the results in the store, which must all be there.
func (p *Plan) Summarize() (*Summary, error) {
	s := &Summary{Traces: p.study.Traces, Cost: p.study.Cost}
	tasks := p.tasks(Shard{})
	for ofPoint := range slices.Chunk(tasks, len(p.traces)) {
		score, err := p.score(ofPoint)
		if err != nil {
			return nil, err
		}
		if s.Points = append(s.Points, score); ofPoint[0].point == p.Baseline {
			s.Baseline = score
		}
	}
	s.Points = s.Points[:len(p.Points)]
	if ran := slices.IndexFunc(s.Points, func(score Score) bool { return score.Problem == "" }); ran < 0 {
		return nil, fmt.Errorf("no point can run every trace; at %s, %s", s.Points[0].Label, s.Points[0].Problem)
	} else if s.Baseline.Problem != "" && p.study.Baseline == "" {
		s.Baseline = s.Points[ran]
	} else if s.Baseline.Problem != "" {
		return nil, fmt.Errorf("baseline: %s", s.Baseline.Problem)
	}
	s.Baseline.compare(&s.Baseline)
	for i := range s.Points {
		s.Points[i].compare(&s.Baseline)
	}
	s.Effects = effects(p.Axes, s.Points)
	if p.cost != nil {
		s.Front = front(s.Points)
	}
	return s, nil
}

func (p *Plan) score(tasks []task) (Score, error) {
	point := tasks[0].point
	score := Score{Label: point.Label, Settings: map[string]string{}, Nanoseconds: make([]float64, len(tasks))}
	for _, change := range point.changes {
		score.Settings[change.Key] = change.Values[0]
	}
	sums := map[string]float64{}
	for i, t := range tasks {
		r, err := p.finished(t)
		if err != nil {
			return score, err
		}
		score.Problem = cmp.Or(score.Problem, r.Problem)
		for _, metrics := range r.Launches {
			score.Nanoseconds[i] += metrics[timeMetric]
			for name, value := range metrics {
				sums[name] += value
			}
		}
	}
	if p.cost == nil || score.Problem != "" {
		return score, nil
	}
	gpu, err := p.configure(point.changes)
	if err == nil {
		score.Cost, err = p.cost.evaluate(gpu, sums)
	}
	if math.IsNaN(score.Cost) || math.IsInf(score.Cost, 0) {
		err = fmt.Errorf("cost: %s has no finite value at %s", p.study.Cost, point.Label)
	}
	return score, err
}

func (s *Score) compare(baseline *Score) {
	s.Speedups = make([]float64, len(s.Nanoseconds))
	for i, time := range s.Nanoseconds {
		if time > 0 {
			s.Speedups[i] = baseline.Nanoseconds[i] / time
		}
	}
	s.Speedup = geometricMean(s.Speedups)
}

// geometricMean is how speed-ups are averaged. It is 0 if there are none, or if one is 0.
func geometricMean(speedups []float64) float64 {
	if len(speedups) == 1 {
		return speedups[0]
	} else if len(speedups) == 0 {
		return 0
	}
	var logs float64
	for _, speedup := range speedups {
		logs += math.Log(speedup)
	}
	return math.Exp(logs / float64(len(speedups)))
}

func front(points []Score) (indexes []int) {
	order := make([]int, len(points))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(points[a].Cost, points[b].Cost), cmp.Compare(points[b].Speedup, points[a].Speedup))
	})
	best := 0.0
	for _, i := range order {
		if points[i].Speedup > best {
			indexes, best = append(indexes, i), points[i].Speedup
		}
	}
	return indexes
}
