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
	b.move(d, b.truthTable(b.immediate(4)&0xFF, b.src(1, t), b.src(2, t), b.src(3, t)))
	if paired {
		nonZero := b.temporary(ptx.Pred)
		b.compareInto(nonZero, d, b.constant(t, 0), comparisons["ne"])
		b.combine(combination, p, nonZero, b.src(5, ptx.Pred))
	}
}

// truthTable returns a bitwise function of some words, splitting it by what the first of them does to it.
func (b *builder) truthTable(table uint64, inputs ...value) value {
	if len(inputs) == 0 {
		return b.word(-table)
	}
	rows := 1 << (len(inputs) - 1)
	always, x, rest := uint64(1)<<rows-1, inputs[0], inputs[1:]
	switch without, with := table&always, table>>rows; {
	case with == without:
		return b.truthTable(with, rest...)
	case with == always && without == 0:
		return x
	case without == 0:
		return b.into(x.t, simd.And32, x, b.truthTable(with, rest...))
	case with == always:
		return b.into(x.t, simd.Or32, x, b.truthTable(without, rest...))
	default:
		return b.into(x.t, simd.Xor32, b.truthTable((with^without)<<rows, inputs...), b.truthTable(without, rest...))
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
	b.op(rightShift(t), b.dst(0, t), b.extended(b.src(1, t)), b.src(2, ptx.U32))
}

func rightShift(t ptx.Type) simd.Code {
	return signed(t, sized(t, simd.ShiftRightU32, simd.ShiftRightU64), sized(t, simd.ShiftRightS32, simd.ShiftRightS64))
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
