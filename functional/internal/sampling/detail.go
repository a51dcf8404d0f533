package sampling

import (
	"math"
	"slices"

	"github.com/warpsim/warpsim/functional/texture"
)

// maxDetail is beyond every level, with any bias.
const maxDetail = 64

// detail returns a lookup's level of detail.
func (u *Unit) detail(l *Lookup) int32 {
	if len(u.Levels) == 1 {
		return 0
	}
	detail := int32(0)
	if l.HasLevel {
		detail = fixedDetail(math.Float32frombits(l.Level)) + fixedDetail(u.LevelBias)
	} else if l.HasGradient {
		detail = u.detailOfGradients(l) + fixedDetail(u.LevelBias)
	}
	detail = max(min(detail, fixedDetail(u.MaxLevel)), fixedDetail(u.MinLevel))
	if detail = min(max(detail, 0), int32(len(u.Levels)-1)*one); u.SharpLevels {
		return detail&^(one-1) + min(max(detail%one*2-half, 0), one)
	}
	return detail
}

func fixedDetail(level float32) int32 {
	if math.IsNaN(float64(level)) {
		return 0
	}
	return int32(min(max(level, -maxDetail), maxDetail) * one)
}

// detailOfGradients takes the longest of the two steps and of their diagonals, which are scaled by about 1/√2.
func (u *Unit) detailOfGradients(l *Lookup) int32 {
	var steps [4][3]float64
	for i, gradient := range l.Gradients {
		if family[u.Shape] == family[texture.Cube] {
			gradient = cubeGradient(floats(l.Coordinates), gradient)
		}
		for axis, step := range gradient {
			if steps[i][axis] = float64(step); u.Normalized {
				steps[i][axis] = float64(steps[i][axis] * float64(u.Levels[0].Size[axis]))
			}
			steps[2][axis], steps[3][axis] = steps[0][axis]+steps[1][axis], steps[0][axis]-steps[1][axis]
		}
	}
	longest := max(length(steps[0]), length(steps[1]))
	if diagonal := max(length(steps[2]), length(steps[3])) * 11 / 16; diagonal > longest {
		longest = diagonal
	}
	if !(longest > 0) {
		return -maxDetail * one
	}
	fraction, exponent := math.Frexp(min(longest, 1<<maxDetail))
	return int32(exponent-1)*one + logarithm(int32(fraction*2*one)-one)
}

// length is the hardware's estimate of a vector's length.
func length(v [3]float64) float64 {
	x, y, z := math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])
	middle := max(min(x, y), min(max(x, y), z))
	longest := max(x, y, z)
	_, exponent := math.Frexp(longest)
	truncated := func(v float64) float64 { return math.Ldexp(math.Trunc(math.Ldexp(v, 10-exponent)), exponent-10) }
	return longest + truncated(middle*11/32) + truncated(min(x, y, z)/4)
}

// roundedDown are the entries of the hardware's table of logarithms that are not the nearest.
var roundedDown = []int32{0, 61, 86, 108, 109, 110, 111, 115, 116, 117, 141, 162, 170, 255}

// logarithm returns log2 of 1 plus a fraction, taken at the middle of that fraction's step.
func logarithm(fraction int32) int32 {
	nearest := int32(math.Round(math.Log2(1+(float64(fraction)+0.5)/one) * one))
	if slices.Contains(roundedDown, fraction) {
		return nearest - 1
	}
	return nearest
}
