package sweep

import (
	"math"
	"slices"
)

// Effect is what one key does. In a whole grid, Speedups has the geometric mean over the points with each of Values.
// For a sample, or a grid where some points cannot run, it has an estimate of that. It is 0 if none of them ran.
type Effect struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
	// Numbers has the values in the key's unit, if they are numbers.
	Numbers  []float64 `json:"numbers,omitempty"`
	Speedups []float64 `json:"speedups"`
}

// effects fits each speed-up as a product of one factor for each key. Plain means over a sample would credit a value
// with the values of other keys that it happened to be drawn with.
func effects(axes []Axis, points []Score) (all []Effect) {
	points = slices.DeleteFunc(slices.Clone(points), func(point Score) bool { return point.Problem != "" })
	var residuals []float64
	for _, point := range points {
		residuals = append(residuals, math.Log(point.Speedup))
	}
	terms := make([]term, len(axes))
	for i, axis := range axes {
		terms[i] = newTerm(axis, points)
	}
	const mostRounds, settled = 1000, 1e-9
	for round, moved := 0, 1.0; round < mostRounds && moved > settled; round++ {
		moved = 0
		for _, t := range terms {
			moved = max(moved, t.absorb(residuals))
		}
	}
	overall := 0.0
	for _, t := range terms {
		overall += t.mean()
	}
	for i, axis := range axes {
		e := Effect{Key: axis.Key, Values: axis.Values, Numbers: axis.numbers(), Speedups: make([]float64, len(axis.Values))}
		others := overall - terms[i].mean()
		for value, log := range terms[i].logs {
			if terms[i].points[value] != nil {
				e.Speedups[value] = math.Exp(others + log)
			}
		}
		all = append(all, e)
	}
	return all
}

// term has, for each value of a key, the points with that value and the logarithm of its factor.
type term struct {
	points [][]int
	logs   []float64
}

func newTerm(axis Axis, points []Score) term {
	byValue := map[string][]int{}
	for i, point := range points {
		byValue[point.Settings[axis.Key]] = append(byValue[point.Settings[axis.Key]], i)
	}
	t := term{logs: make([]float64, len(axis.Values))}
	for _, value := range axis.Values {
		t.points = append(t.points, byValue[value])
	}
	return t
}

// absorb moves each value's mean residual into its factor, and returns the largest that it moved.
func (t term) absorb(residuals []float64) (largest float64) {
	for value, points := range t.points {
		mean := 0.0
		for _, point := range points {
			mean += residuals[point] / float64(len(points))
		}
		for _, point := range points {
			residuals[point] -= mean
		}
		t.logs[value], largest = t.logs[value]+mean, max(largest, math.Abs(mean))
	}
	return largest
}

// mean is over the values that ran.
func (t term) mean() float64 {
	var sum, count float64
	for value, points := range t.points {
		if points != nil {
			sum, count = sum+t.logs[value], count+1
		}
	}
	return sum / count
}
