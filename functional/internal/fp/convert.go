package fp

import (
	"math"
	"math/bits"
)

// Convert returns a, which is in the format from, in f. Flush applies to the result only.
func (f Format) Convert(m Mode, from Format, a uint64) uint64 {
	switch {
	case from.IsNaN(a) && f != F64 && from != F64:
		return f.NaN()
	case from.IsNaN(a):
		payload := a << (64 - from.fractionBits) >> (64 - f.fractionBits)
		return f.signed(from.negative(a), f.Infinity()|payload|1<<(f.fractionBits-1))
	case from.IsInfinite(a) && f.finiteOnly:
		return f.signed(from.negative(a), f.Infinity()-1)
	case from.IsInfinite(a):
		return f.signed(from.negative(a), f.Infinity())
	}
	significand, exponent := from.unpack(a)
	return f.round(m, from.negative(a), significand, exponent)
}

// Finite replaces an infinity with the largest finite number of its sign.
func (f Format) Finite(a uint64) uint64 {
	if f.IsInfinite(a) {
		return a - 1
	}
	return a
}

// FromInteger rounds an integer, which is sign-extended if signed.
func (f Format) FromInteger(m Mode, a uint64, signed bool) uint64 {
	if signed && int64(a) < 0 {
		return f.round(m, true, -a, 0)
	}
	return f.round(m, false, a, 0)
}

// RoundToIntegral returns the whole number next to a in the mode's direction.
func (f Format) RoundToIntegral(m Mode, a uint64) uint64 {
	if f.IsNaN(a) {
		return f.NaN(a)
	}
	significand, exponent := f.unpack(f.Source(m, a))
	if exponent >= 0 {
		return a
	}
	return f.round(m, f.negative(a), roundOff(m, f.negative(a), significand, -exponent), 0)
}

// ToInteger rounds a and clamps it to an integer of the given width, which it returns sign-extended.
func (f Format) ToInteger(m Mode, a uint64, width int, signed bool) uint64 {
	limit := uint64(math.MaxUint64) >> (64 - width)
	if f.IsNaN(a) {
		switch {
		case f != F64 && width != 64:
			return 0
		case signed:
			return ^(limit >> 1)
		}
		return limit>>1 + 1
	}
	magnitude, exponent := f.unpack(f.Source(m, a))
	switch {
	case exponent < 0:
		magnitude = roundOff(m, f.negative(a), magnitude, -exponent)
	case f.IsInfinite(a) || exponent > bits.LeadingZeros64(magnitude):
		magnitude = math.MaxUint64
	default:
		magnitude <<= exponent
	}
	switch {
	case signed && f.negative(a):
		return -min(magnitude, limit>>1+1)
	case signed:
		return min(magnitude, limit>>1)
	case f.negative(a):
		return 0
	}
	return min(magnitude, limit)
}
