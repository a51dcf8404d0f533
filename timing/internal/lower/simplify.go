package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// pass offers every op for rewriting, definitions before their uses, and then drops those that nothing needs.
func (l *lowering) pass(rewrite func(*op)) {
	l.lastWrite = filled(len(l.registers), None)
	for _, b := range l.order {
		ops := l.blockOps(b)
		for i := range ops {
			if o := &ops[i]; !o.dead {
				rewrite(o)
				for _, r := range o.dst {
					l.lastWrite[r] = o.index
				}
			}
		}
	}
	l.removeDead()
}

func (l *lowering) blockOps(b int32) []op {
	return l.ops[l.kernel.Blocks[b].First:l.kernel.Blocks[b].End]
}

// producer returns the op whose result user reads as s, if there is just one and user could read its sources instead.
func (l *lowering) producer(user *op, s operand) *op {
	if s.kind != inRegister || l.registers[s.register].definitions == 0 {
		return nil
	}
	p := &l.ops[l.registers[s.register].definition]
	if l.registers[s.register].definitions > 1 {
		// Of several definitions, only a constant earlier in the block is sure.
		if p = &l.ops[max(0, l.lastWrite[s.register])]; l.lastWrite[s.register] == None || p.block != user.block ||
			!p.isCopy || len(p.src) != 1 || p.src[0].kind != immediate {
			return nil
		}
	}
	if p.guard != None || p.dead || p == user {
		return nil
	}
	for _, from := range p.src {
		if from.kind == inRegister && l.registers[from.register].definitions > 1 &&
			(p.block != user.block || l.writtenSince(from.register, p)) {
			return nil
		}
	}
	return p
}

// writtenSince reports whether p, or an op after it in its block, has written r so far.
func (l *lowering) writtenSince(r int32, p *op) bool {
	return l.lastWrite[r] >= p.index && l.ops[l.lastWrite[r]].block == p.block
}

// rewrite changes what an op is and reads.
func (l *lowering) rewrite(o *op, name string, src ...operand) {
	l.countUses(o, -1)
	o.become(name, append(l.operands.take(len(src)), src...)...)
	l.countUses(o, 1)
}

// propagate makes an op read through copies, and through operations that its operands can do for free.
func (l *lowering) propagate(o *op) {
	l.countUses(o, -1)
	for i := range o.src {
		if p := l.producer(o, o.src[i]); p != nil && len(p.src) > 0 && (p.isCopy || absorbs(o, p)) {
			o.src[i] = l.copied(p, o.src[i].register)
		}
	}
	if o.predicate != None {
		p := l.producer(o, registerOperand(o.predicate))
		if p != nil && (p.isCopy || p.name == "not") && len(p.src) == 1 && p.src[0].kind == inRegister {
			o.predicate = p.src[0].register
		}
	}
	l.countUses(o, 1)
	l.fold(o)
}

// copied returns the source that a copy puts in r. Of a packed pair, the half that comes last stands for both.
func (l *lowering) copied(p *op, r int32) operand {
	from := p.src[0]
	for _, s := range p.src[1:] {
		if s.kind == inRegister &&
			(from.kind != inRegister || l.registers[s.register].definition > l.registers[from.register].definition) {
			from = s
		}
	}
	if from.kind == inBank {
		from.bits += uint64(slices.Index(p.dst, r)) * 4 * uint64(from.words)
	}
	return from
}

// absorbs reports whether user's operands can do p's operation themselves.
func absorbs(user, p *op) bool {
	group := p.group
	floating := group == "f32" || group == "f64" || group == "half"
	switch p.name {
	case "neg", "abs":
		if floating {
			return user.Class == tracefmt.Float || user.Class == tracefmt.Transcendent ||
				user.Class == tracefmt.Compare || user.Class == tracefmt.Convert && !user.isCopy
		}
		return p.name == "neg" && (user.name == "add" || user.name == "sub")
	case "not":
		return group == "pred" && !user.isCopy || isLogic(user)
	}
	return false
}

func isLogic(o *op) bool { return o.name == "and" || o.name == "or" || o.name == "xor" }

// fold uses what is known of an op's constant sources.
func (l *lowering) fold(o *op) {
	constant := func(i int) bool { return i < len(o.src) && o.src[i].kind == immediate }
	integer := o.group == "i32" || o.group == "i64"
	switch {
	case o.name == "add" && integer && len(o.Modifiers) == 0 && constant(1) &&
		(constant(0) || o.src[0].kind == sharedSymbol):
		o.src[0].bits += o.src[1].bits
		makeCopy(o)
	case (o.name == "add" || o.name == "or" || o.name == "xor" || o.name == "shl" || o.name == "shr") &&
		integer && len(o.Modifiers) == 0 && constant(1) && o.src[1].bits == 0:
		makeCopy(o)
	case o.name == "ld" && o.Memory != nil && o.Memory.Space == tracefmt.Constant && !o.Memory.Coherent &&
		(constant(0) || o.src[0].kind == sharedSymbol):
		words := uint8(max(1, o.bytes/4/max(1, len(o.dst))))
		o.src[0] = operand{kind: inBank, words: words, bits: constantBank + o.src[0].bits + uint64(o.offset)}
		makeCopy(o)
	case o.name == "bfe" && constant(1) && constant(2):
		o.become("<extract>", o.src...)
	case o.name == "bfi" && constant(2) && constant(3):
		o.become("<insert>", o.src...)
	case o.name == "mul" && o.group == "i64" && o.has("lo") && constant(1) && o.src[1].bits < 1<<32:
		o.become("<scale>", o.src...)
	case o.name == "bar" && o.has("warp") && constant(0):
		o.dead = true
	}
}

// makeCopy turns an op whose other sources are constants into a copy of its first.
func makeCopy(o *op) {
	o.name, o.src, o.isCopy, o.access = "mov", o.src[:1], true, None
	o.recipe = findRecipe("mov", o.Types, copyTag)
}

// removeDead drops the ops whose results nothing reads, and then those that only they read.
func (l *lowering) removeDead() {
	for _, b := range slices.Backward(l.order) {
		ops := l.blockOps(b)
		for i := len(ops) - 1; i >= 0; i-- {
			if o := &ops[i]; !o.dead && !hasEffect(o) && !slices.ContainsFunc(o.dst, l.isUsed) {
				o.dead = true
				l.countUses(o, -1)
			}
		}
	}
}

func (l *lowering) isUsed(r int32) bool { return l.registers[r].uses > 0 }

func hasEffect(o *op) bool {
	if o.Memory != nil {
		return o.Memory.Direction != tracefmt.Load || o.Memory.Coherent || o.Class == tracefmt.Async
	}
	// A store to a function's parameter has no destination, and is read by the callee.
	return o.Class > tracefmt.Convert || len(o.dst) == 0
}
