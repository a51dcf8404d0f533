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

// floatStep has a lane of failed turn negative when it meets something that it cannot do.
type floatStep struct {
	step
	rule   reg.Register
	failed vector
}

func (v vectors) stepFloats() {
	TEXT("stepFloats"+v.name, 0, "func(d, c, a, b *byte, count int, r *byte) bool")
	v.hold(signBit, signBit-1, productBias-127, zeroExponent, lowestExponent, 254<<23)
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
	least := s.of(VPBROADCASTD, field(s.rule, "rule_leastC"))
	scales := s.eachSlot(func(slot int) vector {
		c := s.new()
		s.and(s.accumulator(slot), s.loaded(signBit-1), c)
		return s.exponentOf(c, least, productBias)
	})
	s.eachTerm(label+"Exponents", []int{exponentsAt}, func(slot int, a, b vector) {
		VPMAXUW(s.of(VPADDW, a, b), scales[slot], scales[slot])
	})
	s.makeScales(scales, half)
	totals := s.zeros()
	s.eachTerm(label+"Products", valuePlanes, func(slot int, a, b vector) {
		term := s.of(VMULPS, a, b)
		VMULPS(scales[slot], term, term)
		VCVTTPS2DQ(term, term)
		VPADDD(term, totals[slot], totals[slot])
	})
	for slot, total := range totals {
		c := s.of(VMULPS, s.accumulator(slot), scales[slot])
		VCVTTPS2DQ(c, c)
		sum := s.add(total, c)
		s.or(total, s.failed, s.failed)
		VMOVUPS(s.round(sum, scales[slot], half), s.result(slot))
	}
}

// makeScales turns the largest exponents, one in each half of a lane, into the powers of two that make terms integers.
func (s floatStep) makeScales(tops []vector, half bool) {
	floor := uint32(lowestExponent)
	if half {
		floor = floorOfHalf
	}
	bias := s.of(VPADDD, constant(productBias+127), s.of(VPBROADCASTD, field(s.rule, "rule_alignment")))
	highest := s.zero()
	for _, top := range tops {
		VPMAXUW(s.of(VPSLLD, Imm(16), top), top, top)
		VPSRLD(Imm(16), top, top)
		VPMAXSD(top, highest, highest)
		if !half { // Nothing that gives an f16 is that small.
			s.merge(s.of(VPSUBD, top, s.loaded(zeroExponent)), s.of(VPSUBD, constant(lowestExponent), top), s.failed)
		}
		VPMAXSD(constant(floor), top, top)
		VPSUBD(top, bias, top)
		VPSLLD(Imm(23), top, top)
	}
	s.or(s.of(VPSUBD, highest, s.loaded(highestExponent)), s.failed, s.failed)
}

// cut converts toward zero, or to odd.
func (s floatStep) cut(total vector, toOdd bool) vector {
	if s.wide() && !toOdd {
		return s.of(VCVTDQ2PS_RZ_SAE, total)
	}
	// Clearing the first bit that an f32 lacks makes the conversion round down. -2^31 stays negative, so it fails.
	size, x := s.of(VPABSD, total), s.new()
	s.or(size, s.failed, s.failed)
	s.without(size, s.of(VPSRLD, Imm(24), size), x)
	VCVTDQ2PS(x, x)
	if toOdd {
		VPSUBD(s.of(VCVTTPS2DQ, x), size, size)
		VPMINUD(constant(1), size, size)
		s.or(size, x, x)
	}
	s.merge(total, constant(signBit), x)
	return x
}

// round undoes the scale. An f32 is cut toward zero. An f16 is rounded to odd in f32, and then to nearest.
func (s floatStep) round(total, scale vector, half bool) vector {
	x := s.cut(total, half)
	s.and(s.of(VPBROADCASTD, field(s.rule, "rule_kept")), x, x)
	VMULPS(s.of(VPSUBD, scale, s.loaded(254<<23)), x, x)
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
