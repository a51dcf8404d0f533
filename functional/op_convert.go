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
	case !d.wide() && !x.wide() && b.has("sat"):
		b.clampWord(d, b.extended(x))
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

// clampWord emits d = x, where x has 32 bits and is clamped to d's type.
func (b *builder) clampWord(d, x value) {
	highest := uint64(1)<<(d.t.Bits()-int(bit(d.t.Signed()))) - 1
	if x.t.Signed() {
		x = b.into(x.t, simd.MaxS32, x, b.word(^highest*bit(d.t.Signed())))
	}
	if x.t.Signed() && d.t.Signed() {
		b.op(simd.MinS32, d, x, b.word(highest))
	} else {
		b.op(simd.MinU32, d, x, b.word(highest))
	}
}

// wordToDouble puts the integer into the fraction of 2^52, and subtracts that again.
func (b *builder) wordToDouble(d, x value) {
	const highWord = 0x43300000
	bias := bit(x.t.Signed()) << 31
	b.mode = fp.Nearest
	biased := b.into(d.t, simd.Pack32, b.into(x.t, simd.Xor32, x, b.word(bias)), b.word(highWord))
	b.op(simd.SubF64, d, biased, b.constant(d.t, highWord<<32|bias))
}

func (b *builder) integerToFloat(d, x value) {
	if !b.takeRounding() {
		b.refuse("one of .rn, .rz, .rm, .rp is required")
	}
	b.has("ftz") // no integer is subnormal
	format, mode, withSign, saturates := formatOf(d.t), b.mode, x.t.Signed(), b.has("sat")
	switch code := signed(x.t, simd.U32ToF32, simd.S32ToF32); {
	case x.wide() || saturates:
	case d.t == ptx.F32:
		b.op(code, d, b.extended(x))
		return
	case d.t == ptx.F64:
		b.wordToDouble(d, b.extended(x))
		return
	case x.t.Bytes() < 4 || d.t == ptx.F16: // what f32 cannot hold exactly is far beyond f16
		b.narrow(d, b.into(ptx.F32, code, b.extended(x)), halfFinish{})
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
	if b.takeFlush(x.t); isHalf(x.t) && b.mode&fp.Flush == 0 {
		x = b.single(x, false)
	}
	switch {
	case x.t != ptx.F32 || d.wide():
	case d.t.Bytes() == 4:
		b.op(signed(d.t, simd.F32ToU32, simd.F32ToS32), d, x)
		return
	default:
		b.clampWord(d, b.into(ptx.S32, simd.F32ToS32, x))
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
	mode, finish := b.mode, b.takeFinish(d.t, x.t == ptx.F32 && !saturates)
	switch plain := !whole && !saturates && mode&fp.Flush == 0; {
	case d.t == ptx.F32:
		b.convertToSingle(d, x, whole, saturates)
		return
	case plain && x.t == ptx.F32 && d.wide():
		b.op(simd.F32ToF64, d, x)
		return
	case plain && x.t == ptx.F32:
		b.narrow(d, x, finish)
		return
	case plain && x.wide() && d.wide():
		b.move(d, x)
		return
	}
	b.convertEachLane(d, x, whole, saturates, finish)
}

func (b *builder) convertEachLane(d, x value, whole, saturates bool, finish halfFinish) {
	to, from, mode := formatOf(d.t), formatOf(x.t), b.mode
	// Only f32 is ever flushed, and through its own arithmetic, which loses a NaN's payload.
	flushesSource, resultMode := mode&fp.Flush != 0, mode&^fp.Flush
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
		return finish.apply(to, x)
	})
}

func (b *builder) convertToSingle(d, x value, whole, saturates bool) {
	if isHalf(x.t) {
		x = b.single(x, false)
	}
	switch {
	case x.wide():
		b.op(simd.F64ToF32, d, x)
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
}

// takeFinish takes .relu and .satfinite if they are allowed.
func (b *builder) takeFinish(t ptx.Type, allowed bool) halfFinish {
	allowed = allowed && isHalf(t)
	finish := halfFinish{finite: allowed && b.has("satfinite"), rectifies: allowed && b.has("relu")}
	if (t == ptx.E4M3x2 || t == ptx.E5M2x2) && !finish.finite {
		b.refuse(".satfinite is required")
	}
	return finish
}

func (f halfFinish) apply(format fp.Format, x uint64) uint64 {
	if f.finite {
		x = format.Finite(x)
	}
	if f.rectifies {
		return rectify(format, x)
	}
	return x
}

// convertPair decodes the conversions that give two packed numbers.
func convertPair(b *builder) {
	to := b.takeType(ptx.F16x2, ptx.BF16x2, ptx.E4M3x2, ptx.E5M2x2)
	sources := map[ptx.Type][]ptx.Type{
		ptx.F16x2: {ptx.F32, ptx.E4M3x2, ptx.E5M2x2}, ptx.BF16x2: {ptx.F32},
		ptx.E4M3x2: {ptx.F32, ptx.F16x2}, ptx.E5M2x2: {ptx.F32, ptx.F16x2},
	}
	from := b.takeType(sources[to]...)
	finish, d, x := b.takeFinish(to, true), b.dst(0, to), b.src(1, from)
	source := func(high bool) value { return b.single(x, high) }
	if from == ptx.F32 {
		halves := map[bool]value{true: x, false: b.src(2, from)}
		source = func(high bool) value { return halves[high] }
	}
	switch {
	case from == ptx.F32 && isPacked(to):
		b.mode = roundings[b.choice("rn", "rz")]
		b.narrowEach(d, finish, source)
	case isPacked(to):
		b.choice("rn")
		var widened [256]uint16
		for i := range widened {
			widened[i] = uint16(finish.apply(fp.F16, fp.F16.Convert(fp.Nearest, formatOf(from), uint64(i))))
		}
		b.compute1(d, x, func(x uint64) uint64 { return uint64(widened[uint8(x>>8)])<<16 | uint64(widened[uint8(x)]) })
	default:
		b.choice("rn")
		high, low := b.toByte(to, source(true), finish.rectifies), b.toByte(to, source(false), finish.rectifies)
		b.op(simd.Mad32, d, high, b.word(1<<8), low)
	}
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
