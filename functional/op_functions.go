package functional

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// takeAccuracy takes a rounding or one of the approximate forms, which it returns. We round those to nearest, which is
// within every bound that the manual gives.
func (b *builder) takeAccuracy(t ptx.Type, approximate ...string) string {
	form := ""
	if t == ptx.F32 {
		form = b.option(approximate...)
	}
	if b.takeFlush(t); form == "" && !b.takeRounding() {
		b.refuse("a rounding or .approx is required")
	}
	return form
}

func floatDivide(b *builder) {
	t := b.takeType(ptx.F32, ptx.F64)
	form := b.takeAccuracy(t, "approx", "full")
	d, x, y := b.dst(0, t), b.src(1, t), b.src(2, t)
	if form == "approx" {
		// The hardware multiplies by a reciprocal that it has flushed, so a divisor above 2^126 acts as an infinity.
		const largest, sign = 0x7E800000, 1 << 31
		mode, huge := b.mode, b.temporary(ptx.Pred)
		b.mode = fp.Nearest
		b.compareInto(huge, b.into(t, simd.And32, y, b.constant(t, sign-1)), b.constant(t, largest), comparisons["gt"])
		y, b.mode = b.into(t, simd.Select32, b.into(t, simd.MulF32, y, b.constant(t, largest)), y, huge), mode
	}
	b.op(sized(t, simd.DivF32, simd.DivF64), d, x, y)
}

func reciprocal(b *builder) {
	t := b.takeType(ptx.F32, ptx.F64)
	if t == ptx.F64 && b.has("approx") {
		b.choice("ftz")
		b.onHighWord(func(x uint64) uint64 { return fp.F64.Div(fp.Flush, fp.F64.One(), x) })
		return
	}
	if b.takeAccuracy(t, "approx"); t == ptx.F64 {
		b.has("ftz") // the assembler takes it and keeps subnormals
	}
	b.op(sized(t, simd.DivF32, simd.DivF64), b.dst(0, t), b.constant(t, formatOf(t).One()), b.src(1, t))
}

// onHighWord emits an .approx.ftz.f64 function, which reads and writes only the upper 32 bits.
func (b *builder) onHighWord(f func(x uint64) uint64) {
	const high = 0xFFFFFFFF << 32
	b.compute1(b.dst(0, ptx.F64), b.src(1, ptx.F64), func(x uint64) uint64 {
		if result := f(x & high); !fp.F64.IsNaN(result) {
			return result & high
		}
		return fp.NaN32 << 32
	})
}

func squareRoot(b *builder) {
	t := b.takeType(ptx.F32, ptx.F64)
	b.takeAccuracy(t, "approx")
	b.op(sized(t, simd.SqrtF32, simd.SqrtF64), b.dst(0, t), b.src(1, t))
}

func reciprocalRoot(b *builder) {
	if b.nextType() != ptx.F64 {
		approximation(b)
		return
	}
	b.choice("approx")
	t, one := b.takeType(ptx.F64), fp.F64.One()
	if b.has("ftz") {
		b.onHighWord(func(x uint64) uint64 { return fp.F64.Div(fp.Nearest, one, fp.F64.Sqrt(fp.Flush, x)) })
		return
	}
	b.op(simd.DivF64, b.dst(0, t), b.constant(t, one), b.into(t, simd.SqrtF64, b.src(1, t)))
}

var approximations = map[string]simd.Code{
	"sin": simd.SinF32, "cos": simd.CosF32, "lg2": simd.Log2F32, "ex2": simd.Exp2F32, "rsqrt": simd.RsqrtF32,
}

func approximation(b *builder) {
	b.choice("approx")
	t := b.takeType(ptx.F32)
	b.takeFlush(t)
	b.op(approximations[b.syntax.Opcode], b.dst(0, t), b.src(1, t))
}

func exponential(b *builder) {
	if !isHalf(b.nextType()) {
		approximation(b)
		return
	}
	b.choice("approx")
	t, mode := b.takeType(halfTypes...), fp.Nearest
	if formatOf(t) == fp.BF16 {
		b.choice("ftz")
		mode = fp.Flush // which has the same threshold in f32
	}
	b.throughSingle(t, func(x value) value {
		b.mode = mode
		power := b.into(ptx.F32, simd.Exp2F32, x)
		b.mode = fp.Nearest
		return power
	})
}

func hyperbolicTangent(b *builder) {
	b.choice("approx")
	b.throughSingle(b.takeType(ptx.F32, ptx.F16, ptx.F16x2, ptx.BF16, ptx.BF16x2), func(x value) value {
		const sign = 1 << 31
		number := func(f float32) value { return b.constant(ptx.F32, uint64(math.Float32bits(f))) }
		in := func(code simd.Code, sources ...value) value { return b.into(ptx.F32, code, sources...) }
		one, magnitude := number(1), in(simd.And32, x, b.word(sign-1))

		decay := in(simd.Exp2F32, in(simd.MulF32, magnitude, number(-2*math.Log2E)))
		ratio := in(simd.DivF32, in(simd.SubF32, one, decay), in(simd.AddF32, one, decay))
		ratio = in(simd.Or32, ratio, in(simd.And32, x, b.word(sign)))

		// Near 0 that difference loses its digits, so Taylor's series takes over. It also passes on a NaN.
		square, series := in(simd.MulF32, x, x), number(62./2835)
		for _, term := range []float32{-17. / 315, 2. / 15, -1. / 3, 1} {
			series = in(simd.FMAF32, series, square, number(term))
		}
		far := b.temporary(ptx.Pred)
		b.compareInto(far, magnitude, number(0.25), comparisons["gt"])
		return in(simd.Select32, ratio, in(simd.MulF32, x, series), far)
	})
}

// throughSingle emits a function of one operand that is worked out in f32.
func (b *builder) throughSingle(t ptx.Type, f func(value) value) {
	d, x := b.dst(0, t), b.src(1, t)
	if t == ptx.F32 {
		b.op(simd.Move32, d, f(x))
		return
	}
	b.narrowEach(d, halfFinish{}, func(high bool) value { return f(b.single(x, high)) })
}
