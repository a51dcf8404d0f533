// Package matrix is the tensor cores: the shapes and fragment layouts of PTX's matrix instructions, over one
// arithmetic core that gives the H100's bits.
//
// Every product is cut into tiles of 16 rows and 8 columns, laid out as mma.m16n8 has them. Lane 4g+q of a register of
// A or B holds word q of 16 bytes along k, for row or column g. A's registers alternate between rows g and g+8. The
// accumulator's four elements are columns 2q and 2q+1 of row g, and then of row g+8.
package matrix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// Row is a 32-bit register of a warp.
type Row = simd.Row

const lanes = simd.Lanes

// Type is the type of a matrix's elements.
type Type uint8

// The types. NoType is the zero value.
const (
	NoType Type = iota
	F16
	BF16
	TF32
	E4M3
	E5M2
	F32
	F64
	S8
	U8
	S4
	U4
	B1
	S32
	typeCount
)

var types = [typeCount]struct {
	name string
	bits int
	// A floating-point multiplicand has these fields below its sign.
	exponentBits, fractionBits int
}{
	F16: {"f16", 16, 5, 10}, BF16: {"bf16", 16, 8, 7}, TF32: {"tf32", 32, 8, 10},
	E4M3: {"e4m3", 8, 4, 3}, E5M2: {"e5m2", 8, 5, 2}, F32: {name: "f32", bits: 32}, F64: {name: "f64", bits: 64},
	S8: {name: "s8", bits: 8}, U8: {name: "u8", bits: 8}, S4: {name: "s4", bits: 4}, U4: {name: "u4", bits: 4},
	B1: {name: "b1", bits: 1}, S32: {name: "s32", bits: 32},
}

// TypeNamed returns the type written as name without its dot, or NoType.
func TypeNamed(name string) Type {
	for t := F16; t < typeCount; t++ {
		if types[t].name == name {
			return t
		}
	}
	return NoType
}

func (t Type) String() string { return types[t].name }

// Bits returns the size of an element.
func (t Type) Bits() int { return types[t].bits }

// Integer reports whether t is an integer or a bit.
func (t Type) Integer() bool { return t >= S8 }

// Shape is the size of a product: A is M by K, and B is K by N.
type Shape struct{ M, N, K int }

// ShapeNamed returns the shape written as name, such as "m16n8k16".
func ShapeNamed(name string) (s Shape, ok bool) {
	_, err := fmt.Sscanf(name, "m%dn%dk%d", &s.M, &s.N, &s.K)
	return s, err == nil && s.String() == name
}

func (s Shape) String() string { return fmt.Sprintf("m%dn%dk%d", s.M, s.N, s.K) }

// Family is a kind of instruction that multiplies.
type Family uint8

// The families.
const (
	MMA Family = iota
	SparseMMA
	WMMA
	WGMMA
	SparseWGMMA
	familyCount
)

func (f Family) sparse() bool    { return f == SparseMMA || f == SparseWGMMA }
func (f Family) warpgroup() bool { return f == WGMMA || f == SparseWGMMA }

// Form is one instruction's D = A*B + C.
type Form struct {
	Family Family
	Shape
	A, B, C, D Type
	// ColumnMajorA and RowMajorB are the layouts that only m8n8k4 on f16 has.
	ColumnMajorA, RowMajorB bool
	// Negate subtracts the products, Saturate clamps an integer result, and Xor replaces the product of two bits.
	Negate, Saturate, Xor bool
	// Rounding applies to f64.
	Rounding fp.Mode
	// Selector says which lanes hold the metadata of a sparse A.
	Selector uint64
}

// kind is a set of multiplicand types that can be mixed, with its accumulators and each family's shapes.
type kind struct {
	inputs, accumulators []Type
	shapes               [familyCount][]Shape
}

var wmmaShapes = []Shape{{16, 16, 16}, {32, 8, 16}, {8, 32, 16}}

func m16n8(depths ...int) (shapes []Shape) {
	for _, k := range depths {
		shapes = append(shapes, Shape{16, 8, k})
	}
	return shapes
}

