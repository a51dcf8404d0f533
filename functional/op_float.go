package functional

import (
	"slices"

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

// roundingOptional has the versions of PTX in which mad.f32 rounds to nearest by default.
var roundingOptional = []string{"2.0", "2.1", "2.2", "2.3", "3.0", "3.1"}

// fusedMultiplyAdd decodes fma, and mad on floats.
func fusedMultiplyAdd(b *builder) {
	t := b.takeType(floatTypes...)
	legacy := b.syntax.Opcode == "mad" && t == ptx.F32 && slices.Contains(roundingOptional, b.module.syntax.Version)
	if !b.takeRounding() && !legacy {
		b.refuse("one of .rn, .rz, .rm, .rp is required")
	}
	b.arithmetic("fma", b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, t))
}

func (b *builder) arithmetic(name string, d value, sources ...value) {
	t, operation := d.t, floatOperations[name]
	if b.takeFlush(t); isHalf(t) {
		b.halfArithmetic(name, d, sources...)
	} else if b.op(sized(t, operation.single, operation.double), d, sources...); t == ptx.F32 && b.has("sat") {
		b.op(simd.SaturateF32, d, d)
	}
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
	switch {
	case t == ptx.F32:
		b.op(code, d, x)
	case t == ptx.F64:
		b.doubleSign(d, x, code == simd.NegF32)
	case mode == fp.Nearest:
		b.inSingle(code, false, false, d, x)
	default:
		b.eachFloat(d, func(x, _, _ uint64) uint64 { return exact(mode, x) }, x)
	}
}

// doubleSign quiets a NaN and leaves its sign alone, as the H100 does.
func (b *builder) doubleSign(d, x value, negates bool) {
	const sign, quiet = 1 << 63, 1 << 51
	code, operand, isNaN := simd.And64, uint64(sign-1), b.temporary(ptx.Pred)
	if negates {
		code, operand = simd.Xor64, sign
	}
	b.compareInto(isNaN, x, x, fp.Unordered)
	quieted := b.into(x.t, simd.Or64, x, b.constant(x.t, quiet))
	b.op(simd.Select64, d, quieted, b.into(x.t, code, x, b.constant(x.t, operand)), isNaN)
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
	switch {
	case xorsSigns:
	case t == ptx.F32 && keepsNaN:
		unordered := b.temporary(ptx.Pred)
		b.compareInto(unordered, x, y, fp.Unordered)
		b.op(simd.Select32, d, b.word(fp.NaN32), b.into(t, code, x, y), unordered)
		return
	case t == ptx.F32:
		b.op(code, d, x, y)
		return
	case isHalf(t) && !keepsNaN && mode == fp.Nearest:
		b.inSingle(code, false, false, d, x, y)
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
