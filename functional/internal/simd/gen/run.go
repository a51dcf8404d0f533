package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// runs defines the accesses that test for one address, or a run of them, before they gather or scatter. They go on in
// the gather or scatter itself, which has the same parameters since a Shape starts with its Offsets.
func runs() {
	isRun := func(shape Mem, otherwise string) {
		CMPL(field(shape.Base, "Shape_Stride"), U8(narrow))
		JNE(LabelRef(otherwise))
	}
	function("load32", "dst, base, shape uintptr, mask uint32", func() {
		dst, base, shape := pointer("dst"), pointer("base"), pointer("shape")
		isRun(shape, "broken")
		for i := range narrow.vectors() {
			narrow.store(dst, i, vector(base, i), nil)
		}
		done()
		Label("broken")
		CMPL(field(shape.Base, "Shape_Bits"), U8(0))
		JEQ(LabelRef("uniform"))
		leave(global("gather32"))
		Label("uniform")
		v := do(VPBROADCASTD, base)
		byMask(Load(Param("mask"), GP32()), func(active Op) {
			for i := range narrow.vectors() {
				narrow.store(dst, i, v, active)
			}
		})
	})
	function("store32", "src, base, shape uintptr, mask uint32", func() {
		src, base := pointer("src"), pointer("base")
		isRun(pointer("shape"), "broken")
		for i := range narrow.vectors() {
			narrow.store(base, i, vector(src, i), nil)
		}
		done()
		Label("broken")
		leave(global("scatter32"))
	})
}

func prefetch() {
	const lineBytes = 64
	TEXT("prefetch", NOSPLIT|NOFRAME, "func(address uintptr, bytes int)")
	line, left := pointer("address"), Load(Param("bytes"), GP64())
	Label("line")
	PREFETCHT0(line)
	ADDQ(U8(lineBytes), line.Base)
	SUBQ(U8(lineBytes), left)
	JGT(LabelRef("line"))
	RET()
}

func permute() {
	function("permute", "dst, src, sources uintptr", func() {
		dst, src, sources := pointer("dst"), pointer("src"), pointer("sources")
		from := narrow.each(func(i int) Op { return load(vector(src, i)) })
		for i := range narrow.vectors() {
			index := load(vector(sources, i))
			bit3 := do(VPSLLD, index, U8(31-3))
			pick := func(pair []Op) Op { return narrow.blend(do(VPERMD, index, pair[0]), do(VPERMD, index, pair[1]), bit3) }
			narrow.store(dst, i, narrow.blend(pick(from[:2]), pick(from[2:]), do(VPSLLD, index, U8(31-4))), nil)
		}
		done()
	})
}