// m64 returns wgmma's shapes, whose widths go up by 8 as far as 32, and by step from there.
func m64(k, step int) (shapes []Shape) {
	for n := 8; n <= maxColumns; n += 8 {
		if n <= 32 || n%step == 0 {
			shapes = append(shapes, Shape{64, n, k})
		}
	}
	return shapes
}

const maxColumns = 256

var kinds = []kind{
	{[]Type{F16}, []Type{F16, F32},
		[...][]Shape{append(m16n8(8, 16), Shape{8, 8, 4}), m16n8(16, 32), wmmaShapes, m64(16, 8), m64(32, 8)}},
	{[]Type{BF16}, []Type{F32}, [...][]Shape{m16n8(8, 16), m16n8(16, 32), wmmaShapes, m64(16, 8), m64(32, 8)}},
	{[]Type{TF32}, []Type{F32}, [...][]Shape{m16n8(4, 8), m16n8(8, 16), {{16, 16, 8}}, m64(8, 8), m64(16, 8)}},
	{[]Type{E4M3, E5M2}, []Type{F16, F32}, [...][]Shape{m16n8(16, 32), m16n8(64), nil, m64(32, 8), m64(64, 8)}},
	{[]Type{F64}, []Type{F64}, [familyCount][]Shape{MMA: append(m16n8(4, 8, 16), Shape{8, 8, 4}), WMMA: {{8, 8, 4}}}},
	{[]Type{S8, U8}, []Type{S32},
		[...][]Shape{append(m16n8(16, 32), Shape{8, 8, 16}), m16n8(32, 64), wmmaShapes, m64(32, 16), m64(64, 16)}},
	{[]Type{S4, U4}, []Type{S32},
		[familyCount][]Shape{append(m16n8(32, 64), Shape{8, 8, 32}), m16n8(64, 128), {{8, 8, 32}}}},
	{[]Type{B1}, []Type{S32},
		[familyCount][]Shape{MMA: append(m16n8(128, 256), Shape{8, 8, 128}), WMMA: {{8, 8, 128}}, WGMMA: m64(256, 16)}},
}

// check returns an error unless the form is one of PTX's, up to sm_90a.
func (f Form) check() error {
	i := slices.IndexFunc(kinds, func(k kind) bool { return slices.Contains(k.inputs, f.A) })
	if i < 0 || len(kinds[i].shapes[f.Family]) == 0 {
		return fmt.Errorf("it cannot multiply .%v", f.A)
	}
	switch k := kinds[i]; {
	case !slices.Contains(k.inputs, f.B), f.Family == WMMA && f.A != f.B:
		return fmt.Errorf("it cannot multiply .%v by .%v", f.A, f.B)
	case !slices.Contains(k.accumulators, f.C), !slices.Contains(k.accumulators, f.D):
		return fmt.Errorf("the accumulators for .%v must be %s", f.A, listed(k.accumulators))
	case !slices.Contains(k.shapes[f.Family], f.Shape):
		return fmt.Errorf("the shape for .%v must be %s", f.A, listed(k.shapes[f.Family]))
	case f.C != f.D && f.Family != WMMA && (!f.quadPairs() || f.D == F16):
		return fmt.Errorf("a .%v accumulator cannot give a .%v result", f.C, f.D)
	case f.Family == SparseMMA && f.A.Bits() == 8 && f.D == F16:
		return fmt.Errorf("the accumulators for a sparse .%v must be .f32", f.A)
	case (f.ColumnMajorA || f.RowMajorB) && !f.quadPairs() && (f.Family != WMMA || f.A.Bits() < 8):
		return fmt.Errorf("the layouts must be .row.col")
	}
	return nil
}

// quadPairs reports whether the form is Volta's, in which each eight lanes have a product of their own.
func (f Form) quadPairs() bool { return f.A == F16 && f.Shape == Shape{8, 8, 4} }

// listed names the choices, leaving out the middle of a long list.
func listed[T fmt.Stringer](choices []T) string {
	var names []string
	for _, choice := range choices {
		names = append(names, "."+choice.String())
	}
	if len(names) > 8 {
		names = slices.Replace(names, 6, len(names)-1, "...")
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}
