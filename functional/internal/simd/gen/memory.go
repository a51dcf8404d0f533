package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const accessParameters = ", base, offsets uintptr, mask uint32"

// fewLanes is the count up to which visiting the active lanes one by one beats a masked gather of all.
const fewLanes = 10

// access computes the addresses of a gather or a scatter.
type access struct {
	rows          []Mem
	base, offsets Mem
	mask          Register
	// active is the broadcast mask, or nil if it is full. Inactive lanes use the spare offset, that of an active lane.
	active Op
	spare  Register
}

// newAccess loads the arguments. The rows are one parameter each, except that four come in an array.
func newAccess(name, rows string) access {
	x := access{base: pointer("base"), offsets: pointer("offsets"), mask: Load(Param("mask"), GP32())}
	for parameter := range strings.SplitSeq(rows, ", ") {
		x.rows = append(x.rows, pointer(parameter))
	}
	if array := x.rows[0]; strings.HasSuffix(name, "x4") {
		x.rows = make([]Mem, 4)
		for i := range x.rows {
			x.rows[i].Base = GP64()
			MOVQ(array.Offset(8*i), x.rows[i].Base)
		}
	}
	return x
}

func (x access) lane(i int) Mem {
	offset := GP64()
	MOVLQSX(x.offsets.Offset(4*i), offset)
	if x.active != nil {
		BTL(U8(i), x.mask)
		CMOVQCC(x.spare, offset)
	}
	return x.base.Idx(offset, 1)
}

// assemble fills a vector from the addresses of the given lanes. Broadcasts and blends need no shuffle unit.
func (x access) assemble(w width, lanes ...int) Op {
	fetch, words := VPBROADCASTD, int(w/narrow)
	if w == wide {
		fetch = VPBROADCASTQ
	}
	var part func(from, count int) Op
	part = func(from, count int) Op {
		if count == 1 {
			return do(fetch, x.lane(lanes[from]))
		}
		half := count / 2
		return do(VPBLENDD, part(from, half), part(from+half, half), U8(0xFF<<((from+half)*words)))
	}
	return part(0, len(lanes))
}

// oneByOne visits the active lanes in ascending order and returns. It passes move each of a lane's registers, with the
// place in memory that belongs to it.
func (x access) oneByOne(w width, move func(register, memory Mem)) {
	Label("lane")
	TESTL(x.mask, x.mask)
	JEQ(LabelRef("end"))
	lane, offset := lowestLane(x.mask), GP64()
	MOVLQSX(x.offsets.Idx(lane, 4), offset)
	for i, row := range x.rows {
		move(row.Idx(lane, uint8(w)), x.base.Idx(offset, 1).Offset(i*int(w)))
	}
	BLSRL(x.mask, x.mask)
	JMP(LabelRef("lane"))
	Label("end")
	RET()
}

func (w width) copy(to, from Mem) {
	move, value := MOVL, GP32()
	if w == wide {
		move, value = MOVQ, GP64()
	}
	move(from, value)
	move(value, to)
}

func gather(name, destinations string, w width, body func(x access)) {
	function(name, destinations+accessParameters, func() {
		x := newAccess(name, destinations)
		CMPL(x.mask, I8(-1))
		JNE(LabelRef("partial"))
		body(x)
		done()

		Label("partial")
		count := GP32()
		POPCNTL(x.mask, count)
		CMPL(count, U8(fewLanes))
		JGT(LabelRef("many"))
		x.oneByOne(w, w.copy)

		Label("many")
		x.active, x.spare = broadcast(x.mask), GP64()
		MOVLQSX(x.offsets.Idx(lowestLane(x.mask), 4), x.spare)
		body(x)
		done()
	})
}

func gathers() {
	gather("gather32", "dst", narrow, func(x access) {
		if x.active == nil {
			gatherTiles(x)
		}
		for i := range narrow.vectors() {
			n := 8 * i
			narrow.store(x.rows[0], i, x.assemble(narrow, n, n+1, n+2, n+3, n+4, n+5, n+6, n+7), x.active)
		}
	})
	gather("gather64", "dst", wide, func(x access) {
		for i := range wide.vectors() {
			n := 4 * i
			wide.store(x.rows[0], i, x.assemble(wide, n, n+1, n+2, n+3), x.active)
		}
	})
	gather("gather32x2", "d0, d1", narrow, func(x access) {
		for i := range narrow.vectors() {
			n := 8 * i
			first, second := x.assemble(wide, n, n+1, n+4, n+5), x.assemble(wide, n+2, n+3, n+6, n+7)
			narrow.store(x.rows[0], i, do(VSHUFPS, first, second, evenWords), x.active)
			narrow.store(x.rows[1], i, do(VSHUFPS, first, second, oddWords), x.active)
		}
	})
	gather("gather32x4", "dst", narrow, func(x access) {
		for i := range narrow.vectors() {
			var quads [4]Op
			for j := range quads {
				low := YMM()
				VMOVDQU(x.lane(8*i+j), low.AsX())
				quads[j] = do(VINSERTI128, low, x.lane(8*i+j+4), U8(1))
			}
			for j, v := range transpose(quads) {
				narrow.store(x.rows[j], i, v, x.active)
			}
		}
	})
}

