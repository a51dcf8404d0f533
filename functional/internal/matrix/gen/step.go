package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Between these exponents, every product that counts and every result is a normal f32. A floating-point step gives up
// on a tile that has a largest exponent outside them, unless all its terms are zero.
const (
	lowestExponent  = productBias - 100
	highestExponent = productBias + 120
	// A product with zero has an exponent below zeroExponent.
	zeroExponent = productBias - 0x400
	floorOfHalf  = productBias - 21
)

// step works on the same lanes of a tile's four registers at a time, one element in each lane.
type step struct {
	vectors
	a, b, c, count reg.Register
	// at is the offset of those lanes in a register.
	at reg.Register
	// Results wait on the stack until C has been read, and the step is known to have worked.
	results Mem
}

func (v vectors) beginStep() step {
	s := step{v, pointer("a"), pointer("b"), pointer("c"), pointer("count"), GP64(), Mem{Base: GP64()}}
	LEAQ(AllocLocal(4*rowBytes+64).Offset(63), s.results.Base)
	ANDQ(I8(-64), s.results.Base)
	XORQ(s.at, s.at)
	return s
}

func (s step) eachVector(label string, body func()) {
	Label(label)
	body()
	ADDQ(Imm(uint64(s.bytes)), s.at)
	CMPQ(s.at, U32(rowBytes))
	JB(LabelRef(label))
}

// eachTerm loops over the groups, and calls body with each register's operands from some planes of them.
func (s step) eachTerm(label string, planes []int, body func(register int, a, b vector)) {
	a, b, left := GP64(), GP64(), GP64()
	LEAQ(Mem{Base: s.a, Index: s.at, Scale: 1}, a)
	MOVQ(s.b, b)
	MOVQ(s.count, left)
	Label(label)
	for _, plane := range planes {
		for q := range 4 {
			column := Mem{Base: b, Disp: plane + 32*q}
			even, odd := s.repeatFour(column), s.repeatFour(column.Offset(16))
			for half := range 2 {
				row := s.of(VPSHUFD, Imm(uint64(q*0b01010101)), Mem{Base: a, Disp: half*groupBytes + plane})
				body(2*half, row, even)
				body(2*half+1, row, odd)
			}
		}
	}
	ADDQ(U32(2*groupBytes), a)
	ADDQ(U32(groupBytes), b)
	DECQ(left)
	JNZ(LabelRef(label))
}

var valuePlanes = []int{0, rowBytes}

func (s step) accumulator(register int) Mem {
	row := GP64()
	MOVQ(Mem{Base: s.c, Disp: 8 * register}, row)
	return Mem{Base: row, Index: s.at, Scale: 1}
}

func (s step) result(register int) Mem { return s.results.Offset(register*rowBytes).Idx(s.at, 1) }

func (s step) deliver() {
	d := pointer("d")
	for register := range 4 {
		row := GP64()
		MOVQ(Mem{Base: d, Disp: 8 * register}, row)
		for at := 0; at < rowBytes; at += s.bytes {
			VMOVUPS(s.of(VMOVUPS, s.results.Offset(register*rowBytes+at)), Mem{Base: row, Disp: at})
		}
	}
}

func (s step) zeros() [4]vector { return [4]vector{s.zero(), s.zero(), s.zero(), s.zero()} }

// add adds y to x, and returns a vector that is negative where that overflowed.
func (s step) add(x, y vector) vector {
	differ, changed := s.new(), s.new()
	s.xor(x, y, differ)
	VPADDD(y, x, x)
	s.xor(x, y, changed)
	s.without(changed, differ, changed)
	return changed
}

func (v vectors) stepIntegers() {
	TEXT("stepIntegers"+v.name, 0, "func(d, c, a, b *byte, count int, saturate bool)")
	v.hold(signBit - 1)
	s := v.beginStep()
	saturate, clamps := GP32(), v.new()
	Load(Param("saturate"), saturate)
	NEGL(saturate)
	VMOVD(saturate, clamps.AsX())
	VPBROADCASTD(clamps.AsX(), clamps)
	s.eachVector("vector", func() {
		totals := s.zeros()
		s.eachTerm("products", valuePlanes, func(register int, a, b vector) {
			VPADDD(v.of(VPMADDWD, a, b), totals[register], totals[register])
		})
		for register, total := range totals {
			c := v.of(VMOVUPS, s.accumulator(register))
			overflowed, change := v.of(VPSRAD, Imm(31), s.add(total, c)), v.of(VPSRAD, Imm(31), c)
			v.and(clamps, overflowed, overflowed)
			v.xor(constant(signBit-1), change, change)
			v.xor(total, change, change)
			v.and(overflowed, change, change)
			v.xor(change, total, total)
			VMOVUPS(total, s.result(register))
		}
	})
	s.deliver()
	leave()
}

