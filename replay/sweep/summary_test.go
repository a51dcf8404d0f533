package sweep

import (
	"math"
	"slices"
	"testing"
)

func TestEffectsAndFront(t *testing.T) {
	baseline := &Score{Nanoseconds: []float64{8, 8}}
	point := func(value string, cost float64, nanoseconds ...float64) Score {
		score := Score{Settings: map[string]string{"k": value}, Cost: cost, Nanoseconds: nanoseconds}
		if score.compare(baseline); score.Speedup == 0 {
			score.Problem = "cannot run"
		}
		return score
	}
	points := []Score{
		point("a", 5, 1, 4), point("a", 1, 8, 8), point("b", 6, 4, 4), point("b", 0, 1, 0), point("c", 1, 16, 16),
	}
	got := effects([]Axis{{"k", []string{"a", "b", "c", "d"}}}, points)[0].Speedups
	if !slices.EqualFunc(got, []float64{2, 2, 0.5, 0}, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("the effect is %v", got)
	}
	if got := front(points); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("the front is %v", got)
	}
}

func TestEffectsOfASampleAreTheGrids(t *testing.T) {
	axes := []Axis{{"idle", []string{"1", "2"}}, {"a", []string{"1", "2", "4"}}, {"b", []string{"1", "4"}}}
	scores := func(points [][]string) (all []Score) {
		for _, values := range points {
			a, _ := numberOf(values[1])
			b, _ := numberOf(values[2])
			all = append(all, Score{Settings: map[string]string{"idle": values[0], "a": values[1], "b": values[2]}, Speedup: a * b})
		}
		return all
	}
	lopsided := [][]string{{"1", "1", "1"}, {"1", "2", "1"}, {"1", "4", "1"}, {"1", "1", "4"}, {"2", "4", "4"}}
	for _, points := range [][][]string{grid(axes), lopsided} {
		got := effects(axes, scores(points))
		for i, want := range [][]float64{{4, 4}, {2, 4, 8}, {2, 8}} {
			if !slices.EqualFunc(got[i].Speedups, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
				t.Errorf("over %d points, the effect of %s is %v, want %v", len(points), got[i].Key, got[i].Speedups, want)
			}
		}
	}
}
