package fp

import (
	"math"
	"math/bits"
)

// wide is an exact intermediate result: (high:low) * 2^exponent.
type wide struct {
	negative  bool
	high, low uint64
	exponent  int
}

func (w wide) isZero() bool { return w.high|w.low == 0 }

// aligned shifts a value that is not zero until its top bit is bit 126, which leaves room for a carry.
func (w wide) aligned() wide {
	shift := bits.LeadingZeros64(w.high) - 1
	if w.high == 0 {
		shift += bits.LeadingZeros64(w.low)
	}
	if shift >= 64 {
		return wide{w.negative, w.low << (shift - 64), 0, w.exponent - shift}
	}
	return wide{w.negative, w.high<<shift | w.low>>(64-shift), w.low << shift, w.exponent - shift}
}

// shiftedRight keeps whatever falls off as a set lowest bit.
func (w wide) shiftedRight(shift int) (high, low uint64) {
	switch {
	case shift >= 128:
		return 0, 1
	case shift >= 64:
		return 0, w.high>>(shift-64) | min(w.high<<(128-shift)|w.low, 1)
	}
	return w.high >> shift, w.high<<(64-shift) | w.low>>shift | min(w.low<<(64-shift), 1)
}

func (f Format) widen(a uint64) wide {
	significand, exponent := f.unpack(a)
	return wide{f.negative(a), 0, significand, exponent}
}

func (f Format) product(a, b uint64) wide {
	x, y := f.widen(a), f.widen(b)
	high, low := bits.Mul64(x.low, y.low)
	return wide{x.negative != y.negative, high, low, x.exponent + y.exponent}
}

func (f Format) roundWide(m Mode, w wide) uint64 {
	shift := bits.Len64(w.high)
	_, low := w.shiftedRight(shift)
	return f.round(m, w.negative, low, w.exponent+shift)
}

func (f Format) sum(m Mode, x, y wide) uint64 {
	switch {
	case x.isZero() && y.isZero() && x.negative != y.negative:
		return f.signed(m.direction() == Down, 0)
	case y.isZero():
		return f.roundWide(m, x)
	case x.isZero():
		return f.roundWide(m, y)
	}
	x, y = x.aligned(), y.aligned()
	if y.exponent > x.exponent || y.exponent == x.exponent && (y.high > x.high || y.high == x.high && y.low > x.low) {
		x, y = y, x
	}
	high, low := y.shiftedRight(x.exponent - y.exponent)
	var carry uint64
	if x.negative == y.negative {
		x.low, carry = bits.Add64(x.low, low, 0)
		x.high += high + carry
	} else {
		x.low, carry = bits.Sub64(x.low, low, 0)
		if x.high -= high + carry; x.isZero() {
			x.negative = m.direction() == Down
		}
	}
	return f.roundWide(m, x)
}

// Add returns a + b.
func (f Format) Add(m Mode, a, b uint64) uint64 {
	a, b = f.Source(m, a), f.Source(m, b)
	switch {
	case f.IsNaN(a) || f.IsNaN(b) || f.IsInfinite(a) && a^b == f.Sign():
		return f.NaN(b, a)
	case f.IsInfinite(a):
		return a
	case f.IsInfinite(b):
		return b
	}
	return f.sum(m, f.widen(a), f.widen(b))
}

// Sub returns a - b.
func (f Format) Sub(m Mode, a, b uint64) uint64 {
	if !f.IsNaN(b) {
		b ^= f.Sign()
	}
	return f.Add(m, a, b)
}

func (f Format) invalidProduct(a, b uint64) bool {
	return f.IsNaN(a) || f.IsNaN(b) || f.IsInfinite(a) && f.isZero(b) || f.isZero(a) && f.IsInfinite(b)
}

// Mul returns a * b.
func (f Format) Mul(m Mode, a, b uint64) uint64 {
	a, b = f.Source(m, a), f.Source(m, b)
	switch {
	case f.invalidProduct(a, b):
		return f.NaN(b, a)
	case f.IsInfinite(a) || f.IsInfinite(b):
		return f.signed(f.negative(a^b), f.Infinity())
	}
	return f.roundWide(m, f.product(a, b))
}

