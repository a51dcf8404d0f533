package lower

import (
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
	l.untilStable(func(o *op) (changed bool) {
		s := l.spreadOf(o)
		if b := &l.blocks[o.block]; o.Class == tracefmt.Branch && s == varying && !b.diverges {
			if b.diverges, changed = true, true; !l.leavesForExit(o.block) {
				l.markDivergent(o.block)
			}
		}
		for _, d := range o.dst {
			r, to := &l.registers[d], s
			if r.definitions > 1 && l.blocks[o.block].divergent {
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
			r.words = 0
		}
	}
}

func (l *lowering) spreadOf(o *op) spread {
	s := scalar
	if !l.target.UniformDatapath || !o.recipe.scalar || o.guard != None || l.blocks[o.block].divergent {
		s = uniform
	}
	switch {
	case o.name == "<special>":
		if name := o.Src[0].Name; !strings.HasPrefix(name, "%ctaid") && !strings.HasPrefix(name, "%cluster") {
			return varying
		}
	case o.Class == tracefmt.Barrier, o.name == "vote", o.name == "redux":
		return uniform
	case o.name == "shfl" && o.has("idx") && len(o.src) > 1 && o.src[1].kind == immediate:
		return uniform
	case o.Class == tracefmt.Collective, o.Class == tracefmt.Matrix, o.Op == "ldmatrix", o.Op == "wmma",
		o.Op == "ld" && o.has("param") && len(o.Src) == 0:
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
