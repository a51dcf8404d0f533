package lower

import "slices"

// fuse joins an op with the producer of one of its sources, where the machine has one instruction for both.
func (l *lowering) fuse(o *op) {
	if o.access != None {
		if o.recipe.expander == nil {
			l.foldOffset(o, 0)
		} else if o.Op == "cp" {
			l.foldOffset(o, 0)
			l.foldOffset(o, 1)
		}
		return
	}
	if len(o.src) != 2 || o.isCopy {
		return
	}
	if l.fuseTest(o) {
		return
	}
	for _, try := range []func(o, p *op, other operand) bool{l.fuseProduct, l.fuseSoleUse} {
		for i, s := range o.src {
			if p := l.producer(o, s); p != nil && len(p.dst) == 1 && try(o, p, o.src[1-i]) {
				return
			}
		}
	}
}

func isPlainSum(o *op) bool {
	return (o.name == "add" || o.name == "sub") && len(o.src) == 2 && len(o.Modifiers) == 0 &&
		(o.group == "i32" || o.group == "i64")
}

// foldOffset moves a constant that was added to an access's base into its offset.
func (l *lowering) foldOffset(o *op, i int) {
	p := l.producer(o, o.src[i])
	if p == nil || !isPlainSum(p) || p.name != "add" {
		return
	}
	base, constant := p.src[0], p.src[1]
	if base.kind == immediate {
		base, constant = constant, base
	}
	const reach = 1 << 23
	offset := o.offset + int64(constant.bits)
	if p.group == "i32" {
		offset = int64(int32(offset))
	}
	if constant.kind == immediate && -reach <= offset && offset < reach {
		l.countUses(o, -1)
		o.src[i], o.offset = base, offset
		l.countUses(o, 1)
	}
}

// fuseTest makes a logic operation also say whether its result is zero.
func (l *lowering) fuseTest(o *op) bool {
	if o.name != "setp" || o.group != "i32" || o.src[1] != (operand{kind: immediate}) || !o.has("eq") && !o.has("ne") {
		return false
	}
	p := l.producer(o, o.src[0])
	switch {
	case p == nil || !isLogic(p) || len(p.dst) != 1:
		return false
	case l.isSoleUse(o, p):
		l.rewrite(o, "<test>", p.src...)
	case p.block == o.block && o.guard == None && len(o.dst) == 1 && l.registers[o.dst[0]].definitions == 1:
		l.countUses(o, -1)
		p.dst, o.dead = append(p.dst, o.dst...), true
		p.become("<test>", p.src...)
	default:
		return false
	}
	return true
}

// fuseProduct folds a multiplication or shift into an addition. That costs nothing even if the product has other uses.
func (l *lowering) fuseProduct(o, p *op, other operand) bool {
	if o.name != "add" && o.name != "sub" || len(p.src) != 2 {
		return false
	}
	group := o.group
	switch {
	case group == "f32" || group == "f64" || group == "half":
		if p.name != "mul" || p.group != group || isRounded(o) || isRounded(p) || p.has("sat") {
			return false
		}
		l.rewrite(o, "fma", p.src[0], p.src[1], other)
	case !isPlainSum(o):
		return false
	case p.name == "mul" && p.has("wide") && group == "i64":
		l.rewrite(o, "<wide-add>", p.src[0], p.src[1], other)
	case p.name == "mul" && p.has("lo") && p.group == group && (group == "i32" || l.isSoleUse(o, p)):
		l.rewrite(o, "mad", p.src[0], p.src[1], other)
	case p.name == "shl" && p.src[1].kind == immediate && p.group == group:
		l.rewrite(o, "<shift-add>", p.src[0], other)
	default:
		return false
	}
	return true
}

// isRounded reports whether an op names its rounding, which forbids contraction.
func isRounded(o *op) bool { return o.has("rn") || o.has("rz") || o.has("rm") || o.has("rp") }

// isSoleUse reports whether p would vanish into o. Work that lies outside o's loop is left there.
func (l *lowering) isSoleUse(o, p *op) bool {
	return l.registers[p.dst[0]].uses == 1 && l.depth[p.block] >= l.depth[o.block]
}

// fuseSoleUse folds in a producer that nothing else reads.
func (l *lowering) fuseSoleUse(o, p *op, other operand) bool {
	if !l.isSoleUse(o, p) || len(p.src) != 2 {
		return false
	}
	src := []operand{p.src[0], p.src[1], other}
	constants := 0
	for _, s := range src {
		if s.kind == immediate {
			constants++
		}
	}
	narrow := o.group == "i32" && p.group == "i32"
	switch {
	case isPlainSum(o) && isPlainSum(p) && o.group == p.group:
		l.rewrite(o, "<add3>", slices.DeleteFunc(src, func(s operand) bool { return constants > 1 && s == other })...)
	case isPlainSum(o) && narrow && p.name == "shr" && p.src[1].kind == immediate:
		l.rewrite(o, "<high-add>", p.src[0], other)
	case (o.name == "min" || o.name == "max") && narrow && isPlainSum(p) && constants < 2:
		l.rewrite(o, "<add-limit>", src...)
	case isLogic(o) && isLogic(p) && o.group == p.group && constants < 2:
		l.rewrite(o, o.name, src...)
	case isLogic(o) && p.name == "setp":
		l.rewrite(o, "setp", src...)
		o.recipe = p.recipe
	default:
		return false
	}
	return true
}