// FMA returns a*b + c, rounded once.
func (f Format) FMA(m Mode, a, b, c uint64) uint64 {
	a, b, c = f.Source(m, a), f.Source(m, b), f.Source(m, c)
	infinite := f.IsInfinite(a) || f.IsInfinite(b)
	switch {
	case f.invalidProduct(a, b) || f.IsNaN(c) || infinite && f.IsInfinite(c) && f.negative(a^b^c):
		return f.NaN(b, c, a)
	case infinite:
		return f.signed(f.negative(a^b), f.Infinity())
	case f.IsInfinite(c):
		return c
	}
	return f.sum(m, f.product(a, b), f.widen(c))
}

// Div returns a / b.
func (f Format) Div(m Mode, a, b uint64) uint64 {
	a, b = f.Source(m, a), f.Source(m, b)
	negative := f.negative(a ^ b)
	switch {
	case f.IsNaN(a) || f.IsNaN(b) || f.IsInfinite(a) && f.IsInfinite(b) || f.isZero(a) && f.isZero(b):
		return f.NaN(a, b)
	case f.IsInfinite(a) || f.isZero(b):
		return f.signed(negative, f.Infinity())
	case f.IsInfinite(b) || f.isZero(a):
		return f.signed(negative, 0)
	}
	x, xExponent := normalize(f.unpack(a))
	y, yExponent := normalize(f.unpack(b))
	quotient, rest := bits.Div64(x>>1, 0, y)
	return f.round(m, negative, quotient|min(rest, 1), xExponent-yExponent-63)
}

// Sqrt returns the square root of a.
func (f Format) Sqrt(m Mode, a uint64) uint64 {
	switch a = f.Source(m, a); {
	case f.isZero(a) || a == f.Infinity():
		return a
	case f.IsNaN(a) || f.negative(a):
		return f.NaN(a)
	}
	x, exponent := normalize(f.unpack(a))
	shift := 48 + exponent&1 // gives a root of 56 or 57 bits, and an even exponent
	high, low := x>>(64-shift), x<<shift
	// The float64 root is within a few units, so counting down from above it ends soon.
	for root := uint64(math.Sqrt(math.Ldexp(float64(x), shift))) + 17; ; root-- {
		if h, l := bits.Mul64(root, root); h < high || h == high && l <= low {
			return f.round(m, false, root|min(h^high|(l^low), 1), (exponent-shift)/2)
		}
	}
}

// Order maps numbers to integers that compare as they do, but with -0 below +0.
func (f Format) Order(a uint64) int64 {
	if f.negative(a) {
		return ^int64(f.magnitude(a))
	}
	return int64(f.magnitude(a))
}

// Min returns the lesser of a and b, or the one that is a number.
func (f Format) Min(m Mode, a, b uint64) uint64 { return f.pick(m, a, b, true) }

// Max returns the greater of a and b, or the one that is a number.
func (f Format) Max(m Mode, a, b uint64) uint64 { return f.pick(m, a, b, false) }

func (f Format) pick(m Mode, a, b uint64, lesser bool) uint64 {
	switch a, b = f.Source(m, a), f.Source(m, b); {
	case f.IsNaN(a) && f.IsNaN(b):
		return f.NaN(b, a)
	case f.IsNaN(b) || !f.IsNaN(a) && f.Order(a) < f.Order(b) == lesser:
		return a
	}
	return b
}

// Abs returns |a|.
func (f Format) Abs(m Mode, a uint64) uint64 {
	if f.IsNaN(a) {
		return f.NaN(a)
	}
	return f.magnitude(f.Source(m, a))
}

// Neg returns -a.
func (f Format) Neg(m Mode, a uint64) uint64 {
	if f.IsNaN(a) {
		return f.NaN(a)
	}
	return f.Source(m, a) ^ f.Sign()
}

// Saturate clamps a to [+0, 1], with NaN as 0.
func (f Format) Saturate(a uint64) uint64 {
	if f.IsNaN(a) || f.negative(a) {
		return 0
	}
	return min(a, f.One())
}

// Relation is the outcome of a comparison. A set of them is a comparison operator.
type Relation uint8

// The four outcomes.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered
)

// Compare relates a to b.
func (f Format) Compare(m Mode, a, b uint64) Relation {
	switch a, b = f.Source(m, a), f.Source(m, b); {
	case f.IsNaN(a) || f.IsNaN(b):
		return Unordered
	case a == b || f.isZero(a|b):
		return Equal
	case f.Order(a) < f.Order(b):
		return Less
	}
	return Greater
}