// gatherTiles returns early if every eight lanes read one word, or eight in a row, as a two-dimensional block's do.
func gatherTiles(x access) {
	steps := narrow.each(func(i int) Op {
		return do(VPSUBD, vector(x.offsets, i), do(VPBROADCASTD, vector(x.offsets, i)))
	})
	shortcut := func(otherwise string, mismatch Op, fetch func(Mem) Op) {
		VPTEST(mismatch, mismatch)
		JNE(LabelRef(otherwise))
		for i := range narrow.vectors() {
			narrow.store(x.rows[0], i, fetch(x.lane(8*i)), nil)
		}
		done()
		Label(otherwise)
	}
	union := fold(VPOR, steps)
	shortcut("varied", union, func(m Mem) Op { return do(VPBROADCASTD, m) })
	run := load(constant(func(i int) uint32 { return uint32(4 * i) }))
	mismatch := do(VPOR, do(VPXOR, union, run), do(VPXOR, fold(VPAND, steps), run))
	shortcut("scattered", mismatch, func(m Mem) Op { return load(m) })
}

// transpose works on the four by four words in each half of the vectors.
func transpose(v [4]Op) [4]Op {
	low01, high01 := do(VPUNPCKLDQ, v[0], v[1]), do(VPUNPCKHDQ, v[0], v[1])
	low23, high23 := do(VPUNPCKLDQ, v[2], v[3]), do(VPUNPCKHDQ, v[2], v[3])
	return [4]Op{
		do(VPUNPCKLQDQ, low01, low23), do(VPUNPCKHQDQ, low01, low23),
		do(VPUNPCKLQDQ, high01, high23), do(VPUNPCKHQDQ, high01, high23),
	}
}

func scatter(name, sources string, w width, full func(x access)) {
	function(name, sources+accessParameters, func() {
		x := newAccess(name, sources)
		CMPL(x.mask, I8(-1))
		JNE(LabelRef("lane"))
		full(x)
		done()
		x.oneByOne(w, func(register, memory Mem) { w.copy(memory, register) })
	})
}

func scatters() {
	for _, w := range []width{narrow, wide} {
		scatter(fmt.Sprint("scatter", 8*w), "src", w, func(x access) {
			for i := range lanes {
				w.copy(x.lane(i), x.rows[0].Offset(i*int(w)))
			}
		})
	}
	scatter("scatter32x2", "s0, s1", narrow, func(x access) {
		for n := 0; n < lanes; n += 4 {
			first := XMM()
			VMOVDQU(x.rows[0].Offset(4*n), first)
			for j, interleave := range []func(...Op){VPUNPCKLDQ, VPUNPCKHDQ} {
				pairs := XMM()
				interleave(x.rows[1].Offset(4*n), first, pairs)
				VMOVQ(pairs, x.lane(n+2*j))
				VMOVHPS(pairs, x.lane(n+2*j+1))
			}
		}
	})
	scatter("scatter32x4", "src", narrow, func(x access) {
		for i := range narrow.vectors() {
			var words [4]Op
			for j, row := range x.rows {
				words[j] = load(vector(row, i))
			}
			quads := transpose(words)
			for j, v := range quads {
				VMOVDQU(lowHalf(v), x.lane(8*i+j))
			}
			for j, v := range quads {
				VEXTRACTI128(U8(1), v, x.lane(8*i+j+4))
			}
		}
	})
}

func fills() {
	fill("fill32", "uint32", narrow, func() Op { return broadcast(Load(Param("value"), GP32())) })
	fill("fill64", "uint64", wide, func() Op {
		x := XMM()
		VMOVQ(Load(Param("value"), GP64()), x)
		return do(VPBROADCASTQ, x)
	})
}

func fill(name, valueType string, w width, value func() Op) {
	function(name, "dst uintptr, value "+valueType+", mask uint32", func() {
		dst, v := pointer("dst"), value()
		byMask(Load(Param("mask"), GP32()), func(active Op) {
			for i := range w.vectors() {
				w.store(dst, i, v, active)
			}
		})
	})
}
