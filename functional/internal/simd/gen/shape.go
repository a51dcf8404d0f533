package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const reach = 1 << 30

func shapes() {
	resolver("resolve32", narrow)
	resolver("resolve64", wide)
}

func resolver(name string, w width) {
	function(name, "s, addresses uintptr, mask uint32", func() {
		shape, addresses, mask := pointer("s").Base, pointer("addresses"), Load(Param("mask"), GP32())
		byMask(mask, func(active Op) {
			first := addresses
			if active != nil {
				first = addresses.Idx(lowestLane(mask), uint8(w))
			}
			resolve := resolve32
			if w == wide {
				resolve = resolve64
			}
			resolve(shape, first, active == nil, func(i int, base Op) Op {
				if active == nil {
					return load(vector(addresses, i))
				}
				return w.blend(base, vector(addresses, i), w.signs(active, i))
			})
		})
	})
}

func lowestLane(mask Register) Register {
	lane := GP64()
	TZCNTL(mask, lane.As32())
	return lane
}

// addressVector gives vector i of the addresses, with base in the inactive lanes.
type addressVector func(i int, base Op) Op

func resolve32(shape Register, first Mem, full bool, addresses addressVector) {
	origin, base := GP64(), do(VPBROADCASTD, first)
	MOVL(first, origin.As32())
	MOVQ(origin, field(shape, "Shape_Base"))
	row := narrow.each(func(i int) Op { return addresses(i, base) })
	offsets := narrow.each(func(i int) Op { return do(VPSUBD, row[i], base) })

	// The extremes come from the addresses, since an offset may have wrapped around.
	low, high := reduce(VPMINUD, row), reduce(VPMAXUD, row)
	SUBQ(origin, low)
	SUBQ(origin, high)
	MOVL(low.As32(), field(shape, "Shape_Low"))
	MOVL(high.As32(), field(shape, "Shape_High"))
	ADDQ(U32(reach), low)
	ADDQ(U32(reach), high)
	ORQ(low, high)
	SHRQ(U8(31), high)
	SETNE(field(shape, "Shape_Far"))
	describe(shape, offsets, full)
}

func resolve64(shape Register, first Mem, full bool, addresses addressVector) {
	base := do(VPBROADCASTQ, first)
	VMOVQ(lowHalf(base), field(shape, "Shape_Base"))

	// Distances from the lowest address within reach fit 31 bits.
	floor := do(VPSUBQ, base, splat64(reach))
	var unions []Op
	offsets := narrow.each(func(i int) Op {
		x, y := do(VPSUBQ, addresses(2*i, base), floor), do(VPSUBQ, addresses(2*i+1, base), floor)
		unions = append(unions, do(VPOR, x, y))
		return do(VPSUBD, halves(x, y, evenWords), splat(reach))
	})
	VPTEST(splat64(1<<64-2*reach), fold(VPOR, unions))
	SETNE(field(shape, "Shape_Far"))
	MOVL(reduce(VPMINSD, offsets).As32(), field(shape, "Shape_Low"))
	MOVL(reduce(VPMAXSD, offsets).As32(), field(shape, "Shape_High"))
	describe(shape, offsets, full)
}

// describe sets Offsets, Bits, Linear and Stride.
func describe(shape Register, offsets []Op, full bool) {
	for i, v := range offsets {
		VMOVDQU(v, vector(field(shape, "Shape_Offsets"), i))
	}
	MOVL(reduce(VPOR, offsets).As32(), field(shape, "Shape_Bits"))
	if !full {
		MOVB(U8(0), field(shape, "Shape_Linear"))
		MOVL(U32(0), field(shape, "Shape_Stride"))
		return
	}
	strides := do(VPERMD, splat(1), offsets[0])
	irregular := fold(VPOR, narrow.each(func(i int) Op {
		return do(VPXOR, offsets[i], do(VPMULLD, strides, constant(func(j int) uint32 { return uint32(8*i + j) })))
	}))
	stride, none := GP32(), GP32()
	VMOVD(lowHalf(strides), stride)
	MOVL(U32(0), none)
	VPTEST(irregular, irregular)
	SETEQ(field(shape, "Shape_Linear"))
	CMOVLNE(none, stride)
	MOVL(stride, field(shape, "Shape_Stride"))
}

// reduce combines the 32 lanes of a row into a zero-extended word.
func reduce[I instruction](emit I, row []Op) GPVirtual {
	v := fold(emit, row)
	v = do(emit, v, highHalf(v))
	v = do(emit, v, do(VPSHUFD, v, U8(0x4E)))
	v = do(emit, v, do(VPSHUFD, v, U8(0xB1)))
	result := GP64()
	VMOVD(lowHalf(v), result.As32())
	return result
}
