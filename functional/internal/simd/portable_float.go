package simd

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

func source32(m fp.Mode, a uint32) uint32 {
	if m&fp.Flush != 0 && a&infinity32 == 0 {
		return a & sign32
	}
	return a
}

// nativeFloat runs an operation to nearest and without flushing, if Go's own arithmetic can, and reports whether it
// did.
func nativeFloat(code Code, o operands) bool {
	switch code {
	case AddF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(a + b) })
	case SubF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(a - b) })
	case MulF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(a * b) })
	case FMAF32:
		ternary(o, fp.FMA32)
	case DivF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(a / b) })
	case SqrtF32:
		unary(o, func(a float32) uint32 { return fp.Bits32(sqrt32(a)) })
	case MinF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(min(numberOr(a, b), numberOr(b, a))) })
	case MaxF32:
		binary(o, func(a, b float32) uint32 { return fp.Bits32(max(numberOr(a, b), numberOr(b, a))) })
	case AbsF32:
		unary(o, func(a float32) uint32 { return fp.Bits32(abs(a)) })
	case NegF32:
		unary(o, func(a float32) uint32 { return fp.Bits32(-a) })
	case AddF64:
		binary(o, func(a, b float64) uint64 { return bits64(a+b, b, a, a) })
	case SubF64:
		binary(o, func(a, b float64) uint64 { return bits64(a-b, b, a, a) })
	case MulF64:
		binary(o, func(a, b float64) uint64 { return bits64(a*b, b, a, a) })
	case FMAF64:
		ternary(o, func(a, b, c float64) float64 { return math.Float64frombits(bits64(math.FMA(a, b, c), b, c, a)) })
	case DivF64:
		binary(o, func(a, b float64) uint64 { return bits64(a/b, a, b, b) })
	case SqrtF64:
		unary(o, func(a float64) uint64 { return bits64(math.Sqrt(a), a, a, a) })
	case S32ToF32:
		unary(o, func(a int32) float32 { return float32(a) })
	case U32ToF32:
		unary(o, func(a uint32) float32 { return float32(a) })
	default:
		return false
	}
	return true
}

func numberOr(a, b float32) float32 {
	if a != a {
		return b
	}
	return a
}

func sqrt32(a float32) float32 { return float32(math.Sqrt(float64(a))) }

// bits64 encodes an f64 result, given the operands in the order in which their NaNs win.
func bits64(result, first, second, third float64) uint64 {
	if math.IsNaN(result) {
		return fp.F64.NaN(math.Float64bits(first), math.Float64bits(second), math.Float64bits(third))
	}
	return math.Float64bits(result)
}

func exactFloat(code Code, m fp.Mode, o operands) {
	switch code {
	case AddF32, SubF32, MulF32, DivF32, MinF32, MaxF32:
		f := exactBinary[code]
		binary(o, func(a, b uint32) uint32 { return uint32(f(fp.F32, m, uint64(a), uint64(b))) })
	case AddF64, SubF64, MulF64, DivF64:
		f := exactBinary[code]
		binary(o, func(a, b uint64) uint64 { return f(fp.F64, m, a, b) })
	case FMAF32:
		ternary(o, func(a, b, c uint32) uint32 { return uint32(fp.F32.FMA(m, uint64(a), uint64(b), uint64(c))) })
	case FMAF64:
		ternary(o, func(a, b, c uint64) uint64 { return fp.F64.FMA(m, a, b, c) })
	case SqrtF32, AbsF32, NegF32, RoundF32:
		f := exactUnary[code]
		unary(o, func(a uint32) uint32 { return uint32(f(fp.F32, m, uint64(a))) })
	case SqrtF64:
		unary(o, func(a uint64) uint64 { return fp.F64.Sqrt(m, a) })
	case SaturateF32:
		unary(o, func(a uint32) uint32 { return uint32(fp.F32.Saturate(uint64(source32(m, a)))) })
	case S32ToF32:
		unary(o, func(a int32) uint32 { return uint32(fp.F32.FromInteger(m, uint64(a), true)) })
	case U32ToF32:
		unary(o, func(a uint32) uint32 { return uint32(fp.F32.FromInteger(m, uint64(a), false)) })
	case F32ToS32, F32ToU32:
		unary(o, func(a uint32) uint32 { return uint32(fp.F32.ToInteger(m, uint64(a), 32, code == F32ToS32)) })
	case Exp2F32, Log2F32, SinF32, CosF32, RsqrtF32:
		f := approximations[code]
		unary(o, func(a uint32) uint32 { return source32(m, fp.Bits32(f(math.Float32frombits(source32(m, a))))) })
	}
}

var exactBinary = [codeCount]func(fp.Format, fp.Mode, uint64, uint64) uint64{
	AddF32: fp.Format.Add, SubF32: fp.Format.Sub, MulF32: fp.Format.Mul, DivF32: fp.Format.Div,
	AddF64: fp.Format.Add, SubF64: fp.Format.Sub, MulF64: fp.Format.Mul, DivF64: fp.Format.Div,
	MinF32: fp.Format.Min, MaxF32: fp.Format.Max,
}

var exactUnary = [codeCount]func(fp.Format, fp.Mode, uint64) uint64{
	SqrtF32: fp.Format.Sqrt, AbsF32: fp.Format.Abs, NegF32: fp.Format.Neg, RoundF32: fp.Format.RoundToIntegral,
}

var approximations = [codeCount]func(float32) float32{
	Exp2F32: exp2, Log2F32: log2, SinF32: sin, CosF32: cos, RsqrtF32: rsqrt,
}
