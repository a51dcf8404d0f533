package simd

import "github.com/warpsim/warpsim/functional/internal/fp"

// changeFormat runs the conversions between floating-point formats, and the operation that prepares for one.
func changeFormat(code Code, m fp.Mode, o operands) {
	switch code {
	case F16ToF32:
		unary(o, func(a uint32) uint32 { return uint32(fp.F32.Convert(fp.Nearest, fp.F16, uint64(uint16(a)))) })
	case F32ToF16:
		unary(o, func(a uint32) uint32 { return uint32(fp.F16.Convert(m&directionBits, fp.F32, uint64(a))) })
	case F32ToBF16:
		unary(o, func(a uint32) uint32 { return uint32(fp.BF16.Convert(m&directionBits, fp.F32, uint64(a))) })
	case F32ToF64:
		unary(o, func(a uint32) uint64 { return fp.F64.Convert(fp.Nearest, fp.F32, uint64(a)) })
	case F64ToF32:
		unary(o, func(a uint64) uint32 { return uint32(fp.F32.Convert(m, fp.F64, a)) })
	case FMAOddF32:
		ternary(o, func(a, b, c uint32) uint32 {
			down := uint32(fp.F32.FMA(fp.Down, uint64(a), uint64(b), uint64(c)))
			up := uint32(fp.F32.FMA(fp.Up, uint64(a), uint64(b), uint64(c)))
			if down&1 == 1 {
				return down
			}
			return up
		})
	}
}

func permuteBytes(low, high, selector uint32) (result uint32) {
	for i := range 4 {
		pick := selector >> (4 * i)
		chosen := uint8((uint64(high)<<32 | uint64(low)) >> (pick % 8 * 8))
		if pick&8 != 0 {
			chosen = uint8(int8(chosen) >> 7)
		}
		result |= uint32(chosen) << (8 * i)
	}
	return result
}

func divide(a, b uint32) uint32 {
	if b == 0 {
		return fullMask
	}
	return a / b
}
