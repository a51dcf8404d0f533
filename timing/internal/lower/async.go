package lower

import "slices"

// inUniformRegister returns a uniform register that holds an operand.
func (l *lowering) inUniformRegister(o *op, code *[]inst, s operand) int32 {
	switch s.kind {
	case sharedSymbol:
		return l.sharedAddress(o, s)
	case inBank:
		return l.load(o, opULDC, s)
	case immediate:
		return l.load(o, opUMOV, s)
	}
	r := s.register
	for range l.registers[s.register].words {
		r = l.temporary(o, code, "R2UR", s.register)
	}
	return r
}

// expandCopy makes the code of cp.async.
func (l *lowering) expandCopy(o *op, code *[]inst) {
	sources := l.sources(&op{Instruction: o.Instruction, index: o.index, block: o.block, Memory: o.Memory,
		access: o.access, src: o.src[:min(2, len(o.src))]}, false)
	if len(o.src) > sourceSize && o.src[sourceSize].kind == inRegister && l.bitsOf(o.Src[sourceSize]) <= 32 {
		wanted := o.src[sourceSize].register
		// The machine takes a predicate, which the copies of one size share.
		if l.registers[wanted].words > 0 {
			test := newInst(named("ISETP"), o.index)
			test.src = []int32{wanted}
			since := l.kernel.Blocks[o.block].First + 1
			if !l.isStable(o.src[sourceSize]) {
				since = o.index + 1
			}
			wanted = l.place(o, placeKey{code: test.opcode, value: o.src[sourceSize], since: since}, test, 0)
		}
		sources = append(sources, wanted)
	}
	if !slices.ContainsFunc(*code, func(in inst) bool { return in.kind == Copy }) {
		// Three loads that no lane executes keep the first copy behind earlier loads from shared memory.
		for range 3 {
			l.add(o, code, named("LDS.NONE"), nil)
		}
	}
	l.add(o, code, named("LDGSTS"), nil, sources...).memory = o
}

// expandBulk makes the code of a bulk copy, all of whose operands are in uniform registers.
func (l *lowering) expandBulk(o *op, code *[]inst) {
	var sources []int32
	for _, s := range o.src {
		sources = append(sources, l.inUniformRegister(o, code, s))
	}
	mnemonic := "UBLKCP"
	if o.has("tensor") {
		mnemonic = "UTMA"
	}
	l.add(o, code, named(mnemonic), nil, sources...)
}

// expandParts makes one machine instruction of an op that has any number of accesses.
func (l *lowering) expandParts(o *op, code *[]inst) {
	sources, opcode := l.sources(o, false), o.recipe.steps[0].opcode
	used := slices.DeleteFunc(slices.Clone(o.dst), func(r int32) bool { return !l.isUsed(r) })
	if o.Memory == nil {
		l.add(o, code, named("TXQ"), used, sources...)
	}
	var parts []int32
	for i := range o.Instruction.Memory {
		dst := used
		if i < len(o.Instruction.Memory)-1 && len(used) > 0 {
			dst = []int32{l.newRegister(0)}
			parts = append(parts, dst[0])
		}
		if opcode == nil {
			opcode = l.accessOpcode(o)
		}
		in := l.add(o, code, opcode, dst, sources...)
		if in.memory, in.use = o, uint8(i); i > 0 {
			in.flags = Free
		}
	}
	if len(parts) > 0 {
		l.add(o, code, opGather, used, slices.Concat(parts, used)...).flags = Free
	}
}
