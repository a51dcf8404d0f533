package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// A write is the latest one of a register that a pass has seen. At the head of a loop that writes it, op is None.
type write struct{ op, time int32 }

// pass offers every op for rewriting, definitions before their uses, and then drops those that nothing needs.
func (l *lowering) pass(rewrite func(*op)) {
	l.writes = slices.Repeat([]write{{op: None}}, len(l.registers))
	var now int32
	for _, b := range l.order {
		now++
		for _, r := range l.blocks[b].loopWrites {
			l.writes[r] = write{None, now}
		}
		ops := l.blockOps(b)
		for i := range ops {
			o := &ops[i]
			if o.dead {
				continue
			}
			now++
			o.time = now
			if rewrite(o); o.dead {
				continue
			}
			for _, r := range o.dst {
				l.writes[r] = write{o.index, now}
			}
			for _, r := range l.clobbered(o) {
				l.writes[r] = write{o.index, now}
			}
		}
	}
	l.removeDead()
}

func (l *lowering) blockOps(b int32) []op {
	return l.ops[l.kernel.Blocks[b].First:l.kernel.Blocks[b].End]
}

// clobbered returns the registers that stand for the spaces that an op may change.
func (l *lowering) clobbered(o *op) []int32 {
	switch use := o.Memory; {
	case o.Class < tracefmt.Memory, o.Class == tracefmt.Collective, o.Class == tracefmt.Branch, o.Op == "mma":
		return nil
	case o.Class == tracefmt.Barrier:
		return l.spaces[:tracefmt.Local-tracefmt.Global]
	case o.Class != tracefmt.Memory || use == nil || use.Coherent:
	case use.Direction == tracefmt.Load:
		return nil
	case use.Space >= tracefmt.Global && use.Space <= tracefmt.Local:
		return l.spaces[use.Space-tracefmt.Global:][:1]
	}
	return l.spaces[:]
}

// findLoopWrites lists at the head of each loop the registers that change from one iteration to the next.
func (l *lowering) findLoopWrites() {
	listed := filled(len(l.registers), None)
	for i := range l.ops {
		o := &l.ops[i]
		head := l.loop[o.block]
		if o.dead || head == None {
			continue
		}
		for _, registers := range [...][]int32{o.dst, l.clobbered(o)} {
			for _, r := range registers {
				if l.registers[r].definitions == 1 || listed[r] == head {
					continue
				}
				listed[r] = head
				for h := head; h != None; h = l.outer[h] {
					l.blocks[h].loopWrites = append(l.blocks[h].loopWrites, r)
				}
			}
		}
	}
}

// definer returns the op whose result user reads as s, if there is just one.
func (l *lowering) definer(user *op, s operand) *op {
	if s.kind != inRegister || l.writes[s.register].op == None {
		return nil
	}
	p := &l.ops[l.writes[s.register].op]
	if p.guard != None || p.dead || l.registers[s.register].definitions > 1 && !l.dominates(p.block, user.block) {
		return nil
	}
	return p
}

// producer is definer, if user could read that op's sources instead.
func (l *lowering) producer(user *op, s operand) *op {
	if p := l.definer(user, s); p != nil && l.sourcesHold(p) {
		return p
	}
	return nil
}

// sourcesHold reports whether an op's sources still have the values that it read.
func (l *lowering) sourcesHold(p *op) bool {
	for _, from := range p.src {
		if from.kind == inRegister && l.writes[from.register].time >= p.time {
			return false
		}
	}
	return true
}

// rewrite changes what an op is and reads.
func (l *lowering) rewrite(o *op, name string, src ...operand) {
	l.countUses(o, -1)
	o.become(name, append(l.operands.take(len(src)), src...)...)
	l.countUses(o, 1)
}

// replace makes an op a copy of a value.
func (l *lowering) replace(o *op, value operand) {
	l.countUses(o, -1)
	o.src = append(l.operands.take(1), value)
	makeCopy(o)
	o.isExact = true
	l.countUses(o, 1)
}

// makeCopy turns an op whose other sources are constants into a copy of its first.
func makeCopy(o *op) {
	o.name, o.src, o.isCopy, o.access = "mov", o.src[:1], true, None
	o.recipe = findRecipe("mov", o.Types, copyTag, o.architecture)
}

func (l *lowering) kill(o *op) {
	o.dead = true
	l.countUses(o, -1)
}

// removeDead drops the ops whose results nothing reads, and then those that only they read.
func (l *lowering) removeDead() {
	for _, b := range slices.Backward(l.order) {
		ops := l.blockOps(b)
		for i := len(ops) - 1; i >= 0; i-- {
			if o := &ops[i]; !o.dead && !hasEffect(o) && !slices.ContainsFunc(o.dst, l.isUsed) {
				l.kill(o)
			}
		}
	}
}

func (l *lowering) isUsed(r int32) bool { return l.registers[r].uses > 0 }

func hasEffect(o *op) bool {
	if o.isCopy && len(o.dst) > 0 {
		return false
	}
	if o.Memory != nil {
		return o.Memory.Direction != tracefmt.Load || o.Memory.Coherent || o.Class == tracefmt.Async
	}
	// A store to a function's parameter has no destination, and is read by the callee.
	return o.Class > tracefmt.Convert || len(o.dst) == 0
}

// untilStable visits every live op, again and again until no visit reports a change.
func (l *lowering) untilStable(visit func(*op) bool) {
	for changed := true; changed; {
		changed = false
		for _, b := range l.order {
			ops := l.blockOps(b)
			for i := range ops {
				changed = !ops[i].dead && visit(&ops[i]) || changed
			}
		}
	}
}
