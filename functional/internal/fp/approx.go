package fp

import "math"

// step rounds the product before adding, so that all CPUs agree. The math package promises no such agreement.
func step(sum, x, coefficient float64) float64 { return float64(sum*x) + coefficient }

// roundToEven is exact for |x| < 2^51.
func roundToEven(x float64) float64 {
	const shifter = 3 << 51
	return float64(x+shifter) - shifter
}

// Exp2 returns 2^x to about 27 bits, for results within the range of f32.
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
