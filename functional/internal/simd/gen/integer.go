package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// lanewise defines an operation whose vectors are independent.
func lanewise(code string, w width, f func(i int) Op) {
	rowKernel(code, 0, w, func() []Op { return w.each(f) })
}

// binary is one instruction on A and B.
func binary[I instruction](emit I) func(int) Op {
	return func(i int) Op { return do(emit, a(i), b(i)) }
}

func integerKernels() {
	integer32Kernels()
	integer64Kernels()
}

func integer32Kernels() {
	lanewise("Move32", narrow, func(i int) Op { return load(a(i)) })
	lanewise("Add32", narrow, binary(VPADDD))
	lanewise("Sub32", narrow, binary(VPSUBD))
	lanewise("Mul32", narrow, binary(VPMULLD))
	lanewise("Mad32", narrow, func(i int) Op { return do(VPADDD, do(VPMULLD, a(i), b(i)), c(i)) })
	lanewise("MulHighU32", narrow, mulHigh(VPMULUDQ))
	lanewise("MulHighS32", narrow, mulHigh(VPMULDQ))
	lanewise("MinU32", narrow, binary(VPMINUD))
	lanewise("MinS32", narrow, binary(VPMINSD))
	lanewise("MaxU32", narrow, binary(VPMAXUD))
	lanewise("MaxS32", narrow, binary(VPMAXSD))
	lanewise("AbsS32", narrow, func(i int) Op { return do(VPABSD, a(i)) })
	lanewise("And32", narrow, binary(VPAND))
	lanewise("Or32", narrow, binary(VPOR))
	lanewise("Xor32", narrow, binary(VPXOR))
	lanewise("ShiftLeft32", narrow, binary(VPSLLVD))
	lanewise("ShiftRightU32", narrow, binary(VPSRLVD))
	lanewise("ShiftRightS32", narrow, binary(VPSRAVD))
	selection("Select32", narrow)
}

func integer64Kernels() {
	// These take four lanes of a Row.
	unsigned := func(name string, i int) Op { return do(VPMOVZXDQ, operand(name).Offset(16*i)) }
	signed := func(name string, i int) Op { return do(VPMOVSXDQ, operand(name).Offset(16*i)) }

	lanewise("Move64", wide, func(i int) Op { return load(a(i)) })
	lanewise("Add64", wide, binary(VPADDQ))
	lanewise("Sub64", wide, binary(VPSUBQ))
	lanewise("Mul64", wide, func(i int) Op { return mul64(load(a(i)), load(b(i))) })
	lanewise("And64", wide, binary(VPAND))
	lanewise("Or64", wide, binary(VPOR))
	lanewise("Xor64", wide, binary(VPXOR))
	lanewise("ShiftLeft64", wide, func(i int) Op { return do(VPSLLVQ, a(i), unsigned("B", i)) })
	lanewise("ShiftRightU64", wide, func(i int) Op { return do(VPSRLVQ, a(i), unsigned("B", i)) })
	lanewise("ShiftRightS64", wide, func(i int) Op {
		negative := do(VPCMPGTQ, splat(0), a(i))
		return do(VPXOR, negative, do(VPSRLVQ, do(VPXOR, negative, a(i)), unsigned("B", i)))
	})
	selection("Select64", wide)
	lanewise("MulWideU32", wide, func(i int) Op { return do(VPMULUDQ, unsigned("A", i), unsigned("B", i)) })
	lanewise("MulWideS32", wide, func(i int) Op { return do(VPMULDQ, unsigned("A", i), unsigned("B", i)) })
	lanewise("WidenU32", wide, func(i int) Op { return unsigned("A", i) })
	lanewise("WidenS32", wide, func(i int) Op { return signed("A", i) })
	lanewise("Low64", narrow, func(i int) Op { return halves(a(2*i), a(2*i+1), evenWords) })
	lanewise("High64", narrow, func(i int) Op { return halves(a(2*i), a(2*i+1), oddWords) })
	lanewise("Pack32", wide, func(i int) Op { return do(VPOR, unsigned("A", i), do(VPSLLQ, unsigned("B", i), U8(32))) })
}

func mulHigh(multiply func(...Op)) func(int) Op {
	return func(i int) Op {
		even := do(multiply, a(i), b(i))
		odd := do(multiply, do(VMOVSHDUP, a(i)), do(VMOVSHDUP, b(i)))
		return do(VPBLENDD, do(VMOVSHDUP, even), odd, U8(0xAA))
	}
}

func mul64(x, y Op) Op {
	cross := do(VPADDQ, do(VPMULUDQ, do(VPSRLQ, x, U8(32)), y), do(VPMULUDQ, do(VPSRLQ, y, U8(32)), x))
	return do(VPADDQ, do(VPMULUDQ, x, y), do(VPSLLQ, cross, U8(32)))
}

func selection(code string, w width) {
	rowKernel(code, 0, w, func() []Op {
		condition := do(VPBROADCASTD, operand("C"))
		return w.each(func(i int) Op { return w.blend(b(i), a(i), w.signs(condition, i)) })
	})
}
