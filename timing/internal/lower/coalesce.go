package lower

// coalesces reports whether a copy costs nothing, because its two sides can be one register.
func (l *lowering) coalesces(o *op) bool {
	if len(o.dst) == 0 || len(o.src) == 0 {
		return true
	}
	s := l.copied(o, o.dst[0])
	if s.kind != inRegister || o.guard != None {
		return false
	}
	from, to := &l.registers[s.register], &l.registers[o.dst[0]]
	if from.definition == None {
		return true
	}
	p := &l.ops[from.definition]
	if result := p.recipe.steps[p.recipe.result].opcode; result == nil || result.has(variable) {
		return false
	}
	if l.rotates(o, s.register) {
		return false
	}
	return (from.words == 0) == (to.words == 0) && (p.block == o.block || from.uses == 1 || to.definitions == 1)
}

// rotates reports whether a copy hands one of a loop's variables on to another, while the first takes a new value.
func (l *lowering) rotates(o *op, from int32) bool {
	r, read := &l.registers[from], o.index
	if r.definitions == 1 {
		p := &l.ops[r.definition]
		if !p.isCopy || p.block != o.block || len(p.src) != 1 || p.src[0].kind != inRegister {
			return false
		}
		from, read = p.src[0].register, p.index
		r = &l.registers[from]
	}
	return l.loop[o.block] != None && l.registers[o.dst[0]].definitions > 1 && from != o.dst[0] && r.definitions > 1 &&
		r.uses > 1 && r.definition > read && l.ops[r.definition].block == o.block
}

func (l *lowering) alias(o *op) {
	if len(o.dst) > 0 && len(o.src) > 0 {
		in := newInst(opAlias, o.index)
		in.dst, in.src = o.dst, append(l.numbers.take(1), l.copied(o, o.dst[0]).register)
		l.blocks[o.block].body = append(l.blocks[o.block].body, in)
	}
}

// unpack makes a block's instructions read the halves of each pair of registers.
func (l *lowering) unpack(b int32) {
	l.blocks[b].eachInst(func(in *inst) {
		for i := 0; i < len(in.src); i++ {
			for l.registers[in.src[i]].isPair {
				halves := l.ops[l.registers[in.src[i]].definition].src
				in.src = append(in.src, halves[1].register)
				in.src[i] = halves[0].register
				if len(in.src) > maxSources {
					return
				}
			}
		}
	})
}

// maxSources ends the unpacking of pairs that hold themselves.
const maxSources = 512

// stepsPointer reports whether an op adds a constant to a pointer through which its short loop loads once or twice.
func (l *lowering) stepsPointer(o *op) bool {
	const short = 24
	if o.group != "i64" || !isPlainSum(o) || !o.isConstant(1) || len(o.dst) != 1 || o.src[0] != registerOperand(o.dst[0]) ||
		l.loop[o.block] == None || l.registers[o.dst[0]].spread == scalar {
		return false
	}
	ops, loads := l.blockOps(o.block), 0
	for i := range ops[:min(short, len(ops))] {
		if p := &ops[i]; !p.dead && p.loadsGlobal() && p.src[0] == o.src[0] {
			loads++
		}
	}
	return len(ops) <= short && loads > 0 && loads <= 2
}
