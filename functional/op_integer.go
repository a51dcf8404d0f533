package functional

import (
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var packedIntegerTypes = slices.Concat(integerTypes, []ptx.Type{ptx.U16x2, ptx.S16x2})

func addOrSubtract(b *builder) {
	if b.has("cc") {
		carryChain(b, false, true)
		return
	}
	t, subtract := b.takeType(packedIntegerTypes...), b.syntax.Opcode == "sub"
	d, x, y := b.dst(0, t), b.src(1, t), b.src(2, t)
	sign := uint64(1) - 2*bit(subtract)
	switch {
	case t == ptx.S32 && b.has("sat"):
		b.compute2(d, x, y, func(x, y uint64) uint64 { return clampSigned(int64(x+sign*y), 32) })
	case t == ptx.U16x2 || t == ptx.S16x2:
		b.compute2(d, x, y, eachInteger(t, func(x, y int64) int64 { return x + int64(sign)*y }))
	case subtract:
		b.op(sized(t, simd.Sub32, simd.Sub64), d, x, y)
	default:
		b.op(sized(t, simd.Add32, simd.Add64), d, x, y)
	}
}

// eachInteger applies f to both halves of packed 16-bit integers.
func eachInteger(t ptx.Type, f func(x, y int64) int64) func(x, y uint64) uint64 {
	half := signed(t, ptx.U16, ptx.S16)
	one := func(x, y uint64) uint64 { return uint64(uint16(f(int64(extend(x, half)), int64(extend(y, half))))) }
	return func(x, y uint64) uint64 { return one(x, y) | one(x>>16, y>>16)<<16 }
}

func clampSigned(x int64, width int) uint64 {
	return uint64(min(max(x, -1<<(width-1)), 1<<(width-1)-1))
}

func clampUnsigned(x int64, width int) uint64 { return uint64(min(max(x, 0), 1<<width-1)) }

// multiply decodes mul and mad.
func multiply(b *builder) {
	if b.has("cc") {
		carryProduct(b, false, true)
		return
	}
	part, t, adds := b.choice("lo", "hi", "wide"), b.takeType(integerTypes...), b.syntax.Opcode == "mad"
	result := t
	if part == "wide" {
		if t.Bytes() == 8 {
			b.refuse(".wide needs a type of 16 or 32 bits")
		}
		result = ptx.TypeNamed(t.String()[:1] + map[int]string{2: "32", 4: "64"}[t.Bytes()])
	}
	d, x, y := b.dst(0, result), b.src(1, t), b.src(2, t)
	switch {
	case !adds:
		b.product(d, x, y, part)
	case part == "lo" && t.Bytes() < 8:
		b.op(simd.Mad32, d, x, y, b.src(3, t))
	case part == "hi" && t == ptx.S32 && b.has("sat"):
		b.compute3(d, x, y, b.src(3, t), func(x, y, z uint64) uint64 { return clampSigned(int64(x*y)>>32+int64(z), 32) })
	default:
		product := b.temporary(result)
		b.product(product, x, y, part)
		b.op(sized(result, simd.Add32, simd.Add64), d, product, b.src(3, result))
	}
}

func (b *builder) product(d, x, y value, part string) {
	switch t := x.t; {
	case part == "lo":
		b.op(sized(t, simd.Mul32, simd.Mul64), d, x, y)
	case part == "wide" && t.Bytes() == 2:
		b.op(simd.Mul32, d, b.extended(x), b.extended(y))
	case part == "wide":
		b.op(signed(t, simd.MulWideU32, simd.MulWideS32), d, x, y)
	case t.Bytes() == 4:
		b.op(signed(t, simd.MulHighU32, simd.MulHighS32), d, x, y)
	default:
		b.compute2(d, x, y, func(x, y uint64) uint64 { return highProduct(x, y, t) })
	}
}

// highProduct returns the upper half of the product of two extended values.
func highProduct(x, y uint64, t ptx.Type) uint64 {
	if t.Bytes() < 8 {
		return x * y >> t.Bits()
	}
	high, _ := bits.Mul64(x, y)
	if t.Signed() {
		high -= uint64(int64(x)>>63)&y + uint64(int64(y)>>63)&x
	}
	return high
}

// multiply24 decodes mul24 and mad24.
func multiply24(b *builder) {
	high, t := b.choice("lo", "hi") == "hi", b.takeType(ptx.U32, ptx.S32)
	d, x, y, z := b.dst(0, t), b.src(1, t), b.src(2, t), b.constant(t, 0)
	saturates := false
	if b.syntax.Opcode == "mad24" {
		z, saturates = b.src(3, t), high && t.Signed() && b.has("sat")
	}
	b.compute3(d, x, y, z, func(x, y, z uint64) uint64 {
		product := lowField(x, 24, t.Signed()) * lowField(y, 24, t.Signed())
		if high {
			product >>= 16
		}
		if saturates {
			return clampSigned(int64(int32(product))+int64(z), 32)
		}
		return product + z
	})
}

// lowField returns the lowest bits of x, of which there must be from 1 to 64, with or without a sign.
func lowField(x uint64, width int, withSign bool) uint64 {
	if withSign {
		return uint64(int64(x<<(64-width)) >> (64 - width))
	}
	return x << (64 - width) >> (64 - width)
}

func less(x, y uint64, t ptx.Type) bool {
	if t.Signed() {
		return int64(x) < int64(y)
	}
	return x < y
}

func sumOfDifference(b *builder) {
	t := b.takeType(integerTypes...)
	b.compute3(b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, t), func(x, y, z uint64) uint64 {
		if less(x, y, t) {
			return z + y - x
		}
		return z + x - y
	})
}

