package functional

import (
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

const noBit = 0xFFFFFFFF

// words returns the low and high words of a 64-bit value.
func (b *builder) words(x value) (low, high value) {
	return b.into(ptx.U32, simd.Low64, x), b.into(ptx.U32, simd.High64, x)
}

func countOnes(b *builder) {
	t := b.takeType(ptx.B32, ptx.B64)
	d, x := b.dst(0, ptx.U32), b.src(1, t)
	if !x.wide() {
		b.op(simd.CountOnes32, d, x)
		return
	}
	low, high := b.words(x)
	b.op(simd.Add32, d, b.into(d.t, simd.CountOnes32, low), b.into(d.t, simd.CountOnes32, high))
}

func countLeadingZeros(b *builder) {
	t := b.takeType(ptx.B32, ptx.B64)
	if d, x := b.dst(0, ptx.U32), b.src(1, t); x.wide() {
		b.compute1(d, x, func(x uint64) uint64 { return uint64(bits.LeadingZeros64(x)) })
	} else {
		b.op(simd.Sub32, d, b.word(32), b.into(d.t, simd.BitLength32, x))
	}
}

func findHighestBit(b *builder) {
	asShift, t := b.has("shiftamt"), b.takeType(carryTypes...)
	b.compute1(b.dst(0, ptx.U32), b.src(1, t), func(x uint64) uint64 {
		if t.Signed() && int64(x) < 0 {
			x = ^x
		}
		switch {
		case x == 0:
			return noBit
		case asShift:
			return uint64(t.Bits() - bits.Len64(x))
		}
		return uint64(bits.Len64(x) - 1)
	})
}

func findNthSet(b *builder) {
	t := b.takeType(ptx.B32)
	b.compute3(b.dst(0, t), b.src(1, t), b.src(2, ptx.U32), b.src(3, ptx.S32), func(mask, base, offset uint64) uint64 {
		count := int64(offset)
		if count == 0 {
			if mask>>base&1 == 0 {
				return noBit
			}
			return base
		}
		step := count>>63 | 1
		for at := base; at < 32; at += uint64(step) {
			if count -= step * int64(mask>>at&1); count == 0 {
				return at
			}
		}
		return noBit
	})
}

func reverseBits(b *builder) {
	t := b.takeType(ptx.B32, ptx.B64)
	b.compute1(b.dst(0, t), b.src(1, t), func(x uint64) uint64 { return bits.Reverse64(x) >> (64 - t.Bits()) })
}

// fieldLimit keeps the bits of a position or a length that the H100 looks at. The manual says 8 for either size.
func fieldLimit(t ptx.Type) uint64 {
	if t.Bytes() == 8 {
		return 1<<32 - 1
	}
	return 1<<8 - 1
}

// writtenOut reports whether the operands at some positions are numbers. A value's own literal field will not do for
// choosing operations, as a register can turn into one between the passes.
func (b *builder) writtenOut(positions ...int) bool {
	return !slices.ContainsFunc(positions, func(at int) bool { return b.syntax.Operands[at].Kind != ptx.Literal })
}

// field emits d = some bits of x, which must be at least one and all lie within it, extended as x's type says.
func (b *builder) field(d, x value, start, length uint64) {
	t, width := x.t, uint64(x.t.Bits())
	b.op(sized(t, simd.ShiftLeft32, simd.ShiftLeft64), d, x, b.word(width-start-length))
	b.op(rightShift(t), d, d, b.word(width-length))
}

func extractField(b *builder) {
	t := b.takeType(carryTypes...)
	limit, d, x, start, length := fieldLimit(t), b.dst(0, t), b.src(1, t), b.src(2, ptx.U32), b.src(3, ptx.U32)
	if b.writtenOut(2, 3) && length.bits > 0 && start.bits+length.bits <= uint64(t.Bits()) {
		b.field(d, x, start.bits, length.bits)
		return
	}
	b.compute3(d, x, start, length, func(x, start, length uint64) uint64 {
		if start, length = start&limit, length&limit; length == 0 {
			return 0
		}
		if t.Signed() {
			return lowField(uint64(int64(x)>>start), int(min(length, 64)), true)
		}
		return lowField(x>>start, int(min(length, 64)), false)
	})
}

func insertField(b *builder) {
	t := b.takeType(ptx.B32, ptx.B64)
	limit, d := fieldLimit(t), b.dst(0, t)
	x, base, start, length := b.src(1, t), b.src(2, t), b.src(3, ptx.U32), b.src(4, ptx.U32)
	if b.writtenOut(3, 4) {
		field, and := (uint64(1)<<(length.bits&limit)-1)<<(start.bits&limit), sized(t, simd.And32, simd.And64)
		moved := b.into(t, sized(t, simd.ShiftLeft32, simd.ShiftLeft64), x, b.word(start.bits&limit))
		b.combine("or", d, b.into(t, and, moved, b.constant(t, field)), b.into(t, and, base, b.constant(t, ^field)))
		return
	}
	b.lanewise(d, []value{x, base, start, length}, func(s *laneScratch, _ uint32) {
		for i := range s.out {
			start, length := s.in[2][i]&limit, s.in[3][i]&limit
			field := (uint64(1)<<length - 1) << start
			s.out[i] = s.in[1][i]&^field | s.in[0][i]<<start&field
		}
	})
}

// bitCount takes .clamp or .wrap, and returns what that makes of a number of bits.
func (b *builder) bitCount() func(uint64) uint64 {
	if b.choice("clamp", "wrap") == "wrap" {
		return func(n uint64) uint64 { return n % 32 }
	}
	return func(n uint64) uint64 { return min(n, 32) }
}

func fieldMask(b *builder) {
	count, t := b.bitCount(), b.takeType(ptx.B32)
	b.compute2(b.dst(0, t), b.src(1, t), b.src(2, t), func(start, length uint64) uint64 {
		return (1<<count(length) - 1) << count(start)
	})
}

func extendField(b *builder) {
	count, t := b.bitCount(), b.takeType(ptx.U32, ptx.S32)
	b.compute2(b.dst(0, t), b.src(1, t), b.src(2, ptx.U32), func(x, length uint64) uint64 {
		if count(length) == 0 {
			return 0
		}
		return lowField(x, int(count(length)), t.Signed())
	})
}

// permuteModes has, for each of prmt's modes, the general selector that each value of the low two bits stands for.
var permuteModes = map[string][4]uint64{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

func permuteBytes(b *builder) {
	t := b.takeType(ptx.B32)
	selectors, special := permuteModes[b.option("f4e", "b4e", "rc8", "ecl", "ecr", "rc16")]
	d, low, high, selector := b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, t)
	if special { // the low two bits pick one of the mode's selectors, whose two bytes a first permutation fetches
		picks := b.into(t, simd.Mad32, b.into(t, simd.And32, selector, b.word(3)), b.word(0x22), b.word(0x10))
		first, second := b.word(selectors[1]<<16|selectors[0]), b.word(selectors[3]<<16|selectors[2])
		selector = b.into(t, simd.PermuteBytes32, first, second, picks)
	}
	b.op(simd.PermuteBytes32, d, low, high, selector)
}
