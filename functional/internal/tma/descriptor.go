// Package tma is the H100's tensor memory accelerator: the bits of a tensor map, and what a copy through one moves.
package tma

import "encoding/binary"

// Sizes that the hardware fixes.
const (
	DescriptorBytes = 128
	MaxRank         = 5
	// Granule is the bytes that addresses, strides and a box's rows are multiples of.
	Granule = 16
	// MaxBoxBytes is the shared memory of one SM.
	MaxBoxBytes = 228 << 10
)

// Descriptor is a tensor map as the driver lays it out. The driver's last 64 bytes follow from the first.
type Descriptor [DescriptorBytes]byte

// Field is a run of a descriptor's bits, or the first of one run for each dimension.
type Field struct{ bit, width int }

// The fields. Those that count something hold one less than the count.
var (
	Address       = Field{0, 64}
	IsIm2col      = Field{64, 1}
	Rank          = Field{68, 3}
	Type          = Field{71, 4}
	Interleave    = Field{75, 2}
	Swizzle       = Field{77, 2}
	FillsNaN      = Field{79, 1}
	RoundsToTF32  = Field{80, 1}
	Promotion     = Field{81, 2}
	strideLow     = Field{96, 32}
	strideHigh    = Field{224, 4}
	Size          = Field{256, 32}
	ElementStride = Field{416, 3}
	Box           = Field{440, 8}
	Channels      = Box
	Pixels        = Field{480, 10}
)

// At returns the field of a dimension.
func (f Field) At(dimension int) Field { return Field{f.bit + dimension*f.width, f.width} }

// CornerBits is the width of each coordinate of an im2col corner or offset: together they have 16 bits.
func CornerBits(rank int) int { return 16 / (rank - 2) }

// Corners returns the fields of an im2col map's bounding box.
func Corners(rank int) (lower, upper Field) {
	return Field{448, CornerBits(rank)}, Field{464, CornerBits(rank)}
}

func (d *Descriptor) get(f Field) uint64 {
	return binary.LittleEndian.Uint64(d[f.bit/8:]) >> (f.bit % 8) & (1<<f.width - 1)
}

func (d *Descriptor) signed(f Field) int64 {
	return int64(d.get(f)) << (64 - f.width) >> (64 - f.width)
}
func (d *Descriptor) count(f Field) int64 { return int64(d.get(f)) + 1 }

// Set stores the low bits of a value.
func (d *Descriptor) Set(f Field, value uint64) {
	word := d[f.bit/8:]
	binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)^(d.get(f)^value)&(1<<f.width-1)<<(f.bit%8))
}

// SetStride stores the bytes between the elements of dimension i+1.
func (d *Descriptor) SetStride(i int, bytes uint64) {
	d.Set(strideLow.At(i), bytes/Granule)
	d.Set(strideHigh.At(i), bytes/Granule>>32)
}

func (d *Descriptor) stride(i int) uint64 {
	return (d.get(strideLow.At(i)) | d.get(strideHigh.At(i))<<32) * Granule
}

// Element is an element type, numbered as by tensormap.replace.
type Element uint8

// The element types. The last two are stored as their f32 twins, with RoundsToTF32.
const (
	U8 Element = iota
	U16
	U32
	S32
	U64
	S64
	F16
	F32
	F32Flush
	F64
	BF16
	TF32
	TF32Flush
)

var (
	elementBytes = [...]int{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4}
	elementNames = [...]string{"u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f32.ftz", "f64", "bf16", "tf32", "tf32.ftz"}
)

// Bytes returns the size of an element.
func (e Element) Bytes() int     { return elementBytes[e] }
func (e Element) String() string { return elementNames[e] }

// SetType never clears RoundsToTF32, as the hardware does not.
func (d *Descriptor) SetType(e Element) {
	if e >= TF32 {
		e -= TF32 - F32
		d.Set(RoundsToTF32, 1)
	}
	d.Set(Type, uint64(e))
}

// SliceBytes returns the bytes of the channels that lie together, or 0 without interleaving.
func (d *Descriptor) SliceBytes() int { return [...]int{0, 16, 32, 64}[d.get(Interleave)] }

// SwizzleBytes returns the width that the swizzle acts within, or 0 without one.
func (d *Descriptor) SwizzleBytes() int { return [...]int{0, 32, 64, 128}[d.get(Swizzle)] }
