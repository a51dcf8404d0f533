// Package element has the element types of buffers, and generates their contents.
package element

import (
	"encoding/binary"
	"math"

	"github.com/warpsim/warpsim/functional"
)

// Type is the type of a buffer's elements or of an argument.
type Type struct {
	Name  string
	Bytes int
	Float bool
	// exponentBits and fractionBits describe the floats that are narrower than f32.
	exponentBits, fractionBits uint32
}

var types = [...]Type{
	{Name: "u8", Bytes: 1}, {Name: "s8", Bytes: 1}, {Name: "u16", Bytes: 2}, {Name: "s16", Bytes: 2},
	{Name: "u32", Bytes: 4}, {Name: "s32", Bytes: 4}, {Name: "u64", Bytes: 8}, {Name: "s64", Bytes: 8},
	{Name: "e4m3", Bytes: 1, Float: true, exponentBits: 4, fractionBits: 3},
	{Name: "e5m2", Bytes: 1, Float: true, exponentBits: 5, fractionBits: 2},
	{Name: "f16", Bytes: 2, Float: true, exponentBits: 5, fractionBits: 10},
	{Name: "bf16", Bytes: 2, Float: true, exponentBits: 8, fractionBits: 7},
	{Name: "f32", Bytes: 4, Float: true}, {Name: "f64", Bytes: 8, Float: true},
}

// Lookup returns the type of a name. If there is none, it returns u8 and false.
func Lookup(name string) (Type, bool) {
	for _, t := range types {
		if t.Name == name {
			return t, true
		}
	}
	return types[0], false
}

// Names lists the types.
func Names() []string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name
	}
	return names
}

// AppendInteger appends the low bytes of bits, as one element.
func (t Type) AppendInteger(data []byte, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Bytes]
}

// AppendFloat appends a number as one element of a float type. A narrow type is rounded to through f32.
func (t Type) AppendFloat(data []byte, number float64) []byte {
	switch t.Bytes {
	case 8:
		return t.AppendInteger(data, math.Float64bits(number))
	case 4:
		return t.AppendInteger(data, uint64(math.Float32bits(float32(number))))
	}
	return t.AppendInteger(data, uint64(functional.EncodeFloat(t.Name)(float32(number))))
}
