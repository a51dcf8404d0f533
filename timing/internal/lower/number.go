package lower

import "github.com/warpsim/warpsim/tracefmt"

// number reads through exact copies, folds constants, and replaces an op by an earlier one that has the same result.
// It comes before the passes that lose track of signs and halves.
func (l *lowering) number(o *op) {
	for i := range o.src {
		if p := l.producer(o, o.src[i]); p != nil && p.isCopy && p.isExact {
			l.setSource(o, i, l.copied(p, o.src[i].register))
		}
	}
	if o.access != None {
		l.foldOffsets(o)
	}
	if l.fold(o); o.guard != None || o.isCopy && o.isExact {
		return
	}
	switch {
	case o.access != None:
		l.numberAccess(o)
	case len(o.dst) == 1 && o.Class <= tracefmt.Convert && len(o.src) > 0 && o.name != "<clock>" && o.name != "<receive>" && !o.has("cc"):
		key := hashOf(o)
		if p := l.earlier(o, key); p != nil {
			l.replace(o, registerOperand(p.dst[0]))
		} else {
			l.numbered[key] = o.index
		}
	}
}

func (l *lowering) setSource(o *op, i int, s operand) {
	if old := o.src[i]; old.kind == inRegister {
		l.registers[old.register].uses--
	}
	if o.src[i] = s; s.kind == inRegister {
		l.registers[s.register].uses++
	}
}

// earlier returns the op with a key, if it comes on every way to o and nothing that it read or wrote has changed.
func (l *lowering) earlier(o *op, key digest) *op {
	i, ok := l.numbered[key]
	if !ok {
		return nil
	}
	p := &l.ops[i]
	if !l.dominates(p.block, o.block) || !l.sourcesHold(p) || len(p.dst) > 0 && l.writes[p.dst[0]].op != i {
		return nil
	}
	return p
}

// numberAccess replaces a load by what was last loaded from its address or stored there.
func (l *lowering) numberAccess(o *op) {
	use := o.Memory
	isLoad := o.Op == "ld" && len(o.dst) == 1
	if use.Coherent || use.Remote || use.Space < tracefmt.Global || use.Space > tracefmt.Local || o.has("cv") ||
		!isLoad && (o.Op != "st" || len(o.src) != 2 || o.bytes < 4) {
		return
	}
	key := digest(use.Space).number(uint64(o.offset)).number(uint64(o.bytes)).operand(o.src[0])
	if o.bytes < 4 {
		key = key.text(o.Types[0])
	}
	p := l.earlier(o, key)
	switch {
	case !isLoad || p == nil || l.writes[l.spaces[use.Space-tracefmt.Global]].time > p.time && !o.has("nc"):
		l.numbered[key] = o.index
	case len(p.dst) == 0:
		l.replace(o, p.src[1])
	default:
		l.replace(o, registerOperand(p.dst[0]))
	}
}

// A digest is a hash in the manner of FNV. A collision would only change a time.
type digest uint64

func (d digest) number(n uint64) digest {
	d = (d ^ digest(n)) * 0x9e3779b97f4a7c15
	return d ^ d>>29
}

func (d digest) text(s string) digest {
	for i := range len(s) {
		d = (d ^ digest(s[i])) * 0x100000001b3
	}
	return d.number(0)
}

func (d digest) operand(s operand) digest {
	return d.number(uint64(s.kind)<<32 | uint64(uint32(s.register))).number(s.bits)
}

func hashOf(o *op) digest {
	d := digest(1).text(o.name)
	for _, suffixes := range [...][]string{o.Types, o.Modifiers} {
		for _, suffix := range suffixes {
			d = d.text(suffix)
		}
	}
	for _, s := range o.src {
		d = d.operand(s)
	}
	for i := range o.Src {
		if s := &o.Src[i]; s.Negated || s.Kind == tracefmt.Special {
			d = d.text(s.Name).number(uint64(i))
		}
	}
	return d
}
