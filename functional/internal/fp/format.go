// Package fp is exact floating-point arithmetic on bit patterns, in every format and rounding mode of PTX, with the
// H100's choice of NaNs. It never relies on how the Go compiler rounds or fuses.
package fp

import "math/bits"

// Format describes a binary floating-point encoding.
type Format struct {
	exponentBits, fractionBits int
	// finiteOnly formats spend the top exponent on numbers, and keep one pattern for NaN.
	finiteOnly bool
}

// The formats. TF32 is the 19 significant bits, not yet shifted into a word.
var (
	E4M3 = Format{4, 3, true}
	E5M2 = Format{5, 2, false}
	F16  = Format{5, 10, false}
	BF16 = Format{8, 7, false}
	TF32 = Format{8, 10, false}
	F32  = Format{8, 23, false}
	F64  = Format{11, 52, false}
)

// Mode is a rounding direction, with Flush added for .ftz.
type Mode uint8

// The directions are numbered as x86 numbers them.
const (
	Nearest Mode = iota
	Down
	Up
	Zero
	// Flush reads subnormal sources as zero, and gives zero for a result that is below the least normal number after
	// rounding with an unbounded exponent.
	Flush
)

func (m Mode) direction() Mode { return m &^ Flush }

// Sign returns the sign bit's mask.
func (f Format) Sign() uint64 { return 1 << (f.exponentBits + f.fractionBits) }

// One returns the encoding of 1.
func (f Format) One() uint64 { return uint64(f.bias()) << f.fractionBits }

// Infinity returns the least positive pattern that is not a finite number.
func (f Format) Infinity() uint64 {
	if f.finiteOnly {
		return f.Sign() - 1
	}
	return f.Sign() - 1<<f.fractionBits
}

func (f Format) bias() int                 { return 1<<(f.exponentBits-1) - 1 }
func (f Format) magnitude(a uint64) uint64 { return a & (f.Sign() - 1) }
func (f Format) negative(a uint64) bool    { return a&f.Sign() != 0 }
func (f Format) isZero(a uint64) bool      { return f.magnitude(a) == 0 }

func (f Format) signed(negative bool, magnitude uint64) uint64 {
	if negative {
		return magnitude | f.Sign()
	}
	return magnitude
}

// IsNaN reports whether a is not a number.
func (f Format) IsNaN(a uint64) bool {
	return f.magnitude(a) > f.Infinity() || f.finiteOnly && f.magnitude(a) == f.Infinity()
}

// IsInfinite reports whether a is an infinity.
func (f Format) IsInfinite(a uint64) bool { return !f.finiteOnly && f.magnitude(a) == f.Infinity() }

// IsSubnormal reports whether a is between zero and the least normal number.
func (f Format) IsSubnormal(a uint64) bool { return f.magnitude(a)-1 < 1<<f.fractionBits-1 }

// Source returns a as an instruction in mode m reads it.
func (f Format) Source(m Mode, a uint64) uint64 {
	if m&Flush != 0 && f.IsSubnormal(a) {
		return a & f.Sign()
	}
	return a
}

// NaN returns the result of an invalid operation, or of one on NaNs. Only f64 carries a payload through: that of the
// first NaN among the operands.
func (f Format) NaN(operands ...uint64) uint64 {
	if f != F64 {
		return f.Sign() - 1
	}
	for _, a := range operands {
		if f.IsNaN(a) {
			return a | 1<<51
		}
	}
	return 0xFFF8 << 48
}

// unpack returns the magnitude of a finite a as significand * 2^exponent.
func (f Format) unpack(a uint64) (significand uint64, exponent int) {
	field, fraction := int(f.magnitude(a)>>f.fractionBits), a&(1<<f.fractionBits-1)
	if field == 0 {
		return fraction, 1 - f.bias() - f.fractionBits
	}
	return fraction | 1<<f.fractionBits, field - f.bias() - f.fractionBits
}

// normalize shifts a significand that is not zero until its top bit is bit 63.
func normalize(significand uint64, exponent int) (uint64, int) {
	shift := bits.LeadingZeros64(significand)
	return significand << shift, exponent - shift
}

// roundOff drops the low bits of a magnitude. The count is at least 1 and may pass 64.
func roundOff(m Mode, negative bool, magnitude uint64, count int) uint64 {
	kept, rest := magnitude>>count, min(magnitude, 1)
	if count <= 64 {
		rest = magnitude << (64 - count)
	}
	switch direction := m.direction(); {
	case direction == Nearest && (rest > 1<<63 || rest == 1<<63 && kept&1 == 1),
		direction == Up && !negative && rest != 0,
		direction == Down && negative && rest != 0:
		return kept + 1
	}
	return kept
}

// round encodes significand * 2^exponent. An inexact significand has at least 55 bits, and its lowest is set.
func (f Format) round(m Mode, negative bool, significand uint64, exponent int) uint64 {
	if significand == 0 {
		return f.signed(negative, 0)
	}
	significand, exponent = normalize(significand, exponent)
	field, drop := exponent+63+f.bias(), 63-f.fractionBits
	if field < 1 {
		if m&Flush == 0 {
			return f.signed(negative, roundOff(m, negative, significand, drop+1-field))
		}
		if field < 0 || roundOff(m, negative, significand, drop) < 2<<f.fractionBits {
			return f.signed(negative, 0)
		}
		return f.signed(negative, 1<<f.fractionBits)
	}
	// The hidden bit adds one to the exponent field, and so does a carry out of the fraction.
	magnitude := uint64(min(field, 1<<f.exponentBits)-1)<<f.fractionBits + roundOff(m, negative, significand, drop)
	if magnitude >= f.Infinity() {
		magnitude = f.Infinity()
		if d := m.direction(); f.finiteOnly || d == Zero || d == Up && negative || d == Down && !negative {
			magnitude--
		}
	}
	return f.signed(negative, magnitude)
}
