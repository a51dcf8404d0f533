package functional

import (
	"slices"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var logicTypes = slices.Concat(bitTypes, []ptx.Type{ptx.Pred})

var logicOperations = map[string]struct {
	narrow, wide simd.Code
	table        uint8
}{
	"and": {simd.And32, simd.And64, tableA & tableB},
	"or":  {simd.Or32, simd.Or64, tableA | tableB},
	"xor": {simd.Xor32, simd.Xor64, tableA ^ tableB},
}

// logic decodes and, or and xor.
func logic(b *builder) {
	t := b.takeType(logicTypes...)
	b.combine(b.syntax.Opcode, b.dst(0, t), b.src(1, t), b.src(2, t))
}

func (b *builder) combine(name string, d, x, y value) {
	if operation := logicOperations[name]; d.t == ptx.Pred {
		b.opWithTable(simd.PredicateLogic, operation.table, d, x, y)
	} else {
		b.op(sized(d.t, operation.narrow, operation.wide), d, x, y)
	}
}

func complement(b *builder) {
	t := b.takeType(logicTypes...)
	b.combine("xor", b.dst(0, t), b.src(1, t), b.constant(t, ^uint64(0)))
}

func logicalNot(b *builder) {
	t := b.takeType(bitTypes...)
	b.compute1(b.dst(0, t), b.src(1, t), func(x uint64) uint64 { return bit(x == 0) })
}

func logic3(b *builder) {
	t, combination := b.takeType(ptx.B32), b.option("and", "or")
	d, p, paired := b.dstPair(0, t, ptx.Pred)
	if paired != (combination != "") {
		b.refuse(".and or .or goes with a predicate result, as in d|p")
	}
	table := b.immediate(4)
	b.compute3(d, b.src(1, t), b.src(2, t), b.src(3, t), func(x, y, z uint64) (result uint64) {
		for row := range uint64(8) {
			result |= -(table >> row & 1) & (x ^ (row>>2&1 - 1)) & (y ^ (row>>1&1 - 1)) & (z ^ (row&1 - 1))
		}
		return result
	})
	if paired {
		nonZero := b.temporary(ptx.Pred)
		b.compareInto(nonZero, d, b.constant(t, 0), comparisons["ne"])
		b.combine(combination, p, nonZero, b.src(5, ptx.Pred))
	}
}

// immediate takes an operand that must be a whole number.
func (b *builder) immediate(position int) uint64 {
	operand := b.operand(position)
	if operand.Kind != ptx.Literal || operand.Value.IsFloat() {
		b.refuse("operand %d must be a whole number", position+1)
	}
	b.record(Operand{Kind: Immediate, Value: operand.Value.Bits}, false)
	return operand.Value.Bits
}

func shiftLeft(b *builder) {
	t := b.takeType(bitTypes...)
	b.op(sized(t, simd.ShiftLeft32, simd.ShiftLeft64), b.dst(0, t), b.src(1, t), b.src(2, ptx.U32))
}

func shiftRight(b *builder) {
	t := b.takeType(slices.Concat(bitTypes, integerTypes)...)
	code := signed(t, sized(t, simd.ShiftRightU32, simd.ShiftRightU64), sized(t, simd.ShiftRightS32, simd.ShiftRightS64))
	b.op(code, b.dst(0, t), b.extended(b.src(1, t)), b.src(2, ptx.U32))
}

func funnelShift(b *builder) {
	left, clamps, t := b.choice("l", "r") == "l", b.choice("clamp", "wrap") == "clamp", b.takeType(ptx.B32)
	d, low, high, count := b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, ptx.U32)
	if clamps {
		count = b.into(t, simd.MinU32, count, b.constant(t, 32))
	} else {
		count = b.into(t, simd.And32, count, b.constant(t, 31))
	}
	rest := b.into(t, simd.Sub32, b.constant(t, 32), count)
	if !left {
		count, rest = rest, count
	}
	b.op(simd.Or32, d, b.into(t, simd.ShiftLeft32, high, count), b.into(t, simd.ShiftRightU32, low, rest))
}
