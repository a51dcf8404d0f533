package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These follow approx.go of package simd, which explains them and owns the coefficients. Variant 1 flushes.

func approximationKernels() {
	single("Exp2F32", 0, func(i int) Op { return exp2(a(i)) })
	single("Exp2F32", 1, func(i int) Op { return exp2Flushing(load(a(i))) })
	single("Log2F32", 0, func(i int) Op {
		x := load(a(i))
		tiny := is(x, less, number(0x1p-126))
		return log2(narrow.blend(x, do(VMULPS, x, number(1<<23)), tiny), do(VPAND, tiny, splat(23)))
	})
	single("Log2F32", 1, func(i int) Op { return log2(flushed(a(i)), splat(0)) })
	for variant, read := range []func(Op) Op{load, flushed} {
		single("SinF32", variant, func(i int) Op { return sin(read(a(i))) })
		single("RsqrtF32", variant, func(i int) Op { return do(VDIVPS, number(1), do(VSQRTPS, read(a(i)))) })
	}
	single("CosF32", 0, func(i int) Op { return quarterSine(do(VSUBPS, number(0.25), magnitude(turns(load(a(i)))))) })
}

func coefficient(series string, i int) Op {
	return do(VBROADCASTSS, global("series+coefficients_"+series).Offset(4*i))
}

func horner(series string, terms int, x Op) Op {
	sum := coefficient(series, 0)
	for i := 1; i < terms; i++ {
		sum = fma(sum, x, coefficient(series, i))
	}
	return sum
}

// clamp keeps a NaN.
func clamp(x Op, low, high float32) Op { return do(VMAXPS, number(low), do(VMINPS, number(high), x)) }

// splitPower returns 2^x as a factor near 1 and a whole exponent.
func splitPower(x Op) (factor, exponent Op) {
	whole := round(x, nearest)
	return horner("exp2", 7, do(VSUBPS, x, whole)), do(VCVTTPS2DQ, whole)
}

func exp2(x Op) Op {
	powerOfTwo := func(n Op) Op { return do(VPADDD, do(VPSLLD, n, U8(23)), number(1)) }
	factor, n := splitPower(clamp(x, -152, 129))
	half := do(VPSRAD, n, U8(1))
	return do(VMULPS, do(VMULPS, factor, powerOfTwo(half)), powerOfTwo(do(VPSUBD, n, half)))
}

// exp2Flushing has no subnormal results to round, so it scales by adding to the exponent field.
func exp2Flushing(x Op) Op {
	factor, n := splitPower(do(VMINPS, number(128), x))
	return do(VPANDN, is(x, less, number(-126)), do(VPADDD, factor, do(VPSLLD, n, U8(23))))
}

// log2 takes an x that was multiplied by 2^scaled.
func log2(x, scaled Op) Op {
	const halfRoot2 = 0x3F3504F3
	exponent := do(VPSRAD, do(VPSUBD, x, splat(halfRoot2)), U8(23))
	f := do(VSUBPS, do(VPSUBD, x, do(VPSLLD, exponent, U8(23))), number(1))
	result := fma(horner("log2", 9, f), f, do(VCVTDQ2PS, do(VPSUBD, exponent, scaled)))
	result = narrow.blend(result, x, is(x, equal, splat(infinity32)))
	result = narrow.blend(result, splat(sign32|infinity32), is(x, equal, splat(0)))
	return do(VPOR, result, is(x, less|unordered, splat(0)))
}

func turns(x Op) Op {
	fraction := func(x Op) Op { return do(VSUBPS, x, round(x, nearest)) }
	perRadian := coefficient("turn", 0)
	high := do(VMULPS, x, perRadian)
	low := fma(x, coefficient("turn", 1), fma(x, perRadian, do(VPXOR, high, splat(sign32))))
	return fraction(do(VADDPS, fraction(high), low))
}

func quarterSine(r Op) Op { return clamp(do(VMULPS, r, horner("sine", 5, do(VMULPS, r, r))), -1, 1) }

func sin(x Op) Op {
	r := turns(x)
	folded := do(VMAXPS, do(VMINPS, r, do(VSUBPS, number(0.5), r)), do(VSUBPS, number(-0.5), r))
	return narrow.blend(quarterSine(folded), x, is(magnitude(x), less, number(0x1p-12)))
}
