package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// loadRow loads a register, with its lanes moved as columnPlace says if it is one of B's.
func (v vectors) loadRow(from reg.Register, columns bool) (parts []vector) {
	for at := 0; at < rowBytes; at += v.bytes {
		parts = append(parts, v.of(VMOVUPS, Mem{Base: from, Disp: at}))
	}
	switch {
	case !columns:
		return parts
	case v.wide():
		source := func(place int) uint32 { return uint32(place%4*8 + place/4%2*4 + place/8) }
		low := v.of(VMOVUPS, table("lowColumns", source))
		high := v.of(VMOVUPS, table("highColumns", func(i int) uint32 { return source(16 + i) }))
		VPERMI2D(parts[1], parts[0], low)
		VPERMI2D(parts[1], parts[0], high)
		return []vector{low, high}
	}
	a, b := v.of(VUNPCKLPS, parts[1], parts[0]), v.of(VUNPCKHPS, parts[1], parts[0])
	c, d := v.of(VUNPCKLPS, parts[3], parts[2]), v.of(VUNPCKHPS, parts[3], parts[2])
	return []vector{v.of(VUNPCKLPD, c, a), v.of(VUNPCKHPD, c, a), v.of(VUNPCKLPD, d, b), v.of(VUNPCKHPD, d, b)}
}

// eachGroup emits a loop over the registers in some lists, once for B and once for A.
func eachGroup(names []string, body func(into reg.Register, sources []reg.Register, columns bool), finish func()) {
	into, left := pointer("into"), pointer("count")
	var lists []reg.Register
	for _, name := range names {
		lists = append(lists, pointer(name))
	}
	jumpUnless("columns", "nextRows")
	for _, label := range []string{"nextColumns", "nextRows"} {
		Label(label)
		var sources []reg.Register
		for _, list := range lists {
			source := GP64()
			MOVQ(Mem{Base: list}, source)
			ADDQ(Imm(8), list)
			sources = append(sources, source)
		}
		body(into, sources, label == "nextColumns")
		ADDQ(U32(groupBytes), into)
		DECQ(left)
		JNZ(LabelRef(label))
		finish()
	}
}

func (v vectors) decodeFloats() {
	TEXT("decodeFloats"+v.name, NOSPLIT, "func(into, x, y *byte, count int, c *byte, columns bool) bool")
	v.hold(signBit-1, operandBias-127)
	codec, largest := pointer("c"), v.zero()
	broadcast := func(name string) vector { return v.of(VPBROADCASTD, field(codec, "codec_"+name)) }
	right, mask, scale, least := broadcast("right"), broadcast("mask"), broadcast("scale"), broadcast("least")
	eachGroup([]string{"x", "y"}, func(into reg.Register, sources []reg.Register, columns bool) {
		var lowHalves []vector
		for which, source := range sources {
			parts := v.loadRow(source, columns)
			left := v.of(VPBROADCASTD, field(codec, "codec_left").Offset(4*which))
			for i, x := range parts {
				VPSLLVD(left, x, x)
				VPSRAVD(right, x, x)
				v.and(mask, x, x)
				VMULPS(scale, x, x)
				VMOVUPS(x, Mem{Base: into, Disp: which*rowBytes + i*v.bytes})
				v.and(constant(signBit-1), x, x)
				VPMAXSD(x, largest, largest)
				exponent := v.exponentOf(x, least, operandBias)
				if which == 0 {
					lowHalves = append(lowHalves, exponent)
					continue
				}
				VPSLLD(Imm(16), exponent, exponent)
				v.or(lowHalves[i], exponent, exponent)
				VMOVUPS(exponent, Mem{Base: into, Disp: exponentsAt + i*v.bytes})
			}
		}
	}, func() {
		v.testSigns(v.of(VPSUBD, largest, broadcast("greatest")))
		leaveWithZeroFlag()
	})
}

