package fp

import "math"

// NaN32 is the only NaN that f32 arithmetic produces.
const NaN32 = 0x7FFFFFFF

// Bits32 returns the encoding of an f32 result.
func Bits32(v float32) uint32 {
	if v != v {
		return NaN32
	}
	return math.Float32bits(v)
}

// FMA32 is F32.FMA to nearest, several times faster. The product is exact in float64, so fusing changes nothing, and
// rounding the sum twice differs from rounding it once only at a tie or outside the normal range.
func FMA32(a, b, c uint32) uint32 {
	product := float64(math.Float32frombits(a)) * float64(math.Float32frombits(b))
	addend := float64(math.Float32frombits(c))
	sum := product + addend
	pattern := math.Float64bits(sum)
	const dropped, leastNormalField = 52 - 23, 1023 - 126
	if pattern&(1<<dropped-1) == 1<<(dropped-1) || pattern>>52&0x7FF < leastNormalField {
		// Taking the greater term from the sum is exact, so this holds only if the sum was.
		if sum-product != addend || sum-addend != product {
			return uint32(F32.FMA(Nearest, uint64(a), uint64(b), uint64(c)))
		}
	}
	return Bits32(float32(sum))
}

// Add32 is F32.Add to nearest, several times faster. A sum that is subnormal is exact, so flushing can come last.
func Add32(a, b uint32, flush bool) uint32 {
	flushed := func(x uint32) uint32 {
		if flush && x&0x7F800000 == 0 {
			return x & (1 << 31)
		}
		return x
	}
	return flushed(Bits32(math.Float32frombits(flushed(a)) + math.Float32frombits(flushed(b))))
}