// integerDivide decodes div and rem. Dividing by zero gives all ones, as on the H100.
func integerDivide(b *builder) {
	t, remainder := b.takeType(integerTypes...), b.syntax.Opcode == "rem"
	d, x, y := b.dst(0, t), b.src(1, t), b.src(2, t)
	if !d.wide() {
		b.divideWords(d, b.extended(x), b.extended(y), remainder)
		return
	}
	b.compute2(d, x, y, func(x, y uint64) uint64 {
		switch {
		case y == 0:
			return ^uint64(0)
		case t.Signed() && remainder:
			return uint64(int64(x) % int64(y))
		case t.Signed():
			return uint64(int64(x) / int64(y))
		case remainder:
			return x % y
		}
		return x / y
	})
}

func (b *builder) divideWords(d, x, y value, remainder bool) {
	t := x.t
	if !t.Signed() && !remainder {
		b.op(simd.DivU32, d, x, y)
		return
	}
	result, byZero := b.temporary(t), b.temporary(ptx.Pred)
	if t.Signed() {
		b.op(simd.DivU32, result, b.into(t, simd.AbsS32, x), b.into(t, simd.AbsS32, y))
		negative := b.into(t, simd.ShiftRightS32, b.into(t, simd.Xor32, x, y), b.word(31))
		b.op(simd.Xor32, result, result, negative)
		b.op(simd.Sub32, result, result, negative)
	} else {
		b.op(simd.DivU32, result, x, y)
	}
	if remainder {
		b.op(simd.Mul32, result, result, y)
		b.op(simd.Sub32, result, x, result)
	}
	b.compareInto(byZero, y, b.word(0), comparisons["eq"])
	b.op(simd.Select32, d, b.word(^uint64(0)), result, byZero)
}

// integerSign decodes abs and neg.
func integerSign(b *builder) {
	t := b.takeType(ptx.S16, ptx.S32, ptx.S64)
	switch d, x := b.dst(0, t), b.src(1, t); {
	case b.syntax.Opcode == "neg":
		b.op(sized(t, simd.Sub32, simd.Sub64), d, b.constant(t, 0), x)
	case t == ptx.S64:
		b.compute1(d, x, func(x uint64) uint64 { return uint64(max(int64(x), -int64(x))) })
	default:
		b.op(simd.AbsS32, d, b.extended(x))
	}
}

func integerMinMax(b *builder) {
	t, wantsMax := b.takeType(packedIntegerTypes...), b.syntax.Opcode == "max"
	d, x, y := b.dst(0, t), b.src(1, t), b.src(2, t)
	rectifies := (t == ptx.S32 || t == ptx.S16x2) && b.has("relu")
	switch {
	case t == ptx.U16x2 || t == ptx.S16x2:
		b.compute2(d, x, y, eachInteger(t, func(x, y int64) int64 {
			if wantsMax == (x < y) {
				x = y
			}
			if rectifies {
				return max(x, 0)
			}
			return x
		}))
		return
	case t.Bytes() == 8:
		keepsFirst := b.temporary(ptx.Pred)
		b.compareInto(keepsFirst, x, y, comparisons[map[bool]string{false: "lt", true: "gt"}[wantsMax]])
		b.op(simd.Select64, d, x, y, keepsFirst)
	case wantsMax:
		b.op(signed(t, simd.MaxU32, simd.MaxS32), d, b.extended(x), b.extended(y))
	default:
		b.op(signed(t, simd.MinU32, simd.MinS32), d, b.extended(x), b.extended(y))
	}
	if rectifies {
		b.op(simd.MaxS32, d, d, b.constant(t, 0))
	}
}

// dotProduct decodes dp4a and dp2a.
func dotProduct(b *builder) {
	terms, skipped := 4, 0
	if b.syntax.Opcode == "dp2a" {
		terms, skipped = 2, 16*int(bit(b.choice("lo", "hi") == "hi"))
	}
	first, second, width := b.takeType(ptx.U32, ptx.S32), b.takeType(ptx.U32, ptx.S32), 32/terms
	d, x, y, sum := b.dst(0, ptx.U32), b.src(1, first), b.src(2, second), b.src(3, ptx.U32)
	left, right, partial := b.temporary(first), b.temporary(second), b.temporary(ptx.U32)
	for i := range terms {
		b.field(left, x, uint64(i*width), uint64(width))
		b.field(right, y, uint64(skipped+8*i), 8)
		b.op(simd.Mad32, partial, left, right, sum)
		sum = partial
	}
	b.move(d, sum)
}
