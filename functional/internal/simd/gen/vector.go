package main

import (
	"fmt"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 32
	vectorBytes = 32
	sign32      = 1 << 31
	infinity32  = 0x7F800000
)

// width is the size of a lane in bytes.
type width int

const (
	narrow width = 4
	wide   width = 8
)

func (w width) perVector() int { return vectorBytes / int(w) }
func (w width) vectors() int   { return lanes / w.perVector() }

// each computes every vector of a row.
func (w width) each(f func(i int) Op) []Op {
	row := make([]Op, w.vectors())
	for i := range row {
		row[i] = f(i)
	}
	return row
}

// signs moves the bits of a broadcast mask that belong to vector i into the sign bits of their lanes.
func (w width) signs(mask Op, i int) Op {
	if w == narrow {
		return do(VPSLLVD, mask, constant(func(j int) uint32 { return uint32(31 - 8*i - j) }))
	}
	return do(VPSLLVQ, mask, constant(func(j int) uint32 { return uint32((63 - 4*i - j/2) * (1 - j%2)) }))
}

// blend gives set in the lanes whose selector is negative, and clear in the others.
func (w width) blend(clear, set, selector Op) Op {
	if w == narrow {
		return do(VBLENDVPS, clear, set, selector)
	}
	return do(VBLENDVPD, clear, set, selector)
}

// store writes vector i of a row, in the lanes of a broadcast mask or, if that is nil, in all.
func (w width) store(row Mem, i int, value, mask Op) {
	if mask != nil {
		value = w.blend(vector(row, i), value, w.signs(mask, i))
	}
	VMOVDQU(load(value), vector(row, i))
}

func vector(row Mem, i int) Mem { return row.Offset(i * vectorBytes) }

type instruction interface {
	func(...Op) | func(Op, Op) | func(Op, Op, Op) | func(Op, Op, Op, Op)
}

// do emits an instruction into a new register. The sources are in Intel's order, so do(VPSUBD, a, b) is a - b.
func do[I instruction](emit I, sources ...Op) Op {
	result := YMM()
	operands := append([]Op{result}, sources...)
	if len(sources) > 1 {
		operands[1] = load(sources[0])
	}
	slices.Reverse(operands)
	switch emit := any(emit).(type) {
	case func(...Op):
		emit(operands...)
	case func(Op, Op):
		emit(operands[0], operands[1])
	case func(Op, Op, Op):
		emit(operands[0], operands[1], operands[2])
	case func(Op, Op, Op, Op):
		emit(operands[0], operands[1], operands[2], operands[3])
	}
	return result
}

func load(v Op) Op {
	if IsMem(v) {
		return do(VMOVDQU, v)
	}
	return v
}

func lowHalf(v Op) Op { return v.(VecVirtual).AsX() }

func highHalf(v Op) Op {
	half := YMM()
	VEXTRACTI128(U8(1), v, half.AsX())
	return half
}

func broadcast(r Register) Op {
	x := XMM()
	VMOVD(r, x)
	return do(VPBROADCASTD, x)
}

// fold combines vectors pairwise.
func fold[I instruction](emit I, row []Op) Op {
	if len(row) == 1 {
		return row[0]
	}
	return do(emit, fold(emit, row[:len(row)/2]), fold(emit, row[len(row)/2:]))
}

// Selectors of VSHUFPS.
const (
	evenWords = U8(0x88)
	oddWords  = U8(0xDD)
)

// halves takes the even or the odd words of eight 64-bit lanes.
func halves(first, second Op, which U8) Op {
	return do(VPERMQ, do(VSHUFPS, first, second, which), U8(0xD8))
}

var constants = map[[8]uint32]Mem{}

// constant returns a read-only vector of eight words.
func constant(word func(i int) uint32) Mem {
	var words [8]uint32
	for i := range words {
		words[i] = word(i)
	}
	if _, ok := constants[words]; !ok {
		constants[words] = data(fmt.Sprint("constant", len(constants)), words[:])
	}
	return constants[words]
}

func data(name string, words []uint32) Mem {
	symbol := GLOBL(name, RODATA|NOPTR)
	for i := 0; i < len(words); i += 2 {
		DATA(4*i, U64(words[i])|U64(words[i+1])<<32)
	}
	return symbol
}

func splat(v uint32) Mem   { return constant(func(int) uint32 { return v }) }
func splat64(v uint64) Mem { return constant(func(i int) uint32 { return uint32(v >> (i % 2 * 32)) }) }
func number(v float32) Mem { return splat(math.Float32bits(v)) }

// field addresses a member of a Go struct by its name in go_asm.h.
func field(base Register, name string) Mem { return Mem{Symbol: Symbol{Name: name}, Base: base} }

// global addresses a symbol of the package.
func global(name string) Mem { return NewDataAddr(Symbol{Name: "·" + name}, 0) }

// leave jumps out of a function, keeping the given registers intact until then.
func leave(target Op, live ...Op) {
	Instruction(&ir.Instruction{Opcode: "JMP", Operands: []Op{target}, Inputs: append(live, target), IsTerminal: true})
}

// function defines one that Go calls. It continues in its portable twin if the CPU lacks AVX2, or if the body jumps to
// the label "portable".
func function(name, parameters string, body func()) {
	TEXT(name, NOSPLIT|NOFRAME, "func("+parameters+")")
	CMPB(global("vectorized"), U8(0))
	JEQ(LabelRef("portable"))
	body()
	Label("portable")
	leave(global(name + "Portable"))
}

func pointer(parameter string) Mem { return Mem{Base: Load(Param(parameter), GP64())} }

func done() {
	VZEROUPPER()
	RET()
}

// byMask generates body twice: for the full mask, with nil, and for any other, with that mask broadcast.
func byMask(mask Register, body func(mask Op)) {
	CMPL(mask, I8(-1))
	JNE(LabelRef("partial"))
	body(nil)
	done()
	Label("partial")
	body(broadcast(mask))
	done()
}
