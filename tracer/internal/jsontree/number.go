package jsontree

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// WrittenAsFloat reports whether a number has a point or an exponent.
func (v *Value) WrittenAsFloat() bool { return strings.ContainsAny(v.text, ".eE") }

// Float returns the float64 nearest to a number, or an infinity.
func (v *Value) Float() float64 {
	if !v.expect(Number) || v.text == "-0" { // an integer's zero has no sign
		return 0
	}
	number, _ := strconv.ParseFloat(v.text, 64) // the syntax is checked, and out of range means infinite
	return number
}

// Whole returns a whole number exactly, however it is written: 256, 256.0 or 2.56e2.
func (v *Value) Whole() *big.Int {
	if small, err := strconv.ParseInt(v.text, 10, 64); err == nil && v.Kind == Number {
		return big.NewInt(small)
	}
	// The float keeps exponents that would take long to expand from the exact reading.
	switch rough := math.Abs(v.Float()); {
	case rough == 0:
		return new(big.Int)
	case rough > 0x1p64 || len(v.text) > 100:
		v.Failf("%.40s is too large: an integer has at most 64 bits", v.text)
		return new(big.Int)
	}
	exact, ok := new(big.Rat).SetString(v.text)
	if !ok || !exact.IsInt() {
		v.Failf("expected a whole number, found %s", v.text)
		return new(big.Int)
	}
	return exact.Num()
}

// Wrapped returns a whole number modulo 2^64. An absent value is 0.
func (v *Value) Wrapped() uint64 {
	if v == nil {
		return 0
	}
	return new(big.Int).And(v.Whole(), new(big.Int).SetUint64(math.MaxUint64)).Uint64()
}

// Int returns a whole number from least to most. An absent value is 0.
func (v *Value) Int(least, most int) int {
	if v == nil {
		return 0
	}
	switch whole := v.Whole(); {
	case whole.Cmp(big.NewInt(int64(least))) < 0:
		v.Failf("%s is too small: it must be at least %d", v.text, least)
	case whole.Cmp(big.NewInt(int64(most))) > 0:
		v.Failf("%s is too large: it can be at most %d", v.text, most)
	default:
		return int(whole.Int64())
	}
	return least
}
