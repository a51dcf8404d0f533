package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func bitKernels() {
	lanewise("PermuteBytes32", narrow, func(i int) Op { return permuteBytes(load(a(i)), load(b(i)), c(i)) })
	lanewise("CountOnes32", narrow, func(i int) Op { return countOnes(load(a(i))) })
	lanewise("BitLength32", narrow, func(i int) Op {
		x := load(a(i))
		for shift := U8(1); shift < 32; shift *= 2 {
			x = do(VPOR, x, do(VPSRLD, x, shift))
		}
		return countOnes(x)
	})
	lanewise("DivU32", narrow, func(i int) Op {
		return do(VPOR, divide(a(i), b(i)), do(VPCMPEQD, b(i), splat(0)))
	})
}

func permuteBytes(low, high, selector Op) Op {
	spread := func(x Op, shift U8, keep uint32) Op { return do(VPAND, do(VPOR, x, do(VPSLLD, x, shift)), splat(keep)) }
	nibbles := spread(spread(do(VPAND, selector, splat(0xFFFF)), 8, 0x00FF00FF), 4, 0x0F0F0F0F)
	wordStarts := constant(func(i int) uint32 { return uint32(i%4) * 0x04040404 })
	index := do(VPOR, do(VPAND, nibbles, splat(0x03030303)), wordStarts)
	chosen := do(VPBLENDVB, do(VPSHUFB, low, index), do(VPSHUFB, high, index), do(VPSLLD, nibbles, U8(7-2)))
	return do(VPBLENDVB, chosen, do(VPCMPGTB, splat(0), chosen), do(VPSLLD, nibbles, U8(7-3)))
}

func countOnes(x Op) Op {
	inNibble := constant(func(i int) uint32 { return []uint32{0x02010100, 0x03020201, 0x03020201, 0x04030302}[i%4] })
	count := func(x Op) Op { return do(VPSHUFB, inNibble, do(VPAND, x, splat(0x0F0F0F0F))) }
	inBytes := do(VPADDB, count(x), count(do(VPSRLD, x, U8(4))))
	return do(VPMADDWD, do(VPMADDUBSW, inBytes, splat(0x01010101)), splat(0x00010001))
}

// divide works in f64, where no rounding can carry a quotient of words across a whole number. The CPU converts only
// signed words, so the numbers are moved by 2^31 on the way in and out.
func divide(x, y Op) Op {
	offset := splat64(0x41E << 52)
	x, y = do(VPXOR, x, splat(sign32)), do(VPXOR, y, splat(sign32))
	quotients := func(x, y Op) Op {
		widen := func(v Op) Op { return do(VADDPD, do(VCVTDQ2PD, lowHalf(v)), offset) }
		return narrowed(VCVTTPD2DQY, do(VSUBPD, do(VROUNDPD, do(VDIVPD, widen(x), widen(y)), U8(zero)), offset))
	}
	return do(VPXOR, joined(quotients(x, y), quotients(highHalf(x), highHalf(y))), splat(sign32))
}
