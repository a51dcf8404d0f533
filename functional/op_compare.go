package functional

import (
	"slices"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// comparisons has the outcomes that make each operator true.
var comparisons = map[string]fp.Relation{
	"eq": fp.Equal, "ne": fp.Less | fp.Greater,
	"lt": fp.Less, "le": fp.Less | fp.Equal, "gt": fp.Greater, "ge": fp.Greater | fp.Equal,
	"lo": fp.Less, "ls": fp.Less | fp.Equal, "hi": fp.Greater, "hs": fp.Greater | fp.Equal,
	"equ": fp.Unordered | fp.Equal, "neu": fp.Unordered | fp.Less | fp.Greater,
	"ltu": fp.Unordered | fp.Less, "leu": fp.Unordered | fp.Less | fp.Equal,
	"gtu": fp.Unordered | fp.Greater, "geu": fp.Unordered | fp.Greater | fp.Equal,
	"num": fp.Less | fp.Equal | fp.Greater, "nan": fp.Unordered,
}

var comparableTypes = slices.Concat(scalarTypes, halfTypes)

func (b *builder) takeComparison(t ptx.Type) fp.Relation {
	switch {
	case t.Float():
		b.takeFlush(t)
		return comparisons[b.choice("eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan")]
	case t.Untyped():
		return comparisons[b.choice("eq", "ne")]
	case t.Signed():
		return comparisons[b.choice("eq", "ne", "lt", "le", "gt", "ge")]
	}
	return comparisons[b.choice("eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs")]
}

// compareInto emits p = x ? y. Of a packed type it compares the low halves.
func (b *builder) compareInto(p, x, y value, truth fp.Relation) {
	switch t := x.t; {
	case isHalf(t) && b.mode == fp.Nearest:
		b.compareInto(p, b.single(x, false), b.single(y, false), truth)
	case isHalf(t):
		format, mode := formatOf(t), b.mode
		b.compute2(p, x, y, func(x, y uint64) uint64 { return uint64(format.Compare(mode, x&0xFFFF, y&0xFFFF) & truth) })
	case t.Float():
		b.opWithTable(sized(t, simd.CompareF32, simd.CompareF64), uint8(truth), p, x, y)
	default:
		code := signed(t, sized(t, simd.CompareU32, simd.CompareU64), sized(t, simd.CompareS32, simd.CompareS64))
		b.opWithTable(code, uint8(truth), p, b.extended(x), b.extended(y))
	}
}

// outcomes takes the sources of set or setp, and emits the comparison and its counterpart: that of the high halves for
// a packed type, and otherwise its negation. Each is combined with the third source, if there is one.
func (b *builder) outcomes(t ptx.Type, first, second value, wantsSecond bool) {
	truth, combination := b.takeComparison(t), b.option("and", "or", "xor")
	x, y := b.src(1, t), b.src(2, t)
	if combination == "" && !wantsSecond {
		b.compareInto(first, x, y, truth)
		return
	}
	one, other, with := b.temporary(ptx.Pred), b.temporary(ptx.Pred), b.temporary(ptx.Pred)
	b.compareInto(one, x, y, truth)
	if isPacked(t) {
		shift := b.constant(ptx.U32, 16)
		b.compareInto(other, b.into(t, simd.ShiftRightU32, x, shift), b.into(t, simd.ShiftRightU32, y, shift), truth)
	} else if wantsSecond {
		b.opWithTable(simd.PredicateLogic, ^tableA, other, one)
	}
	if combination == "" {
		combination, with = "or", b.constant(ptx.Pred, 0)
	} else {
		b.move(with, b.src(3, ptx.Pred)) // the first result may overwrite it
	}
	if b.combine(combination, first, one, with); wantsSecond {
		b.combine(combination, second, other, with)
	}
}

func setPredicate(b *builder) {
	t := b.takeType(comparableTypes...)
	p, q, paired := b.dstPair(0, ptx.Pred, ptx.Pred)
	b.outcomes(t, p, q, paired)
}

func setValue(b *builder) {
	result := b.takeType(ptx.U16, ptx.S16, ptx.U32, ptx.S32, ptx.F32, ptx.F16, ptx.BF16, ptx.F16x2, ptx.BF16x2)
	t := b.takeType(comparableTypes...)
	if isPacked(result) && result != t || isPacked(t) && result != t && (result.Float() || result.Bytes() < 4) {
		b.refuse("a .%s cannot be set from a .%s", result, t)
	}
	if result == ptx.F16 && t != ptx.F32 && t != ptx.F16 {
		b.has("ftz") // it is allowed, and there is nothing to flush
	}
	d, low, high := b.dst(0, result), b.temporary(ptx.Pred), b.temporary(ptx.Pred)
	b.outcomes(t, low, high, isPacked(t))
	yes, no := ^uint64(0), b.constant(ptx.U32, 0)
	if result.Float() {
		yes = formatOf(result).One()
	}
	if !isPacked(t) {
		b.op(simd.Select32, d, b.constant(ptx.U32, yes), no, low)
		return
	}
	b.op(simd.Or32, d, b.into(result, simd.Select32, b.constant(ptx.U32, yes&0xFFFF), no, low),
		b.into(result, simd.Select32, b.constant(ptx.U32, yes<<16), no, high))
}

func selectByPredicate(b *builder) {
	t := b.takeType(scalarTypes...)
	b.op(sized(t, simd.Select32, simd.Select64), b.dst(0, t), b.src(1, t), b.src(2, t), b.src(3, ptx.Pred))
}

func selectBySign(b *builder) {
	t, selector := b.takeType(scalarTypes...), b.takeType(ptx.S32, ptx.F32)
	b.takeFlush(selector)
	d, x, y, positive := b.dst(0, t), b.src(1, t), b.src(2, t), b.temporary(ptx.Pred)
	b.compareInto(positive, b.src(3, selector), b.constant(selector, 0), comparisons["ge"])
	b.op(sized(t, simd.Select32, simd.Select64), d, x, y, positive)
}

var floatTests = map[string]func(f fp.Format, x uint64) bool{
	"finite":     func(f fp.Format, x uint64) bool { return !f.IsNaN(x) && !f.IsInfinite(x) },
	"infinite":   fp.Format.IsInfinite,
	"number":     func(f fp.Format, x uint64) bool { return !f.IsNaN(x) },
	"notanumber": fp.Format.IsNaN,
	"normal":     func(f fp.Format, x uint64) bool { return !f.IsNaN(x) && !f.IsInfinite(x) && !f.IsSubnormal(x) },
	"subnormal":  fp.Format.IsSubnormal,
}

func testFloat(b *builder) {
	test := floatTests[b.choice("finite", "infinite", "number", "notanumber", "normal", "subnormal")]
	t := b.takeType(ptx.F32, ptx.F64)
	format := formatOf(t)
	b.compute1(b.dst(0, ptx.Pred), b.src(1, t), func(x uint64) uint64 { return bit(test(format, x)) })
}
