package simd

import "math/bits"

// reach bounds the offsets of a Shape, so that adding an access's size or an immediate to one cannot overflow.
const reach = 1 << 30

// Shape describes a warp's addresses as distances from one of them.
type Shape struct {
	Offsets   [Lanes]int32 // from Base; 0 in inactive lanes
	Base      uint64       // the address in the lowest active lane
	Low, High int32        // the least and the greatest offset
	Bits      uint32       // the OR of the offsets
	Stride    int32        // 0 unless Linear
	Linear    bool         // the mask is full and Offsets[i] == i*Stride
	Far       bool         // some distance is outside [-2^30, 2^30), and only Base means anything
}

// Resolve32 sets s from addresses that are zero-extended. The mask must not be empty.
func (s *Shape) Resolve32(addresses *Row, mask uint32) { resolve32(s, addresses, mask) }

// Resolve64 sets s from addresses. The mask must not be empty.
func (s *Shape) Resolve64(addresses *Wide, mask uint32) { resolve64(s, addresses, mask) }

func resolvePortable[T uint32 | uint64](s *Shape, addresses *[Lanes]T, mask uint32) {
	base := uint64(addresses[bits.TrailingZeros32(mask)])
	stride := int64(uint64(addresses[1]) - base)
	var low, high, union, irregular int64
	for i, address := range addresses {
		distance := int64(uint64(address)-base) & -int64(mask>>i&1)
		low, high, union = min(low, distance), max(high, distance), union|distance
		irregular |= distance ^ int64(i)*stride
		s.Offsets[i] = int32(distance)
	}
	s.Base, s.Low, s.High, s.Bits = base, int32(low), int32(high), uint32(union)
	s.Far = low < -reach || high >= reach
	s.Linear, s.Stride = irregular == 0 && mask == fullMask, 0
	if s.Linear {
		s.Stride = int32(stride)
	}
}

func resolve32Portable(s *Shape, addresses *Row, mask uint32) {
	resolvePortable(s, (*[Lanes]uint32)(addresses), mask)
}

func resolve64Portable(s *Shape, addresses *Wide, mask uint32) {
	resolvePortable(s, (*[Lanes]uint64)(addresses), mask)
}
