package simd

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

// The .approx functions. Each is a fixed sequence of f32 operations to nearest, which the vector kernels repeat step
// for step. No step turns a normal source into a subnormal that matters, so the CPU's own flushing changes nothing.

const (
	sign32      = 1 << 31
	infinity32  = 0x7F800000
	halfRoot2   = 0x3F3504F3
	leastNormal = 0x1p-126
)

// coefficients is laid out for the vector kernels to read. The series are minimax fits, highest power first.
type coefficients struct {
	exp2 [7]float32 // 2^r for |r| <= 1/2
	log2 [9]float32 // log2(1+f) / f for 1+f within a factor of sqrt(2) of 1
	sine [5]float32 // sin(2 pi r) / r in powers of r^2, for |r| <= 1/4
	turn [2]float32 // 1 / (2 pi) as a sum
}

var series = coefficients{
	exp2: [...]float32{0.00015329957, 0.0013390981, 0.009618498, 0.055503596, 0.24022648, 0.6931472, 1},
	log2: [...]float32{
		0.1257952, -0.206779, 0.21549357, -0.23901632, 0.2879524, -0.36070052, 0.480909, -0.7213474, 1.442695,
	},
	sine: [...]float32{39.15098, -76.49735, 81.59867, -41.341618, 6.283185},
	turn: [...]float32{0.15915494, 6.4206382e-09},
}

func fma(a, b, c float32) float32 {
	return math.Float32frombits(fp.FMA32(math.Float32bits(a), math.Float32bits(b), math.Float32bits(c)))
}

func horner(terms []float32, x float32) float32 {
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = fma(sum, x, term)
	}
	return sum
}

func nearestWhole(x float32) float32 { return float32(math.RoundToEven(float64(x))) }
func abs(x float32) float32          { return math.Float32frombits(math.Float32bits(x) &^ sign32) }
func powerOfTwo(n int32) float32     { return math.Float32frombits(uint32(n+127) << 23) }

func exp2(x float32) float32 {
	if x != x {
		return x
	}
	x = max(min(x, 129), -152)
	whole := nearestWhole(x)
	// Scaling in two steps reaches the subnormals and infinity with one rounding.
	n := int32(whole)
	return float32(horner(series.exp2[:], x-whole)*powerOfTwo(n>>1)) * powerOfTwo(n-n>>1)
}

func log2(x float32) float32 {
	switch {
	case x == 0:
		return float32(math.Inf(-1))
	case x < 0:
		return float32(math.NaN())
	case x != x || x > math.MaxFloat32:
		return x
	}
	var scaled int32
	if x < leastNormal {
		x, scaled = x*(1<<23), 23
	}
	exponent := int32(math.Float32bits(x)-halfRoot2) >> 23
	f := math.Float32frombits(math.Float32bits(x)-uint32(exponent)<<23) - 1
	return fma(horner(series.log2[:], f), f, float32(exponent-scaled))
}

// turns reduces an angle to the range [-1/2, 1/2] of a turn.
func turns(x float32) float32 {
	high := float32(x * series.turn[0])
	low := fma(x, series.turn[1], fma(x, series.turn[0], -high))
	r := high - nearestWhole(high) + low
	return r - nearestWhole(r)
}

func quarterSine(r float32) float32 { return max(min(r*horner(series.sine[:], r*r), 1), -1) }

func sin(x float32) float32 {
	if abs(x) < 0x1p-12 {
		return x
	}
	r := turns(x)
	return quarterSine(max(min(r, 0.5-r), -0.5-r))
}

func cos(x float32) float32   { return quarterSine(0.25 - abs(turns(x))) }
func rsqrt(x float32) float32 { return 1 / sqrt32(x) }