// floatStep has a lane of failed turn negative when it meets something that it cannot do.
type floatStep struct {
	step
	rule   reg.Register
	failed vector
}

func (v vectors) stepFloats() {
	TEXT("stepFloats"+v.name, 0, "func(d, c, a, b *byte, count int, r *byte) bool")
	v.hold(signBit, signBit-1, productBias-127, productBias+127, zeroExponent, lowestExponent, highestExponent, 254<<23)
	s := floatStep{v.beginStep(), pointer("r"), v.zero()}
	CMPB(field(s.rule, "rule_half"), Imm(0))
	JNE(LabelRef("half"))
	s.eachVector("single", func() { s.sum("single", false) })
	JMP(LabelRef("check"))
	s.eachVector("half", func() { s.sum("half", true) })
	Label("check")
	v.testSigns(s.failed)
	JNZ(LabelRef("done"))
	s.deliver() // which leaves the flags alone
	Label("done")
	leaveWithZeroFlag()
}

func (s floatStep) sum(label string, half bool) {
	scales := s.zeros()
	s.eachTerm(label+"Exponents", []int{exponentsAt}, func(register int, a, b vector) {
		VPMAXUW(s.of(VPADDW, a, b), scales[register], scales[register])
	})
	for register, tops := range scales {
		s.makeScale(tops, register, half)
	}
	totals := s.zeros()
	s.eachTerm(label+"Products", valuePlanes, func(register int, a, b vector) {
		term := s.of(VMULPS, a, b)
		VMULPS(scales[register], term, term)
		VCVTTPS2DQ(term, term)
		VPADDD(term, totals[register], totals[register])
	})
	for register, total := range totals {
		c := s.of(VMULPS, s.accumulator(register), scales[register])
		VCVTTPS2DQ(c, c)
		s.or(s.add(total, c), s.failed, s.failed)
		VMOVUPS(s.round(total, scales[register], half), s.result(register))
	}
}

// makeScale turns the largest exponents of the even and odd products into the power of two that makes terms integers.
func (s floatStep) makeScale(top vector, register int, half bool) {
	VPMAXUW(s.of(VPSLLD, Imm(16), top), top, top)
	VPSRLD(Imm(16), top, top)
	c := s.of(VMOVUPS, s.accumulator(register))
	s.and(constant(signBit-1), c, c)
	VPMAXSD(s.exponentOf(c, s.of(VPBROADCASTD, field(s.rule, "rule_leastC")), productBias), top, top)

	tiny := s.of(VPSUBD, top, s.loaded(zeroExponent))
	s.and(s.of(VPSUBD, constant(lowestExponent), top), tiny, tiny)
	s.or(tiny, s.failed, s.failed)
	s.or(s.of(VPSUBD, top, s.loaded(highestExponent)), s.failed, s.failed)

	floor := uint32(lowestExponent)
	if half {
		floor = floorOfHalf
	}
	VPMAXSD(constant(floor), top, top)
	VPSUBD(top, s.of(VPBROADCASTD, field(s.rule, "rule_alignment")), top)
	VPADDD(constant(productBias+127), top, top)
	VPSLLD(Imm(23), top, top)
}

// round undoes the scale. An f32 is cut toward zero. An f16 is rounded to odd in f32, and then to nearest.
func (s floatStep) round(total, scale vector, half bool) vector {
	// Clearing the first bit that an f32 lacks makes the conversion round down. -2^31 stays itself, so it fails.
	size, x := s.of(VPABSD, total), s.new()
	s.or(size, s.failed, s.failed)
	s.without(size, s.of(VPSRLD, Imm(24), size), x)
	VCVTDQ2PS(x, x)
	if half {
		VPSUBD(s.of(VCVTTPS2DQ, x), size, size)
		VPMINUD(constant(1), size, size)
		s.or(size, x, x)
	} else {
		s.and(s.of(VPBROADCASTD, field(s.rule, "rule_kept")), x, x)
	}
	VMULPS(s.of(VPSUBD, scale, s.loaded(254<<23)), x, x)
	s.and(constant(signBit), total, total)
	s.or(total, x, x)
	if half {
		narrow := x.AsX()
		if s.wide() {
			narrow = x.AsY()
		}
		VCVTPS2PH(Imm(nearestEven), x, narrow)
		VCVTPH2PS(narrow, x)
		VADDPS(constant(0), x, x) // -0 becomes +0
	}
	return x
}
