package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The directions of fp.Mode, which are also those of VROUNDPS.
const (
	nearest = iota
	down
	up
	zero
)

// These match program.go of package simd.
const (
	selfFlushing  = 16
	usualMXCSR    = 0x1FBF
	flushingMXCSR = 0x9FFF
)

func is(x Op, relations int, y Op) Op { return do(VCMPPS, x, y, holds[relations]) }
func isNaN(x Op) Op                   { return is(x, unordered, x) }
func round(x Op, direction int) Op    { return do(VROUNDPS, x, U8(direction)) }
func magnitude(x Op) Op               { return do(VPAND, x, splat(sign32-1)) }

// fma returns x*y + z, in z's register if it has one.
func fma(x, y, z Op) Op {
	sum := load(z)
	VFMADD231PS(y, load(x), sum)
	return sum
}

// flushed turns a subnormal into a zero of its sign, whatever the CPU's mode.
func flushed(x Op) Op {
	x = load(x)
	tiny := do(VPCMPEQD, do(VPAND, x, splat(infinity32)), splat(0))
	return do(VPANDN, do(VPSRLD, tiny, U8(1)), x)
}

// mendNaNs passes each vector of a row through mend, in the rare case that the row holds a NaN.
func (w width) mendNaNs(row []Op, mend func(i int, result Op) Op) []Op {
	compare := VCMPPS
	if w == wide {
		compare = VCMPPD
	}
	var pairs []Op
	for i := 0; i < len(row); i += 2 {
		pairs = append(pairs, do(compare, row[i], row[i+1], holds[unordered]))
	}
	found := fold(VPOR, pairs)
	VTESTPS(found, found)
	JEQ(LabelRef("numbers"))
	for i, result := range row {
		VMOVDQU(mend(i, result), result)
	}
	Label("numbers")
	return row
}

// canonical makes every NaN of an f32 row 0x7FFFFFFF.
func canonical(row []Op) []Op {
	return narrow.mendNaNs(row, func(_ int, x Op) Op { return narrow.blend(x, splat(sign32-1), isNaN(x)) })
}

// single defines an operation with an f32 result.
func single(code string, variant int, f func(i int) Op) {
	rowKernel(code, variant, narrow, func() []Op { return canonical(narrow.each(f)) })
}

// arithmetic defines an f32 operation that follows the CPU's mode, and its self-flushing variant. That one changes the
// mode and computes again only if a source or a result is neither zero nor above the least normal number.
func arithmetic(code string, f func(i int) Op, sources ...func(i int) Op) {
	single(code, 0, f)
	rowKernel(code, selfFlushing, narrow, func() []Op {
		row, minusTwo := narrow.each(f), load(splat(1<<32-2))
		// Times -2, a pattern loses its sign, zero stays zero, and the next smallest become the greatest.
		greatest := fold(VPMAXUD, narrow.each(func(i int) Op {
			keys := []Op{do(VPMULLD, minusTwo, row[i])}
			for _, source := range sources {
				keys = append(keys, do(VPMULLD, minusTwo, source(i)))
			}
			return fold(VPMAXUD, keys)
		}))
		tiny := do(VPCMPEQD, do(VPSRLD, greatest, U8(24)), splat(0xFF))
		VTESTPS(tiny, tiny)
		JEQ(LabelRef("normal"))
		VLDMXCSR(splat(flushingMXCSR))
		for i, result := range row {
			VMOVDQU(f(i), result)
		}
		VLDMXCSR(splat(usualMXCSR))
		Label("normal")
		return canonical(row)
	})
}

// double defines an operation with an f64 result. The last NaN among the given sources wins; with none, x86 and the
// H100 agree.
func double(code string, f func(i int) Op, sources ...func(i int) Op) {
	rowKernel(code, 0, wide, func() []Op {
		return wide.mendNaNs(wide.each(f), func(i int, result Op) Op {
			for _, source := range sources {
				x := load(source(i))
				result = wide.blend(result, do(VPOR, x, splat64(1<<51)), do(VCMPPD, x, x, holds[unordered]))
			}
			return result
		})
	})
}

