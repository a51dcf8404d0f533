package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// elementsPerWord returns how many elements of a load or store share a register, or 0 if they are words. PTX names
// each byte or half word of a vector, while the machine moves whole registers.
func (o *op) elementsPerWord() int {
	if o.access == None || o.Op != "ld" && o.Op != "st" || o.Class != tracefmt.Memory {
		return 0
	}
	bits := integerBits(o.Types[0])
	if bits == 0 || bits > 16 || o.bytes != o.Memory.Bytes {
		return 0
	}
	return min(32, 8*o.bytes) / bits
}

// noteElements marks the loaded elements that an op cannot pick out of their register by itself. Half-precision
// arithmetic, conversions of signed integers and stores of whole vectors can.
func (l *lowering) noteElements(o *op) {
	if o.elementsPerWord() > 1 {
		for _, r := range o.dst {
			l.registers[r].isElement = true
		}
		return
	}
	last := o.Types[len(o.Types)-1]
	if o.isCopy || o.name == "<pack>" || typeGroup(last) == "half" ||
		o.name == "cvt" && (last == "s8" || last == "s16") {
		return
	}
	for _, s := range o.src {
		if s.kind == inRegister && l.registers[s.register].isElement {
			l.registers[s.register].isExtracted = true
		}
	}
}

// pairElements has one conversion make both halves of each register that a store writes.
func (l *lowering) pairElements(o *op) {
	if o.Op != "st" || o.elementsPerWord() != 2 || len(o.src)%2 == 0 {
		return
	}
	for i := len(o.src) - 2; i > 0; i -= 2 {
		a, b := l.producer(o, o.src[i]), l.producer(o, o.src[i+1])
		if !roundsToHalf(a) || !roundsToHalf(b) || a.block != b.block || !l.isSoleUse(o, a) || !l.isSoleUse(o, b) {
			continue
		}
		if a.index > b.index {
			a, b = b, a
		}
		l.rewrite(b, "<pair>", a.src[0], b.src[0])
		l.setSource(o, i, registerOperand(b.dst[0]))
		l.setSource(o, i+1, constant(0))
	}
}

func roundsToHalf(p *op) bool {
	return p != nil && p.name == "cvt" && p.group == "half" && p.Types[len(p.Types)-1] == "f32" && len(p.src) == 1 &&
		len(p.dst) == 1
}

// expandPacked makes the code of a load or store whose elements share registers.
func (l *lowering) expandPacked(o *op, code *[]inst) {
	per, whole := o.elementsPerWord(), *o
	if o.Op == "st" {
		whole.src = append(l.operands.take(len(o.src)), o.src[0])
		for word := range slices.Chunk(o.src[1:], per) {
			whole.src = append(whole.src, l.packWord(o, code, word))
		}
		l.expand(&whole, code)
		return
	}
	if !slices.ContainsFunc(o.dst, func(r int32) bool { return l.registers[r].isExtracted }) {
		for i, r := range o.dst {
			if i%per != per-1 && l.registers[r].definitions == 1 {
				l.registers[r].words = 0
			}
		}
		l.expand(o, code)
		return
	}
	whole.dst = nil
	for range slices.Chunk(o.dst, per) {
		whole.dst = append(whole.dst, l.newRegister(1))
		l.registers[whole.dst[len(whole.dst)-1]].spread = varying
	}
	l.expand(&whole, code)
	for i, r := range o.dst {
		if l.isUsed(r) {
			l.add(o, code, named("PRMT"), o.dst[i:i+1], whole.dst[i/per])
		}
	}
}

// packWord joins the elements of one register.
func (l *lowering) packWord(o *op, code *[]inst, elements []operand) operand {
	word := elements[0]
	for _, s := range elements[1:] {
		switch {
		case s.kind != inRegister:
		case word.kind != inRegister, l.registers[s.register].isElement && l.registers[word.register].isElement:
			word = s
		default:
			word = registerOperand(l.temporary(o, code, "PRMT", word.register, s.register))
		}
	}
	return word
}