// exponentOf returns an f32 magnitude's exponent plus a bias, or 0 for zero.
func (v vectors) exponentOf(magnitude vector, least Op, bias uint32) vector {
	exponent := v.of(VPMAXSD, least, magnitude)
	VPSRLD(Imm(23), exponent, exponent)
	VPADDD(constant(bias-127), exponent, exponent)
	v.clearWhereZero(exponent, magnitude)
	return exponent
}

func (v vectors) decodeIntegers() {
	TEXT("decodeIntegers"+v.name, NOSPLIT, "func(into, x *byte, count int, c *byte, columns bool)")
	codec := pointer("c")
	mask, right, left := v.of(VPBROADCASTD, field(codec, "codec_mask")), XMM(), []vector{XMM(), XMM()}
	VMOVD(field(codec, "codec_right"), right)
	for which := range left {
		VMOVD(field(codec, "codec_left").Offset(4*which), left[which])
	}
	eachGroup([]string{"x"}, func(into reg.Register, sources []reg.Register, columns bool) {
		for i, words := range v.loadRow(sources[0], columns) {
			for which := range left {
				x := v.of(VPSLLW, left[which], words)
				VPSRAW(right, x, x)
				v.and(mask, x, x)
				VMOVUPS(x, Mem{Base: into, Disp: which*rowBytes + i*v.bytes})
			}
		}
	}, leave)
}

func unpackHalves() {
	TEXT("unpackHalvesAVX2", NOSPLIT, "func(low, high, from *byte)")
	low, high, from, order := pointer("low"), pointer("high"), pointer("from"), YMM()
	VMOVDQU(table("evenThenOdd", func(i int) uint32 {
		return [...]uint32{0x05040100, 0x0D0C0908, 0x07060302, 0x0F0E0B0A}[i%4]
	}), order)
	for at := 0; at < rowBytes; at += 32 {
		x, y := YMM(), YMM()
		VMOVDQU(Mem{Base: from, Disp: at}, x)
		VPSHUFB(order, x, x)
		VPERMQ(Imm(0b11_01_10_00), x, x)
		VEXTRACTI128(Imm(1), x, y.AsX())
		VCVTPH2PS(x.AsX(), x)
		VCVTPH2PS(y.AsX(), y)
		VMOVDQU(x, Mem{Base: low, Disp: at})
		VMOVDQU(y, Mem{Base: high, Disp: at})
	}
	leave()
}

const nearestEven = 0

func packHalves() {
	TEXT("packHalvesAVX2", NOSPLIT, "func(into, low, high *byte)")
	into, sources := pointer("into"), []reg.Register{pointer("low"), pointer("high")}
	for at := 0; at < rowBytes; at += 32 {
		halves := []vector{YMM(), YMM()}
		for i, x := range halves {
			VMOVDQU(Mem{Base: sources[i], Disp: at}, x)
			VCVTPS2PH(Imm(nearestEven), x, x.AsX())
			VPMOVZXWD(x.AsX(), x)
		}
		VPSLLD(Imm(16), halves[1], halves[1])
		VPOR(halves[0], halves[1], halves[0])
		VMOVDQU(halves[0], Mem{Base: into, Disp: at})
	}
	leave()
}

// transpose interleaves the upper four rows with the lower four, three times over.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, "func(into, from *byte)")
	into, from := pointer("into"), pointer("from")
	var rows [8]vector
	for i := range rows {
		rows[i] = XMM()
		VMOVDQU(Mem{Base: from, Disp: 16 * i}, rows[i])
	}
	for range 3 {
		before := rows
		for i := range 4 {
			rows[2*i], rows[2*i+1] = XMM(), XMM()
			VPUNPCKLWD(before[i+4], before[i], rows[2*i])
			VPUNPCKHWD(before[i+4], before[i], rows[2*i+1])
		}
	}
	for i, row := range rows {
		VMOVDQU(row, Mem{Base: into, Disp: 16 * i})
	}
	RET()
}
