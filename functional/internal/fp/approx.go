package fp

import "math"

// The .approx functions. They are evaluated in float64 to about 2^-27, well inside the manual's bounds, and every
// product is rounded before it is added, so that all CPUs agree. The math package promises no such agreement.

func step(sum, x, coefficient float64) float64 { return float64(sum*x) + coefficient }

// roundToEven is exact for |x| < 2^51.
func roundToEven(x float64) float64 {
	const shifter = 3 << 51
	return float64(x+shifter) - shifter
}

// Exp2 returns 2^x, for results within the range of f32.
func Exp2(x float64) float64 {
	if !(x > -200 && x < 200) {
		return max(x, 0) * math.MaxFloat64
	}
	whole := roundToEven(x)
	r := float64((x - whole) * math.Ln2)
	sum := step(step(step(1./5040, r, 1./720), r, 1./120), r, 1./24)
	sum = step(step(step(step(sum, r, 1./6), r, 1./2), r, 1), r, 1)
	return sum * math.Float64frombits(uint64(int64(whole)+1023)<<52)
}

// Log2 returns the binary logarithm of an x that came from f32.
func Log2(x float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return math.Log(x)
	}
	const halfRoot2 = 0x3FE6A09E667F3BCD
	exponent := int64(math.Float64bits(x)-halfRoot2) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
	s := (m - 1) / (m + 1)
	z := s * s
	series := step(step(step(step(1./9, z, 1./7), z, 1./5), z, 1./3), z, 1)
	return step(series, s*(2/math.Ln2), float64(exponent))
}

// Sin returns the sine of x.
func Sin(x float64) float64 { return sineOfTurns(float64(x * (0.5 / math.Pi))) }

// Cos returns the cosine of x.
func Cos(x float64) float64 { return sineOfTurns(step(x, 0.5/math.Pi, 0.25)) }

func sineOfTurns(turns float64) float64 {
	if !(math.Abs(turns) < 1<<50) {
		return turns * 0
	}
	if turns -= roundToEven(turns); math.Abs(turns) > 0.25 {
		turns = math.Copysign(0.5, turns) - turns
	}
	r := turns * (2 * math.Pi)
	z := r * r
	sum := step(step(step(1./6227020800, z, -1./39916800), z, 1./362880), z, -1./5040)
	return r * step(step(step(sum, z, 1./120), z, -1./6), z, 1)
}
