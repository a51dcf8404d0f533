package lower

import (
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

// spread says how a value differs between the lanes of a warp.
type spread uint8

const (
	scalar  spread = iota // not at all, and it can stay on the uniform datapath
	uniform               // not at all
	varying
)

// findSpreads works out which registers vary between lanes, and which blocks a warp may run in parts.
func (l *lowering) findSpreads() {
	l.findWishes()
	l.untilStable(func(o *op) (changed bool) {
		s := l.spreadOf(o)
		if b := &l.blocks[o.block]; o.Class == tracefmt.Branch && s == varying && !b.diverges {
			if b.diverges, changed = true, true; !l.leavesForExit(o.block) {
				l.markDivergent(o.block)
			}
		}
		for _, d := range o.dst {
			r, to := &l.registers[d], s
			if r.definitions > 1 && l.blocks[o.block].divergent && !r.isWanted {
				to = varying
			}
			if to > r.spread {
				r.spread, changed = to, true
			}
		}
		return changed
	})
	for i := range l.registers {
		if r := &l.registers[i]; r.spread == scalar {
			r.words, r.isPredicate = 0, false
		}
	}
}

// findWishes looks at what values are for. The operands of wgmma and of bulk copies must be in uniform registers, so
// the assembler keeps all that leads to them there. A global address and what is compared with a constant must not.
func (l *lowering) findWishes() {
	want := func(sources []operand) (changed bool) {
		for _, s := range sources {
			if s.kind == inRegister && !l.registers[s.register].isWanted {
				l.registers[s.register].isWanted, changed = true, true
			}
		}
		return changed
	}
	for changed := true; changed; {
		changed = false
		for i := len(l.ops) - 1; i >= 0; i-- {
			switch o := &l.ops[i]; {
			case o.dead || o.recipe.steps[0].opcode == nil:
			case o.recipe.steps[0].opcode.kind == Bulk:
				changed = want(o.src) || changed
			case o.recipe.steps[0].opcode.kind == GroupMultiply:
				changed = want(l.descriptorsOf(o)) || changed
			case o.recipe.scalar && l.isWanted(o):
				changed = want(o.src) || changed
			}
		}
	}
	for i := range l.ops {
		o := &l.ops[i]
		if o.dead || len(o.src) == 0 || o.src[0].kind != inRegister {
			continue
		}
		r := &l.registers[o.src[0].register]
		isAddress := o.access != None && o.Memory.Space <= tracefmt.Global
		isCounter := o.name == "setp" && o.isConstant(1) && o.src[1].bits == 0 && r.definitions > 1
		if !r.isWanted && (isAddress || isCounter) {
			r.spread = uniform
		}
	}
}

func (l *lowering) isWanted(o *op) bool {
	return slices.ContainsFunc(o.dst, func(r int32) bool { return l.registers[r].isWanted })
}

func (l *lowering) spreadOf(o *op) spread {
	s, isWanted := scalar, l.isWanted(o)
	if !l.target.UniformDatapath || !o.recipe.scalar ||
		!isWanted && (o.guard != None || l.blocks[o.block].divergent || o.Class == tracefmt.Compare) {
		s = uniform
	}
	switch {
	case o.name == "<special>":
		if name := o.Src[0].Name; !strings.HasPrefix(name, "%ctaid") && !strings.HasPrefix(name, "%cluster") {
			return varying
		}
	case o.Class == tracefmt.Barrier, o.name == "vote", o.name == "redux", o.name == "mbarrier" && o.has("try_wait"),
		o.name == "shfl" && o.has("idx") && o.isConstant(1):
		s = uniform
		if isWanted && l.target.UniformDatapath {
			s = scalar
		}
		return s
	case o.Class == tracefmt.Collective, o.Class == tracefmt.Matrix, o.Op == "ldmatrix", o.Op == "wmma",
		o.name == "<receive>":
		return varying
	case o.access != None && (o.Memory.Direction != tracefmt.Load || o.Memory.Space == tracefmt.Local):
		return varying
	case o.isCopy && o.group == "f32" || o.isCopy && o.group == "f64":
		s = uniform
	}
	if o.predicate != None {
		s = max(s, l.registers[o.predicate].spread)
	}
	for _, from := range o.src {
		if from.kind == inRegister {
			s = max(s, l.registers[from.register].spread)
		}
	}
	if isWanted && l.target.UniformDatapath && s == uniform {
		// It is moved to a uniform register, if it is not computed in one.
		return scalar
	}
	return s
}

// markDivergent marks the blocks between a divergent branch and the place where its lanes meet again.
func (l *lowering) markDivergent(branch int32) {
	join := l.postDominator[branch]
	work := append([]int32(nil), l.successors[branch]...)
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if b == None || b == join {
			continue
		}
		switch block := &l.blocks[b]; {
		case !block.divergent:
			block.divergent, block.join = true, join
			work = append(work, l.successors[b]...)
		case block.join != join && block.join != None && !l.blocks[block.join].divergent:
			work = append(work, block.join)
		}
	}
}
