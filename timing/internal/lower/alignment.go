package lower

import (
	"math/bits"
	"slices"
)

// vectorBits is the logarithm of the widest access, in bytes.
const vectorBits = 4

// lowBits is what is known of a value's last vectorBits bits: the lowest count of them are those of value.
type lowBits struct {
	count int8
	value uint8
}

// unseen is the lowBits of a register before any definition has been looked at.
var unseen = lowBits{count: -1}

func (a lowBits) zeros() int8 { return min(a.count, int8(bits.TrailingZeros8(a.value))) }

func (a lowBits) plus(b lowBits) lowBits { return lowBits{min(a.count, b.count), a.value + b.value} }

func (a lowBits) times(b lowBits) lowBits {
	return lowBits{min(vectorBits, a.count+b.zeros(), b.count+a.zeros()), a.value * b.value}
}

// meet returns what holds of both.
func (a lowBits) meet(b lowBits) lowBits {
	if a == unseen {
		return b
	}
	return lowBits{min(a.count, b.count, int8(bits.TrailingZeros8(a.value^b.value))), a.value}
}

type alignments []lowBits

func (known alignments) of(s operand) lowBits {
	switch s.kind {
	case inRegister:
		return known[s.register]
	case inBank:
		return lowBits{}
	}
	return lowBits{vectorBits, uint8(s.bits)}
}

// result returns the low bits of an op's result.
func (known alignments) result(o *op) lowBits {
	if len(o.src) == 0 || len(o.dst) != 1 || o.access != None || integerBits(o.Types[0]) == 0 {
		return lowBits{}
	}
	var in [3]lowBits
	for i, s := range o.src[:min(3, len(o.src))] {
		if in[i] = known.of(s); in[i] == unseen {
			in[i] = lowBits{}
		}
	}
	a, b := in[0], in[1]
	switch {
	case o.isCopy && len(o.src) == 1, o.name == "cvt" && len(o.Modifiers) == 0:
		return a
	case o.has("hi") || o.has("sat"):
	case o.name == "add":
		return a.plus(b)
	case o.name == "sub":
		return a.plus(lowBits{b.count, -b.value})
	case o.name == "mul" || o.name == "<scale>":
		return a.times(b)
	case o.name == "mad":
		return a.times(b).plus(in[2])
	case o.name == "shl" && len(o.src) == 2 && o.src[1].kind == immediate:
		return a.times(lowBits{vectorBits, 1 << o.src[1].bits})
	case o.name == "and":
		return lowBits{max(a.zeros(), b.zeros(), min(a.count, b.count)), a.value & b.value}
	case o.name == "or":
		return lowBits{min(a.count, b.count), a.value | b.value}
	case o.name == "xor":
		return lowBits{min(a.count, b.count), a.value ^ b.value}
	case o.name == "selp":
		return a.meet(b)
	}
	return lowBits{}
}

// findAlignments works out the low bits of every register. It must come before fusion, whose ops it does not know.
func (l *lowering) findAlignments() {
	l.aligned = slices.Repeat(alignments{unseen}, len(l.registers))
	l.untilStable(func(o *op) (changed bool) {
		result := l.aligned.result(o)
		for _, r := range o.dst {
			next := l.aligned[r].meet(result)
			changed = changed || next != l.aligned[r]
			l.aligned[r] = next
		}
		return changed
	})
}
