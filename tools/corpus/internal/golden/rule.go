package golden

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
)

// Rule says how far an element may be from the H100's. One of its tolerances must hold; the zero Rule is "exact".
type Rule struct {
	ULP      uint64  `json:"ulp"`
	Relative float64 `json:"rtol"`
	Absolute float64 `json:"atol"`
}

// UnmarshalJSON reads "exact" or an object of tolerances.
func (r *Rule) UnmarshalJSON(text []byte) error {
	if string(text) == `"exact"` {
		*r = Rule{}
		return nil
	}
	type tolerances Rule
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*tolerances)(r))
}

func (r Rule) exact() bool { return r == Rule{} }

// allows compares two elements, given as bit patterns.
func (r Rule) allows(element elementType, got, want uint64) bool {
	if got == want || r.exact() {
		return got == want
	}
	a, b := element.value(got), element.value(want)
	if math.IsNaN(a) || math.IsNaN(b) {
		return math.IsNaN(a) && math.IsNaN(b)
	}
	near := !math.IsInf(b, 0) && math.Abs(a-b) <= r.Absolute+r.Relative*math.Abs(b)
	return near || max(got, want)-min(got, want) <= r.ULP
}

// elementType is a buffer type of the launch file format.
type elementType struct {
	size  int
	value func(bits uint64) float64
}

var elementTypes = map[string]elementType{
	"u8":   {1, unsigned},
	"u16":  {2, unsigned},
	"u32":  {4, unsigned},
	"u64":  {8, unsigned},
	"s8":   {1, signed[int8]},
	"s16":  {2, signed[int16]},
	"s32":  {4, signed[int32]},
	"s64":  {8, signed[int64]},
	"e4m3": {1, e4m3},
	"e5m2": {1, func(bits uint64) float64 { return half(bits << 8) }},
	"f16":  {2, half},
	"bf16": {2, func(bits uint64) float64 { return single(bits << 16) }},
	"f32":  {4, single},
	"f64":  {8, math.Float64frombits},
}

// at returns the bit pattern of an element of a buffer.
func (e elementType) at(data []byte, index int) uint64 {
	var padded [8]byte
	copy(padded[:], data[index*e.size:][:e.size])
	return binary.LittleEndian.Uint64(padded[:])
}

func unsigned(bits uint64) float64 { return float64(bits) }

func signed[T int8 | int16 | int32 | int64](bits uint64) float64 { return float64(T(bits)) }

func single(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }

func half(bits uint64) float64 {
	const infinity = 0x7c00
	switch magnitude := bits & 0x7fff; {
	case magnitude > infinity:
		return math.NaN()
	case magnitude == infinity:
		return math.Inf(-int(bits >> 15))
	}
	return finite(bits, 5, 10)
}

// e4m3 has no infinities, and one NaN of each sign.
func e4m3(bits uint64) float64 {
	if bits&0x7f == 0x7f {
		return math.NaN()
	}
	return finite(bits, 4, 3)
}

func finite(bits uint64, exponentBits, fractionBits int) float64 {
	exponent, significand := int(bits>>fractionBits)&(1<<exponentBits-1), bits&(1<<fractionBits-1)
	if exponent > 0 {
		significand |= 1 << fractionBits
	}
	bias := 1<<(exponentBits-1) - 1
	magnitude := math.Ldexp(float64(significand), max(exponent, 1)-bias-fractionBits)
	if bits>>(exponentBits+fractionBits) != 0 {
		return -magnitude
	}
	return magnitude
}
