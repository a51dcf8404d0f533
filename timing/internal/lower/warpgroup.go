package lower

import "slices"

// descriptorsOf returns the operands of a wgmma that describe matrices in shared memory: B's, or A's and B's.
func (l *lowering) descriptorsOf(o *op) []operand {
	const aRegisters = 4
	rest := o.src[len(o.dst):]
	if len(rest) > aRegisters && l.bitsOf(o.Src[len(o.dst)]) == 32 {
		return rest[aRegisters:][:1]
	}
	return rest[:min(2, len(rest))]
}

// expandGroupProduct makes the code of wgmma.mma_async.
func (l *lowering) expandGroupProduct(o *op, code *[]inst) {
	const warps = 4
	p, descriptors := productOf(o), l.descriptorsOf(o)
	p.SharedBytes = p.N * p.K * p.Input.Bits() / 8
	if len(descriptors) > 1 {
		p.SharedBytes += p.MultiplyAdds() / p.N * p.Input.Bits() / 8
	}
	p.M, p.Warpgroup = p.M/warps, true
	var sources []int32
	for _, s := range o.src {
		if slices.Contains(descriptors, s) {
			sources = append(sources, l.inUniformRegister(o, code, s))
			if l.hasConstantHalf(s) {
				// The halves must be in neighbouring registers.
				sources = append(sources, l.temporary(o, code, "UMOV"))
			}
		} else if s.kind == inRegister {
			sources = append(sources, s.register)
		}
	}
	l.add(o, code, named("HGMMA"), o.dst, sources...).detail = l.productIndex(p)
}

// commitGroup has the last wgmma of the block close its group, as the machine has no instruction for that.
func (l *lowering) commitGroup(o *op, code *[]inst) {
	for i := len(*code) - 1; i >= 0 && o.guard == None; i-- {
		in := &(*code)[i]
		if in.kind == GroupMultiply && in.flags&Commits == 0 && in.guard == None {
			in.flags |= Commits
			return
		}
		if in.kind >= GroupMultiply && in.kind <= GroupArrive {
			break
		}
	}
	l.add(o, code, named("WARPGROUP.COMMIT"), nil)
}
