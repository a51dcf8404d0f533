package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func formatKernels() {
	single("F16ToF32", 0, func(i int) Op {
		x := do(VPAND, a(i), splat(0xFFFF))
		return do(VCVTPH2PS, lowHalf(do(VPERMQ, do(VPACKUSDW, x, x), U8(0x08))))
	})
	for _, direction := range []int{nearest, down, up, zero} {
		toHalf("F32ToF16", direction, func(x Op) Op {
			packed := XMM()
			VCVTPS2PH(U8(direction), x, packed)
			return do(VPMOVZXWD, packed)
		})
		toHalf("F32ToBF16", direction, func(x Op) Op { return do(VPSRLD, roundedAt16(x, direction), U8(16)) })
	}
	lanewise("F32ToF64", wide, func(i int) Op { return widened("A", i) })
	lanewise("F64ToF32", narrow, func(i int) Op {
		return joined(narrowed(VCVTPD2PSY, a(2*i)), narrowed(VCVTPD2PSY, a(2*i+1)))
	})
	single("FMAOddF32", 0, fmaToOdd)
}

func toHalf(code string, direction int, convert func(Op) Op) {
	rowKernel(code, direction, narrow, func() []Op {
		return narrow.each(func(i int) Op {
			x := load(a(i))
			return narrow.blend(convert(x), splat(0x7FFF), isNaN(x))
		})
	})
}

// roundedAt16 adds what makes dropping the low 16 bits round in a direction.
func roundedAt16(x Op, direction int) Op {
	switch direction {
	case nearest:
		return do(VPADDD, do(VPADDD, x, splat(0x7FFF)), do(VPAND, do(VPSRLD, x, U8(16)), splat(1)))
	case down:
		return do(VPADDD, x, do(VPAND, do(VPSRAD, x, U8(31)), splat(0xFFFF)))
	case up:
		return do(VPADDD, x, do(VPANDN, do(VPSRAD, x, U8(31)), splat(0xFFFF)))
	}
	return x
}

// widened takes four f32 lanes of a source as f64.
func widened(name string, i int) Op { return do(VCVTPS2PD, operand(name).Offset(16*i)) }

// narrowed emits a conversion that fills the low half of a vector.
func narrowed[I instruction](convert I, x Op) Op {
	result := YMM()
	switch convert := any(convert).(type) {
	case func(...Op):
		convert(x, result.AsX())
	case func(Op, Op):
		convert(x, result.AsX())
	}
	return result
}

func joined(low, high Op) Op { return do(VINSERTI128, low, lowHalf(high), U8(1)) }

// fmaToOdd finds what the rounded result is short of in f64, where the product is exact and Knuth's two-sum recovers
// the error of the addition.
func fmaToOdd(i int) Op {
	result := fma(a(i), b(i), c(i))
	var inexact, tooFar [2]Op
	for half, part := range []Op{result, highHalf(result)} {
		product, addend := do(VMULPD, widened("A", 2*i+half), widened("B", 2*i+half)), widened("C", 2*i+half)
		sum := do(VADDPD, product, addend)
		added := do(VSUBPD, sum, product)
		lost := do(VADDPD, do(VSUBPD, product, do(VSUBPD, sum, added)), do(VSUBPD, addend, added))
		rounded := do(VCVTPS2PD, lowHalf(part))
		rest := do(VADDPD, do(VSUBPD, sum, rounded), lost)
		inexact[half] = do(VCMPPD, rest, splat(0), holds[less|greater])
		tooFar[half] = do(VCMPPD, do(VMULPD, rest, rounded), splat(0), holds[less])
	}
	truncated := do(VPADDD, result, halves(tooFar[0], tooFar[1], evenWords))
	return do(VPOR, truncated, do(VPSRLD, halves(inexact[0], inexact[1], evenWords), U8(31)))
}
