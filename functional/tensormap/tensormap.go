// Package tensormap makes the descriptors that cp.async.bulk.tensor takes. It accepts what the CUDA driver accepts for
// an H100, and gives the same first 64 bytes. The others hold nothing that a copy needs, and are zero here.
package tensormap

import (
	"fmt"

	"github.com/warpsim/warpsim/functional/internal/tma"
)

// Map is a CUtensorMap.
type Map [128]byte

// Alignment is what a Map's address must be a multiple of.
const Alignment = 64

// MaxRank is the most dimensions that a tensor can have.
const MaxRank = tma.MaxRank

// Type is an element type, with the number that CUtensorMapDataType gives it.
type Type uint32

// The element types. A load rounds f32 data to TF32 for the last two.
const (
	U8 Type = iota
	U16
	U32
	S32
	U64
	S64
	F16
	F32
	F64
	BF16
	F32Flush
	TF32
	TF32Flush
)

var elements = [...]tma.Element{
	tma.U8, tma.U16, tma.U32, tma.S32, tma.U64, tma.S64, tma.F16, tma.F32, tma.F64, tma.BF16,
	tma.F32Flush, tma.TF32, tma.TF32Flush,
}

// Tensor is what both kinds of map describe. Dimension 0 is the innermost, and choices have the driver's numbers.
type Tensor struct {
	Type    Type
	Address uint64
	// Sizes count the elements of each dimension, and Strides the bytes between those of dimensions 1 and up.
	Sizes, Strides []uint64
	// ElementStrides are the steps that a copy takes along each dimension. Nil means steps of 1.
	ElementStrides []uint32
	// Interleave is 0 for none, and 1 or 2 for slices of 16 or 32 bytes.
	Interleave uint32
	// Swizzle is 0 for none, and 1, 2 or 3 for 32, 64 or 128 bytes.
	Swizzle uint32
	// Promotion is 0 for none, and 1, 2 or 3 for L2 fills of 64, 128 or 256 bytes.
	Promotion uint32
	// Fill is what a load gives outside the tensor: 0 for zero, and 1 for NaN.
	Fill uint32
}

const (
	maxSize          = 1 << 32
	maxStride        = 1<<40 - 1
	maxElementStride = 8
	maxBox           = 256
	maxPixels        = 1024
)

// EncodeTiled is cuTensorMapEncodeTiled. The box has a number of elements for each dimension.
func EncodeTiled(t Tensor, box []uint32) (Map, error) {
	var e encoder
	if len(box) != len(t.Sizes) {
		e.fail("%d dimensions need as many box sizes, not %d", len(t.Sizes), len(box))
	}
	if e.tensor(&t); e.err != nil {
		return e.result()
	}
	rows := 1
	for i, size := range box {
		if e.count(tma.Box.At(i), "a box size", uint64(size), maxBox); i > 0 && e.err == nil {
			rows *= int((size-1)/t.step(i) + 1)
		}
	}
	e.rows(&t, box[0], rows)
	return e.result()
}

// EncodeIm2col is cuTensorMapEncodeIm2col. The corners of the bounding box have a coordinate for each of W, H and D
// that the tensor has: the lower counts from the tensor's first pixel, and the upper from its last.
func EncodeIm2col(t Tensor, lower, upper []int32, channels, pixels uint32) (Map, error) {
	var e encoder
	rank := len(t.Sizes)
	if rank < 3 || len(lower) != rank-2 || len(upper) != rank-2 {
		e.fail("an im2col map needs at least 3 dimensions and corners with 2 fewer, not %d, %d and %d",
			rank, len(lower), len(upper))
	}
	if e.tensor(&t); e.err != nil {
		return e.result()
	}
	e.Set(tma.IsIm2col, 1)
	e.count(tma.Channels, "the number of channels", uint64(channels), maxBox)
	e.count(tma.Pixels, "the number of pixels", uint64(pixels), maxPixels)
	lowerField, upperField := tma.Corners(rank)
	limit, spatial := int32(1)<<(tma.CornerBits(rank)-1), t.Sizes[1:]
	if t.Interleave != 0 {
		spatial = t.Sizes
	}
	for i := range lower {
		if min(lower[i], upper[i]) < -limit || max(lower[i], upper[i]) >= limit {
			e.fail("in %d dimensions the corners must be from %d to %d, not %d and %d", rank, -limit, limit-1, lower[i], upper[i])
		}
		if int64(lower[i]) >= int64(spatial[i])+int64(upper[i]) {
			e.fail("the corners %d and %d leave no pixel of %d", lower[i], upper[i], spatial[i])
		}
		e.Set(lowerField.At(i), uint64(lower[i]))
		e.Set(upperField.At(i), uint64(upper[i]))
	}
	e.rows(&t, channels, int(pixels))
	return e.result()
}

