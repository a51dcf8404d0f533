package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// step works on the same lanes of a tile's four registers at a time, one element in each lane. A slot is one vector of
// them: the register, plus 4 for a second vector of the same register.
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

// abreast is how many vectors of each register are in hand. AVX-512 has room for two, which hide each other's latency.
func (s step) abreast() int { return s.bytes / 32 }

func (s step) eachVector(label string, body func()) {
	Label(label)
	body()
	if span := s.bytes * s.abreast(); span < rowBytes {
		ADDQ(Imm(uint64(span)), s.at)
		CMPQ(s.at, U32(rowBytes))
		JB(LabelRef(label))
	}
}

// eachTerm loops over the groups, and calls body with each slot's operands from some planes of them.
func (s step) eachTerm(label string, planes []int, body func(slot int, a, b vector)) {
	a, b, left := GP64(), GP64(), GP64()
	LEAQ(Mem{Base: s.a, Index: s.at, Scale: 1}, a)
	MOVQ(s.b, b)
	MOVQ(s.count, left)
	Label(label)
	for _, plane := range planes {
		for q := range 4 {
			column := Mem{Base: b, Disp: plane + 32*q}
			even, odd := s.repeatFour(column), s.repeatFour(column.Offset(16))
			for i := range 2 * s.abreast() {
				words := Mem{Base: a, Disp: i%2*groupBytes + plane + i/2*s.bytes}
				row := s.of(VPSHUFD, Imm(uint64(q*0b01010101)), words)
				body(2*i, row, even)
				body(2*i+1, row, odd)
			}
		}
	}
	ADDQ(U32(2*groupBytes), a)
	ADDQ(U32(groupBytes), b)
	DECQ(left)
	JNZ(LabelRef(label))
}

var valuePlanes = []int{0, rowBytes}

func (s step) accumulator(slot int) Mem {
	row := GP64()
	MOVQ(Mem{Base: s.c, Disp: slot % 4 * 8}, row)
	return Mem{Base: row, Index: s.at, Scale: 1, Disp: slot / 4 * s.bytes}
}

func (s step) result(slot int) Mem {
	return s.results.Offset(slot%4*rowBytes+slot/4*s.bytes).Idx(s.at, 1)
}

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

// eachSlot returns a vector for each slot.
func (s step) eachSlot(f func(slot int) vector) []vector {
	slots := make([]vector, 4*s.abreast())
	for slot := range slots {
		slots[slot] = f(slot)
	}
	return slots
}

func (s step) zeros() []vector { return s.eachSlot(func(int) vector { return s.zero() }) }

// The truth tables of VPTERNLOGD's operands, from the last, which it also writes, to the first.
const (
	tableA uint8 = 0xF0
	tableB uint8 = 0xCC
	tableC uint8 = 0xAA
)

// add returns x + y, and makes x negative where that overflowed.
func (s step) add(x, y vector) vector {
	sum := s.of(VPADDD, x, y)
	if s.wide() {
		VPTERNLOGD(U8((tableC^tableB)&^(tableA^tableB)), sum, y, x)
		return sum
	}
	changed := s.new()
	s.xor(x, y, x)
	s.xor(sum, y, changed)
	s.without(changed, x, x)
	return sum
}

// merge sets the bits of into that a and b both have.
func (s step) merge(a vector, b Op, into vector) {
	if s.wide() {
		VPTERNLOGD(U8(tableA|tableB&tableC), b, a, into)
		return
	}
	both := s.new()
	s.and(b, a, both)
	s.or(both, into, into)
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
		s.eachTerm("products", valuePlanes, func(slot int, a, b vector) {
			VPADDD(v.of(VPMADDWD, a, b), totals[slot], totals[slot])
		})
		for slot, products := range totals {
			c := v.of(VMOVUPS, s.accumulator(slot))
			total := s.add(products, c)
			overflowed, change := v.of(VPSRAD, Imm(31), products), v.of(VPSRAD, Imm(31), c)
			v.and(clamps, overflowed, overflowed)
			v.xor(constant(signBit-1), change, change)
			v.xor(total, change, change)
			v.and(overflowed, change, change)
			v.xor(change, total, total)
			VMOVUPS(total, s.result(slot))
		}
	})
	s.deliver()
	leave()
}
