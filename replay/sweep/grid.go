package sweep

import (
	"fmt"
	"math/rand/v2"
)

// maxPoints is the most points that a study may have.
const maxPoints = 100_000

// gridSize is a float, as the grid of a sample may be larger than any integer.
func gridSize(axes []Axis) float64 {
	size := 1.0
	for _, axis := range axes {
		size *= float64(len(axis.Values))
	}
	return size
}

func checkSize(axes []Axis, sample int) error {
	if sample < 0 || sample > maxPoints {
		return fmt.Errorf("the sample is %d points: it must be from 1 to %d", sample, maxPoints)
	}
	if size := gridSize(axes); sample == 0 && size > maxPoints {
		return fmt.Errorf("the grid has %.0f points, and the limit is %d: take fewer values, or a sample", size, maxPoints)
	}
	return nil
}

// grid returns every combination of values, the last axis changing fastest.
func grid(axes []Axis) [][]string {
	points := make([][]string, int(gridSize(axes)))
	for index := range points {
		points[index] = make([]string, len(axes))
		for i, rest := len(axes)-1, index; i >= 0; i-- {
			values := axes[i].Values
			points[index][i], rest = values[rest%len(values)], rest/len(values)
		}
	}
	return points
}

// draw returns distinct points of the grid. A larger sample with the same seed starts with the smaller one.
func draw(axes []Axis, count int, seed uint64) (points [][]string) {
	random, seen := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
	for len(points) < count {
		point := make([]string, len(axes))
		for i, axis := range axes {
			point[i] = axis.Values[random.IntN(len(axis.Values))]
		}
		if name := fmt.Sprintf("%q", point); !seen[name] {
			points, seen[name] = append(points, point), true
		}
	}
	return points
}
