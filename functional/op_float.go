package functional

import (
	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var roundings = map[string]fp.Mode{"rn": fp.Nearest, "rz": fp.Zero, "rm": fp.Down, "rp": fp.Up}

// takeRounding sets the mode from .rn, .rz, .rm or .rp, and reports whether there was one.
func (b *builder) takeRounding() bool {
	direction, given := roundings[b.option("rn", "rz", "rm", "rp")]
	b.mode |= direction
	return given
}

// takeFlush sets the mode from .ftz, for the types that can have it.
func (b *builder) takeFlush(t ptx.Type) {
	if (t == ptx.F32 || t == ptx.F16 || t == ptx.F16x2) && b.has("ftz") {
		b.mode |= fp.Flush
	}
}

func isHalf(t ptx.Type) bool   { return t.Float() && t != ptx.F32 && t != ptx.F64 }
func isPacked(t ptx.Type) bool { return t == ptx.F16x2 || t == ptx.BF16x2 }

// eachFloat emits f on a scalar, or on both halves of a packed type. Sources that f does not need may be left out.
func (b *builder) eachFloat(d value, f func(x, y, z uint64) uint64, sources ...value) {
	packed := isPacked(d.t)
	b.lanewise(d, sources, func(s *laneScratch, mask uint32) {
		const half = 1<<16 - 1
		for ; mask != 0; mask &= mask - 1 {
			i := firstLane(mask)
			if x, y, z := s.in[0][i], s.in[1][i], s.in[2][i]; packed {
				s.out[i] = f(x&half, y&half, z&half) | f(x>>16&half, y>>16&half, z>>16&half)<<16
			} else {
				s.out[i] = f(x, y, z)
			}
		}
	})
}

// rectify is .relu: it makes negative numbers +0, and keeps NaNs.
func rectify(format fp.Format, x uint64) uint64 {
	if x&format.Sign() != 0 && !format.IsNaN(x) {
		return 0
	}
	return x
}

var floatOperations = map[string]struct {
	single, double simd.Code
	exact          func(f fp.Format, m fp.Mode, x, y, z uint64) uint64
}{
	"add": {simd.AddF32, simd.AddF64, func(f fp.Format, m fp.Mode, x, y, _ uint64) uint64 { return f.Add(m, x, y) }},
	"sub": {simd.SubF32, simd.SubF64, func(f fp.Format, m fp.Mode, x, y, _ uint64) uint64 { return f.Sub(m, x, y) }},
	"mul": {simd.MulF32, simd.MulF64, func(f fp.Format, m fp.Mode, x, y, _ uint64) uint64 { return f.Mul(m, x, y) }},
	"fma": {simd.FMAF32, simd.FMAF64, fp.Format.FMA},
}

// floatArithmetic decodes add, sub and mul. Each is rounded on its own, though the assembler may fuse them.
func floatArithmetic(b *builder) {
	t := b.takeType(floatTypes...)
	b.takeRounding()
	b.arithmetic(b.syntax.Opcode, b.dst(0, t), b.src(1, t), b.src(2, t))
}

// fusedMultiplyAdd decodes fma, and mad on floats.
func fusedMultiplyAdd(b *builder) {
	t := b.takeType(floatTypes...)
	if !b.takeRounding() {
		b.refuse("one of .rn, .rz, .rm, .rp is required")
	}
	b.arithmetic("fma", b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, t))
}

func (b *builder) arithmetic(name string, d value, sources ...value) {
	t, operation := d.t, floatOperations[name]
	if isHalf(t) && b.mode != fp.Nearest {
		b.refuse("half precision rounds only with .rn")
	}
	b.takeFlush(t)
	saturates := t != ptx.F64 && formatOf(t) != fp.BF16 && b.has("sat")
	if !isHalf(t) {
		if b.op(sized(t, operation.single, operation.double), d, sources...); saturates {
			b.op(simd.SaturateF32, d, d)
		}
		return
	}
	format, mode, rectifies := formatOf(t), b.mode, name == "fma" && b.has("relu")
	b.eachFloat(d, func(x, y, z uint64) uint64 {
		switch result := operation.exact(format, mode, x, y, z); {
		case saturates:
			return format.Saturate(result)
		case rectifies:
			return rectify(format, result)
		default:
			return result
		}
	}, sources...)
}

// floatSign decodes abs and neg.
func floatSign(b *builder) {
	t := b.takeType(floatTypes...)
	b.takeFlush(t)
	d, x, format, mode := b.dst(0, t), b.src(1, t), formatOf(t), b.mode
	code, exact := simd.AbsF32, format.Abs
	if b.syntax.Opcode == "neg" {
		code, exact = simd.NegF32, format.Neg
	}
	if t == ptx.F32 {
		b.op(code, d, x)
		return
	}
	b.eachFloat(d, func(x, _, _ uint64) uint64 { return exact(mode, x) }, x)
}

func floatMinMax(b *builder) {
	t := b.takeType(floatTypes...)
	b.takeFlush(t)
	keepsNaN, xorsSigns := t != ptx.F64 && b.has("NaN"), t != ptx.F64 && b.has("xorsign")
	if xorsSigns {
		b.choice("abs")
	}
	d, x, y, format, mode := b.dst(0, t), b.src(1, t), b.src(2, t), formatOf(t), b.mode
	code, exact := simd.MinF32, format.Min
	if b.syntax.Opcode == "max" {
		code, exact = simd.MaxF32, format.Max
	}
	if t == ptx.F32 && !keepsNaN && !xorsSigns {
		b.op(code, d, x, y)
		return
	}
	b.eachFloat(d, func(x, y, _ uint64) uint64 {
		if keepsNaN && (format.IsNaN(x) || format.IsNaN(y)) {
			return format.NaN()
		}
		if !xorsSigns {
			return exact(mode, x, y)
		}
		magnitude := exact(mode, x&^format.Sign(), y&^format.Sign())
		if format.IsNaN(magnitude) {
			return magnitude
		}
		return magnitude | (x^y)&format.Sign()
	}, x, y)
}

func copySign(b *builder) {
	t := b.takeType(ptx.F32, ptx.F64)
	d, and, sign := b.dst(0, t), sized(t, simd.And32, simd.And64), formatOf(t).Sign()
	b.combine("or", d, b.into(t, and, b.src(1, t), b.constant(t, sign)), b.into(t, and, b.src(2, t), b.constant(t, sign-1)))
}
