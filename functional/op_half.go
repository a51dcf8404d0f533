package functional

import (
	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// Half precision runs on rows of f32. A sum or product has enough spare bits there that rounding it twice does no harm,
// and a fused one is rounded to odd first. Only .ftz, whose threshold is the half's own, goes lane by lane.

func (b *builder) word(bits uint64) value { return b.constant(ptx.U32, bits) }

// single returns the low or the high half of x as an f32. A bf16 keeps its bits, NaN or not.
func (b *builder) single(x value, high bool) value {
	switch brain := formatOf(x.t) == fp.BF16; {
	case brain && high:
		return b.into(ptx.F32, simd.And32, x, b.word(0xFFFF0000))
	case brain:
		return b.into(ptx.F32, simd.ShiftLeft32, x, b.word(16))
	case high:
		d := b.into(ptx.F32, simd.ShiftRightU32, x, b.word(16))
		b.op(simd.F16ToF32, d, d)
		return d
	}
	return b.into(ptx.F32, simd.F16ToF32, x)
}

// halfFinish is what happens to a half-precision result after rounding: .satfinite and .relu.
type halfFinish struct{ finite, rectifies bool }

// narrow emits d = x, from f32 to half precision in the current mode.
func (b *builder) narrow(d, x value, finish halfFinish) {
	format, code := formatOf(d.t), simd.F32ToF16
	if format == fp.BF16 {
		code = simd.F32ToBF16
	}
	if b.op(code, d, x); finish == (halfFinish{}) {
		return
	}
	chosen := b.temporary(ptx.Pred)
	if finish.finite {
		b.compareInto(chosen, b.into(ptx.U32, simd.And32, d, b.word(0x7FFF)), b.word(format.Infinity()), fp.Equal)
		b.op(simd.Select32, d, b.into(d.t, simd.Sub32, d, b.word(1)), d, chosen)
	}
	if finish.rectifies { // a NaN has no sign by now
		b.compareInto(chosen, d.as(ptx.U32), b.word(format.Sign()), fp.Less)
		b.op(simd.Select32, d, d, b.word(0), chosen)
	}
}

// narrowEach sets a scalar d, or both halves of a packed one, from what compute gives in f32.
func (b *builder) narrowEach(d value, finish halfFinish, compute func(high bool) value) {
	if !isPacked(d.t) {
		b.narrow(d, compute(false), finish)
		return
	}
	halves := [2]value{b.temporary(d.t), b.temporary(d.t)}
	for i, half := range halves {
		held := b.temporaryCounts
		b.narrow(half, compute(i == 1), finish)
		b.temporaryCounts = held
	}
	b.op(simd.ShiftLeft32, halves[1], halves[1], b.word(16))
	b.op(simd.Or32, d, halves[0], halves[1])
}

// inSingle emits an f32 operation on half-precision operands.
func (b *builder) inSingle(code simd.Code, saturates, rectifies bool, d value, sources ...value) {
	b.narrowEach(d, halfFinish{rectifies: rectifies}, func(high bool) value {
		singles := make([]value, len(sources))
		for i, source := range sources {
			singles[i] = b.single(source, high)
		}
		if b.op(code, singles[0], singles...); saturates {
			b.op(simd.SaturateF32, singles[0], singles[0])
		}
		return singles[0]
	})
}

// outOfBounds is the NaN that fma.oob looks for, with either sign and in either format.
const outOfBounds = 0x7FF7

func (b *builder) halfArithmetic(name string, d value, sources ...value) {
	format, mode, operation, fused := formatOf(d.t), b.mode, floatOperations[name], name == "fma"
	if mode&^fp.Flush != fp.Nearest {
		b.refuse("half precision rounds only with .rn")
	}
	saturates := format == fp.F16 && b.has("sat")
	rectifies, clearsOutside := fused && !saturates && b.has("relu"), fused && b.has("oob")
	if code := operation.single; mode == fp.Nearest && !clearsOutside {
		if fused {
			code = simd.FMAOddF32
		}
		b.inSingle(code, saturates, rectifies, d, sources...)
		return
	}
	b.eachFloat(d, func(x, y, z uint64) uint64 {
		switch result := operation.exact(format, mode, x, y, z); {
		case clearsOutside && (x&^format.Sign() == outOfBounds || y&^format.Sign() == outOfBounds):
			return 0
		case saturates:
			return format.Saturate(result)
		case rectifies:
			return rectify(format, result)
		default:
			return result
		}
	}, sources...)
}

// toByte rounds an f32 to nearest in an 8-bit format, and saturates. Added to a power of two whose last place is the
// result's, a magnitude is rounded by the CPU, and leaves its significand in the low bits of the sum.
func (b *builder) toByte(t ptx.Type, x value, rectifies bool) value {
	const exponentField, sign, notANumber = 0x7F800000, 0x80, 0x7F
	format, fraction := formatOf(t), map[ptx.Type]uint64{ptx.E4M3x2: 3, ptx.E5M2x2: 2}[t]
	inSingle := func(encoded uint64) value { return b.word(fp.F32.Convert(fp.Nearest, format, encoded)) }
	leastNormal, dropped := inSingle(1<<fraction), 23-fraction
	result, isNaN := b.into(ptx.U32, simd.And32, x, b.word(1<<31-1)), b.temporary(ptx.Pred)
	b.op(simd.MinU32, result, result, inSingle(format.Infinity()-1))
	exponent := b.into(ptx.U32, simd.And32, result, b.word(exponentField))
	b.op(simd.MaxU32, exponent, exponent, leastNormal)
	scratch := b.into(ptx.U32, simd.Add32, exponent, b.word(dropped<<23))
	b.op(simd.AddF32, result, result, scratch)
	b.op(simd.Sub32, result, result, scratch)
	b.op(simd.Sub32, exponent, exponent, leastNormal)
	b.op(simd.ShiftRightU32, exponent, exponent, b.word(dropped))
	b.op(simd.Add32, result, result, exponent)
	if b.op(simd.ShiftRightU32, scratch, x, b.word(31)); rectifies {
		b.op(simd.Sub32, scratch, scratch, b.word(1))
		b.op(simd.And32, result, result, scratch)
	} else {
		b.op(simd.Mad32, result, scratch, b.word(sign), result)
	}
	b.compareInto(isNaN, x, x, fp.Unordered)
	b.op(simd.Select32, result, b.word(notANumber), result, isNaN)
	return result
}