// ReplaceAddress is cuTensorMapReplaceAddress. An error leaves the map as it was.
func (m *Map) ReplaceAddress(address uint64) error {
	e := encoder{Descriptor: tma.Descriptor(*m)}
	if e.address(address); e.err == nil {
		*m = Map(e.Descriptor)
	}
	return e.err
}

func (t *Tensor) step(dimension int) uint32 {
	if t.ElementStrides == nil {
		return 1
	}
	return t.ElementStrides[dimension]
}

// encoder keeps the first error.
type encoder struct {
	tma.Descriptor
	err error
}

func (e *encoder) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

func (e *encoder) result() (Map, error) {
	if e.err != nil {
		return Map{}, e.err
	}
	return Map(e.Descriptor), nil
}

func (e *encoder) count(f tma.Field, what string, count, limit uint64) {
	if e.Set(f, count-1); count < 1 || count > limit {
		e.fail("%s must be from 1 to %d, not %d", what, limit, count)
	}
}

func (e *encoder) choice(f tma.Field, what string, number, last uint32) {
	if e.Set(f, uint64(number)); number > last {
		e.fail("the %s must be from 0 to %d, not %d", what, last, number)
	}
}

func (e *encoder) granule() uint64 { return uint64(max(tma.Granule, e.SliceBytes())) }

func (e *encoder) address(address uint64) {
	if e.Set(tma.Address, address); address == 0 || address%e.granule() != 0 {
		e.fail("the tensor's address must be a multiple of %d bytes and not null, unlike %#x", e.granule(), address)
	}
}

func (e *encoder) tensor(t *Tensor) {
	rank := len(t.Sizes)
	e.count(tma.Rank, "the number of dimensions", uint64(rank), MaxRank)
	e.choice(tma.Type, "element type", uint32(t.Type), uint32(TF32Flush))
	e.choice(tma.Interleave, "interleave", t.Interleave, 2)
	e.choice(tma.Swizzle, "swizzle", t.Swizzle, 3)
	e.choice(tma.Promotion, "L2 promotion", t.Promotion, 3)
	e.choice(tma.FillsNaN, "fill", t.Fill, 1)
	switch {
	case len(t.Strides) != rank-1:
		e.fail("%d dimensions need %d strides, not %d", rank, rank-1, len(t.Strides))
	case t.ElementStrides != nil && len(t.ElementStrides) != rank:
		e.fail("%d dimensions need as many element strides, not %d", rank, len(t.ElementStrides))
	case t.Interleave != 0 && rank < 3:
		e.fail("an interleaved tensor needs at least 3 dimensions, not %d", rank)
	case t.Fill != 0 && t.Type < F16:
		e.fail("only floating-point elements can be filled with NaN")
	}
	if e.address(t.Address); e.err != nil {
		return
	}
	e.SetType(elements[t.Type])
	for i, size := range t.Sizes {
		e.count(tma.Size.At(i), "a dimension's size", size, maxSize)
		e.count(tma.ElementStride.At(i), "an element stride", uint64(t.step(i)), maxElementStride)
	}
	for i, stride := range t.Strides {
		if e.SetStride(i, stride); stride%e.granule() != 0 || stride > maxStride {
			e.fail("a stride must be a multiple of %d bytes below 2^40, not %d", e.granule(), stride)
		}
	}
}

// rows checks the shape of the box in shared memory.
func (e *encoder) rows(t *Tensor, length uint32, count int) {
	switch row, swizzle := int(length)*elements[t.Type].Bytes(), e.SwizzleBytes(); {
	case row%tma.Granule != 0:
		e.fail("the box's innermost size makes %d bytes, which is not a multiple of %d", row, tma.Granule)
	case t.Interleave == 0 && swizzle != 0 && row > swizzle:
		e.fail("the box's innermost size makes %d bytes, which is more than the swizzle's %d", row, swizzle)
	case row*count > tma.MaxBoxBytes:
		e.fail("the box has %d bytes, and the limit is %d", row*count, tma.MaxBoxBytes)
	}
}
