package functional

import (
	"slices"
	"strconv"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var (
	convertibleTypes = slices.Concat(integerTypes, []ptx.Type{ptx.U8, ptx.S8, ptx.F16, ptx.BF16, ptx.F32, ptx.F64})
	wholeRoundings   = map[string]fp.Mode{"rni": fp.Nearest, "rzi": fp.Zero, "rmi": fp.Down, "rpi": fp.Up}
)

func convert(b *builder) {
	switch to := b.nextType(); {
	case b.has("pack"):
		packIntegers(b)
		return
	case to == ptx.TF32:
		convertToTF32(b)
		return
	case to.Float() && !slices.Contains(convertibleTypes, to):
		convertPair(b)
		return
	}
	to, from := b.takeType(convertibleTypes...), b.takeType(convertibleTypes...)
	switch d, x := b.dst(0, to), b.src(1, from); {
	case to.Float() && from.Float():
		b.floatToFloat(d, x)
	case to.Float():
		b.integerToFloat(d, x)
	case from.Float():
		b.floatToInteger(d, x)
	default:
		b.integerToInteger(d, x)
	}
}

func (b *builder) integerToInteger(d, x value) {
	switch to, from := d.t, x.t; {
	case b.has("sat"):
		highest := ^uint64(0) >> (64 - to.Bits() + int(bit(to.Signed())))
		b.compute1(d, x, func(x uint64) uint64 {
			if !from.Signed() || int64(x) >= 0 {
				return min(x, highest)
			}
			return max(x, ^highest) * bit(to.Signed())
		})
	case d.wide() && x.wide():
		b.move(d, x)
	case d.wide():
		b.op(signed(from, simd.WidenU32, simd.WidenS32), d, b.extended(x))
	case x.wide() && to.Bytes() == 4:
		b.op(simd.Low64, d, x)
	case x.wide():
		b.move(d, b.extended(b.into(to, simd.Low64, x)))
	default:
		b.move(d, b.extended(b.extended(x).as(to)))
	}
}

func (b *builder) integerToFloat(d, x value) {
	if !b.takeRounding() {
		b.refuse("one of .rn, .rz, .rm, .rp is required")
	}
	b.has("ftz") // no integer is subnormal
	format, mode, withSign, saturates := formatOf(d.t), b.mode, x.t.Signed(), b.has("sat")
	if d.t == ptx.F32 && !x.wide() && !saturates {
		b.op(signed(x.t, simd.U32ToF32, simd.S32ToF32), d, b.extended(x))
		return
	}
	b.compute1(d, x, func(x uint64) uint64 {
		if saturates {
			return format.Saturate(format.FromInteger(mode, x, withSign))
		}
		return format.FromInteger(mode, x, withSign)
	})
}

func (b *builder) floatToInteger(d, x value) {
	b.mode = wholeRoundings[b.choice("rni", "rzi", "rmi", "rpi")]
	b.has("sat") // the result is clamped anyway
	if b.takeFlush(x.t); x.t == ptx.F32 && d.t.Bytes() == 4 {
		b.op(signed(d.t, simd.F32ToU32, simd.F32ToS32), d, x)
		return
	}
	format, mode, to := formatOf(x.t), b.mode, d.t
	// What the H100 makes of a NaN.
	notANumber := extend(bit(x.wide() || d.wide())<<(to.Bits()-1), to)
	b.compute1(d, x, func(x uint64) uint64 {
		if format.IsNaN(x) {
			return notANumber
		}
		return format.ToInteger(mode, x, to.Bits(), to.Signed())
	})
}

func (b *builder) floatToFloat(d, x value) {
	to, from := formatOf(d.t), formatOf(x.t)
	var whole, flushes bool
	if d.t == x.t {
		b.mode, whole = wholeRoundings[b.option("rni", "rzi", "rmi", "rpi")]
	} else if !b.takeRounding() && d.t.Bytes() < x.t.Bytes() {
		b.refuse("one of .rn, .rz, .rm, .rp is required")
	}
	if flushes = (d.t == ptx.F32 || x.t == ptx.F32) && b.has("ftz"); flushes && d.t != ptx.F16 {
		b.mode |= fp.Flush
	}
	saturates := b.has("sat")
	if d.t == ptx.F32 && b.convertToSingle(d, x, whole, saturates) {
		return
	}
	mode, finish := b.mode, b.takeFinish(d.t, x.t == ptx.F32)
	// Only f32 is ever flushed, and through its own arithmetic, which loses a NaN's payload.
	flushesSource, resultMode := mode&fp.Flush != 0 && x.t == ptx.F32, mode
	if d.t != ptx.F32 {
		resultMode &^= fp.Flush
	}
	b.compute1(d, x, func(x uint64) uint64 {
		if flushesSource {
			x = from.Mul(fp.Flush, x, from.One())
		}
		if whole {
			x = to.RoundToIntegral(mode, x)
		} else {
			x = to.Convert(resultMode, from, x)
		}
		if saturates {
			return to.Saturate(x)
		}
		return finish(x)
	})
}

// convertToSingle emits the conversions to f32 that have a vector form, and reports whether this is one.
func (b *builder) convertToSingle(d, x value, whole, saturates bool) bool {
	if x.t == ptx.BF16 {
		x = b.into(ptx.F32, simd.ShiftLeft32, x, b.constant(ptx.U32, 16))
	}
	switch {
	case x.t != ptx.F32:
		return false
	case whole:
		b.op(simd.RoundF32, d, x)
	case b.mode&fp.Flush != 0:
		b.op(simd.MulF32, d, x, b.constant(ptx.F32, fp.F32.One()))
	default:
		b.move(d, x)
	}
	if saturates {
		b.op(simd.SaturateF32, d, d)
	}
	return true
}

// takeFinish takes .relu and .satfinite if they are allowed, and returns what they do to a result.
func (b *builder) takeFinish(t ptx.Type, allowed bool) func(uint64) uint64 {
	allowed = allowed && isHalf(t)
	format, rectifies, finite := formatOf(t), allowed && b.has("relu"), allowed && b.has("satfinite")
	if (t == ptx.E4M3x2 || t == ptx.E5M2x2) && !finite {
		b.refuse(".satfinite is required")
	}
	return func(x uint64) uint64 {
		if finite {
			x = format.Finite(x)
		}
		if rectifies {
			return rectify(format, x)
		}
		return x
	}
}

// convertPair decodes the conversions that give two packed numbers.
func convertPair(b *builder) {
	to := b.takeType(ptx.F16x2, ptx.BF16x2, ptx.E4M3x2, ptx.E5M2x2)
	sources := map[ptx.Type][]ptx.Type{
		ptx.F16x2: {ptx.F32, ptx.E4M3x2, ptx.E5M2x2}, ptx.BF16x2: {ptx.F32},
		ptx.E4M3x2: {ptx.F32, ptx.F16x2}, ptx.E5M2x2: {ptx.F32, ptx.F16x2},
	}
	from := b.takeType(sources[to]...)
	mode, finish, format, source := roundings[b.choice("rn", "rz")], b.takeFinish(to, true), formatOf(to), formatOf(from)
	pair := func(high, low uint64) uint64 {
		return finish(format.Convert(mode, source, high))<<(to.Bits()/2) | finish(format.Convert(mode, source, low))
	}
	d, x, half := b.dst(0, to), b.src(1, from), from.Bits()/2
	if from == ptx.F32 {
		b.compute2(d, x, b.src(2, from), pair)
		return
	}
	b.compute1(d, x, func(x uint64) uint64 { return pair(x>>half, lowField(x, half, false)) })
}

func convertToTF32(b *builder) {
	const dropped, unit = 13, 1 << 13
	d, x := b.dst(0, b.takeType(ptx.TF32)), b.src(1, b.takeType(ptx.F32))
	rounding, finite := b.choice("rna", "rn", "rz"), b.has("satfinite")
	if rounding == "rna" {
		// The H100 does this one in integer arithmetic, so a NaN keeps its leading bits and is clamped like an infinity.
		isFinite := floatTests["finite"]
		b.compute1(d, x, func(x uint64) uint64 {
			x = (x + unit/2*bit(isFinite(fp.F32, x))) &^ (unit - 1)
			return x - unit*bit(finite && !isFinite(fp.F32, x))
		})
		return
	}
	mode, rectifies := roundings[rounding], b.has("relu")
	b.compute1(d, x, func(x uint64) uint64 {
		if x = fp.TF32.Convert(mode, fp.F32, x); finite {
			x = fp.TF32.Finite(x)
		}
		if rectifies {
			x = rectify(fp.TF32, x)
		}
		return x << dropped
	})
}

// packIntegers decodes cvt.pack.
func packIntegers(b *builder) {
	b.choice("sat")
	name := b.option("u2", "s2", "u4", "s4")
	if name == "" {
		name = b.takeType(ptx.U8, ptx.S8, ptx.U16, ptx.S16).String()
	}
	width, _ := strconv.Atoi(name[1:])
	clamp, t := clampUnsigned, b.takeType(ptx.S32)
	if name[0] == 's' {
		clamp = clampSigned
	}
	d, x, y, rest := b.dst(0, ptx.U32), b.src(1, t), b.src(2, t), b.constant(ptx.B32, 0)
	if width < 16 {
		rest = b.src(3, b.takeType(ptx.B32))
	}
	field := func(x uint64) uint64 { return lowField(clamp(int64(x), width), width, false) }
	b.compute3(d, x, y, rest, func(x, y, rest uint64) uint64 { return (rest<<width|field(x))<<width | field(y) })
}