func floatKernels() {
	arithmetic("AddF32", binary(VADDPS), a, b)
	arithmetic("SubF32", binary(VSUBPS), a, b)
	arithmetic("MulF32", binary(VMULPS), a, b)
	arithmetic("FMAF32", func(i int) Op { return fma(a(i), b(i), c(i)) }, a, b, c)
	arithmetic("DivF32", binary(VDIVPS), a, b)
	arithmetic("SqrtF32", func(i int) Op { return do(VSQRTPS, a(i)) }, a)
	for variant, read := range []func(Op) Op{load, flushed} {
		single("MinF32", variant, func(i int) Op { return extreme(read(a(i)), read(b(i)), true) })
		single("MaxF32", variant, func(i int) Op { return extreme(read(a(i)), read(b(i)), false) })
		single("AbsF32", variant, func(i int) Op { return magnitude(read(a(i))) })
		single("NegF32", variant, func(i int) Op { return do(VPXOR, read(a(i)), splat(sign32)) })
		rowKernel("SaturateF32", variant, narrow, func() []Op {
			return narrow.each(func(i int) Op { return saturate(read(a(i))) })
		})
	}

	double("AddF64", binary(VADDPD), a, b)
	double("SubF64", binary(VSUBPD), a, b)
	double("MulF64", binary(VMULPD), a, b)
	double("FMAF64", func(i int) Op {
		sum := load(c(i))
		VFMADD231PD(b(i), load(a(i)), sum)
		return sum
	}, a, c, b)
	double("DivF64", binary(VDIVPD), b, a)
	lanewise("SqrtF64", wide, func(i int) Op { return do(VSQRTPD, a(i)) })

	conversionKernels()
}

// extreme compares bit patterns, which puts -0 below +0. Their order is reversed when both are negative.
func extreme(x, y Op, lesser bool) Op {
	x = narrow.blend(x, y, isNaN(x))
	y = narrow.blend(y, x, isNaN(y))
	above := do(VPXOR, do(VPCMPGTD, x, y), do(VPAND, x, y))
	if lesser {
		return narrow.blend(x, y, above)
	}
	return narrow.blend(y, x, above)
}

func saturate(x Op) Op {
	return do(VPANDN, isNaN(x), do(VPMINSD, do(VPMAXSD, x, splat(0)), number(1)))
}

func conversionKernels() {
	lanewise("S32ToF32", narrow, func(i int) Op { return do(VCVTDQ2PS, a(i)) })
	lanewise("U32ToF32", narrow, func(i int) Op {
		x := load(a(i))
		high, low := do(VCVTDQ2PS, do(VPSRLD, x, U8(16))), do(VCVTDQ2PS, do(VPAND, x, splat(0xFFFF)))
		return fma(high, number(1<<16), low)
	})
	for _, direction := range []int{nearest, down, up, zero} {
		truncatable := func(i int) Op {
			if direction == zero {
				return load(a(i))
			}
			return round(a(i), direction)
		}
		single("RoundF32", direction, func(i int) Op { return round(a(i), direction) })
		rowKernel("F32ToS32", direction, narrow, func() []Op {
			return narrow.each(func(i int) Op { return toSigned(truncatable(i)) })
		})
		rowKernel("F32ToU32", direction, narrow, func() []Op {
			return narrow.each(func(i int) Op { return toUnsigned(truncatable(i)) })
		})
	}
}

// toSigned and toUnsigned build on the CPU's giving 0x80000000 for whatever does not fit.
func toSigned(x Op) Op {
	return do(VPANDN, isNaN(x), do(VPXOR, do(VCVTTPS2DQ, x), is(x, greater|equal, number(1<<31))))
}

func toUnsigned(x Op) Op {
	x = do(VMAXPS, x, splat(0)) // takes the second for a NaN
	small, excess := do(VCVTTPS2DQ, x), do(VCVTTPS2DQ, do(VSUBPS, x, number(1<<31)))
	fitting := do(VPOR, small, do(VPAND, excess, do(VPSRAD, small, U8(31))))
	return do(VPOR, fitting, is(x, greater|equal, number(1<<32)))
}
