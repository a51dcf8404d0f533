package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The bits of fp.Relation.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

// holds gives the immediate of VCMPPS for each set of relations.
var holds = [16]U8{11, 1, 0, 2, 14, 12, 13, 7, 3, 9, 8, 10, 6, 4, 5, 15}

func predicateKernels() {
	for relations := range unordered {
		compareIntegers("CompareU32", relations, narrow, splat(sign32))
		compareIntegers("CompareS32", relations, narrow, nil)
		compareIntegers("CompareU64", relations, wide, splat64(1<<63))
		compareIntegers("CompareS64", relations, wide, nil)
	}
	for relations, immediate := range holds {
		scalarKernel("CompareF32", relations, func() {
			setPredicate(narrow.bits(func(i int) Op { return do(VCMPPS, a(i), b(i), immediate) }))
		})
		scalarKernel("CompareF32", selfFlushing+relations, func() {
			setPredicate(narrow.bits(func(i int) Op { return is(flushed(a(i)), relations, flushed(b(i))) }))
		})
		scalarKernel("CompareF64", relations, func() {
			setPredicate(wide.bits(func(i int) Op { return do(VCMPPD, a(i), b(i), immediate) }))
		})
	}
	scalarKernel("PredicateLogic", 0, logic)
}

// compareIntegers tests for the one relation that is in the set, or that is missing from it. Flipping the bias bit
// makes a signed comparison unsigned.
func compareIntegers(code string, relations int, w width, bias Op) {
	isEqual, isGreater := VPCMPEQD, VPCMPGTD
	if w == wide {
		isEqual, isGreater = VPCMPEQQ, VPCMPGTQ
	}
	ordered := func(x Op) Op {
		if bias == nil {
			return x
		}
		return do(VPXOR, x, bias)
	}
	tested, inverted := relations, relations&(relations-1) != 0
	if inverted {
		tested ^= less | equal | greater
	}
	scalarKernel(code, relations, func() {
		result := GP32()
		switch tested {
		case less:
			result = w.bits(func(i int) Op { return do(isGreater, ordered(b(i)), ordered(a(i))) })
		case equal:
			result = w.bits(binary(isEqual))
		case greater:
			result = w.bits(func(i int) Op { return do(isGreater, ordered(a(i)), ordered(b(i))) })
		default:
			MOVL(U32(0), result)
		}
		if inverted {
			NOTL(result)
		}
		setPredicate(result)
	})
}

// bits packs lanes of all ones or all zeros into one bit each.
func (w width) bits(test func(i int) Op) GPVirtual {
	row := w.each(test)
	if w == wide {
		row = narrow.each(func(i int) Op { return halves(row[2*i], row[2*i+1], evenWords) })
	}
	bytes := do(VPACKSSWB, do(VPACKSSDW, row[0], row[1]), do(VPACKSSDW, row[2], row[3]))
	result := GP32()
	VPMOVMSKB(do(VPERMD, constant(func(i int) uint32 { return uint32(i/2 + i%2*4) }), bytes), result)
	return result
}

func setPredicate(value Register) {
	d := operand("D")
	merge(value, d, maskBits)
	MOVL(value, d)
}

// merge replaces the bits of value that are outside the mask with those of other.
func merge(value Register, other, mask Op) {
	XORL(other, value)
	ANDL(mask, value)
	XORL(other, value)
}

// logic evaluates each half of the truth table as k0 ^ k1&c ^ k2&b ^ k3&b&c, and lets a choose between them.
func logic() {
	var terms []uint32
	for t := range uint32(16) {
		terms = append(terms, -(t & 1), -((t ^ t>>1) & 1), -((t ^ t>>2) & 1), -((t ^ t>>1 ^ t>>2 ^ t>>3) & 1))
	}
	base, second, third := GP64(), GP32(), GP32()
	LEAQ(data("logicTerms", terms), base)
	MOVL(operand("B"), second)
	MOVL(operand("C"), third)
	half := func(shift U8) Register {
		index, result, factor := GP64(), GP32(), GP32()
		MOVBLZX(field(current, "Op_Table"), index.As32())
		if shift != 0 {
			SHLL(shift, index.As32())
		}
		ANDL(U32(0xF0), index.As32())
		k := Mem{Base: base, Index: index, Scale: 1}
		MOVL(k.Offset(12), factor)
		ANDL(third, factor)
		XORL(k.Offset(8), factor)
		ANDL(second, factor)
		MOVL(k.Offset(4), result)
		ANDL(third, result)
		XORL(k, result)
		XORL(factor, result)
		return result
	}
	low, high := half(4), half(0)
	merge(high, low, operand("A"))
	setPredicate(high)
}
