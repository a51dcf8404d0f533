package simd

import (
	"math/bits"
	"unsafe"
)

// Gathers and scatters access base+offsets[i] in the lanes of the mask, and no other address. A scatter stores its
// lanes in ascending order, so the highest wins.

// Gather32 loads a word for each lane.
func Gather32(dst *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	gather32(dst, base, offsets, mask)
}

// Gather64 loads a doubleword for each lane.
func Gather64(dst *Wide, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	gather64(dst, base, offsets, mask)
}

// Gather32x2 loads two consecutive words for each lane.
func Gather32x2(d0, d1 *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	gather32x2(d0, d1, base, offsets, mask)
}

// Gather32x4 loads four consecutive words for each lane.
func Gather32x4(dst *[4]*Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	gather32x4(dst, base, offsets, mask)
}

// Scatter32 stores a word for each lane.
func Scatter32(src *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	scatter32(src, base, offsets, mask)
}

// Scatter64 stores a doubleword for each lane.
func Scatter64(src *Wide, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	scatter64(src, base, offsets, mask)
}

// Scatter32x2 stores two consecutive words for each lane.
func Scatter32x2(s0, s1 *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	scatter32x2(s0, s1, base, offsets, mask)
}

// Scatter32x4 stores four consecutive words for each lane.
func Scatter32x4(src *[4]*Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	scatter32x4(src, base, offsets, mask)
}

// Load32 is Gather32 for a shape's offsets, with short cuts for one address and for a run of them.
func Load32(dst *Row, base unsafe.Pointer, shape *Shape, mask uint32) { load32(dst, base, shape, mask) }

// Store32 is the same for Scatter32.
func Store32(src *Row, base unsafe.Pointer, shape *Shape, mask uint32) {
	store32(src, base, shape, mask)
}

// Prefetch asks the CPU to cache some bytes, which need not exist.
func Prefetch(address uintptr, bytes int) { prefetch(address, bytes) }

// Permute gives lane i of dst lane sources[i]%32 of src, which may be dst.
func Permute(dst, src, sources *Row) { permute(dst, src, sources) }

// Fill32 sets the lanes of the mask to value.
func Fill32(dst *Row, value, mask uint32) { fill32(dst, value, mask) }

// Fill64 sets the lanes of the mask to value.
func Fill64(dst *Wide, value uint64, mask uint32) { fill64(dst, value, mask) }

func eachLane(mask uint32, f func(lane int)) {
	for ; mask != 0; mask &= mask - 1 {
		f(bits.TrailingZeros32(mask))
	}
}

func gather32Portable(dst *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) { dst[i] = *(*uint32)(unsafe.Add(base, offsets[i])) })
}

func gather64Portable(dst *Wide, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) { dst[i] = *(*uint64)(unsafe.Add(base, offsets[i])) })
}

func gather32x2Portable(d0, d1 *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) {
		words := (*[2]uint32)(unsafe.Add(base, offsets[i]))
		d0[i], d1[i] = words[0], words[1]
	})
}

func gather32x4Portable(dst *[4]*Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	d0, d1, d2, d3 := dst[0], dst[1], dst[2], dst[3]
	eachLane(mask, func(i int) {
		words := (*[4]uint32)(unsafe.Add(base, offsets[i]))
		d0[i], d1[i], d2[i], d3[i] = words[0], words[1], words[2], words[3]
	})
}

func scatter32Portable(src *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) { *(*uint32)(unsafe.Add(base, offsets[i])) = src[i] })
}

func scatter64Portable(src *Wide, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) { *(*uint64)(unsafe.Add(base, offsets[i])) = src[i] })
}

func scatter32x2Portable(s0, s1 *Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	eachLane(mask, func(i int) {
		words := (*[2]uint32)(unsafe.Add(base, offsets[i]))
		words[0], words[1] = s0[i], s1[i]
	})
}

func scatter32x4Portable(src *[4]*Row, base unsafe.Pointer, offsets *[Lanes]int32, mask uint32) {
	s0, s1, s2, s3 := src[0], src[1], src[2], src[3]
	eachLane(mask, func(i int) {
		words := (*[4]uint32)(unsafe.Add(base, offsets[i]))
		words[0], words[1], words[2], words[3] = s0[i], s1[i], s2[i], s3[i]
	})
}

func load32Portable(dst *Row, base unsafe.Pointer, shape *Shape, mask uint32) {
	if shape.Stride == 4 {
		*dst = *(*Row)(base)
	} else {
		gather32Portable(dst, base, &shape.Offsets, mask)
	}
}

func store32Portable(src *Row, base unsafe.Pointer, shape *Shape, mask uint32) {
	if shape.Stride == 4 {
		*(*Row)(base) = *src
	} else {
		scatter32Portable(src, base, &shape.Offsets, mask)
	}
}

func permutePortable(dst, src, sources *Row) {
	from := *src
	for i, source := range sources {
		dst[i] = from[source%Lanes]
	}
}

func fill32Portable(dst *Row, value, mask uint32) {
	eachLane(mask, func(i int) { dst[i] = value })
}

func fill64Portable(dst *Wide, value uint64, mask uint32) {
	eachLane(mask, func(i int) { dst[i] = value })
}
