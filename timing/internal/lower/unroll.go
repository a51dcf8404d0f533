package lower

import "slices"

const (
	// unrollFactor is how many iterations the assembler puts in a loop's body. Halves of it take the remainder.
	unrollFactor = 4
	// The most machine instructions in a loop that it unrolls: as a rule, and if the loop loads from global memory,
	// when each such load counts as two.
	maxUnrolled        = 22
	maxUnrolledLoading = 50
)

// iterations says which copies of an unrolled loop's body hold an instruction.
type iterations uint8

const (
	everyIteration iterations = iota
	firstIteration            // it computes an address, from which the later ones are constant offsets
	lastIteration             // it counts or tests
)

// planUnrolling decides whether a block is a counted loop to unroll, and marks the ops that the copies share.
func (l *lowering) planUnrolling(b int32) {
	branch := l.branchOf(b)
	if branch == nil || branch.Targets[0] != b || branch.predicate == None {
		return
	}
	var body []*op
	size, limit := 0, maxUnrolled
	for ops, i := l.blockOps(b), 0; i < len(ops); i++ {
		o := &ops[i]
		if o.NoUnroll || o != branch && !o.dead && o.recipe.branches {
			return
		}
		if o.dead {
			continue
		}
		if body, size = append(body, o), size+len(o.recipe.steps); o.loadsGlobal() {
			size, limit = size+1, maxUnrolledLoading
		}
	}
	if size > limit {
		return
	}
	loop := loopBody{body: body, linear: map[int32]bool{}}
	loop.findLinear()
	test := loop.writer(branch.predicate)
	if test == nil || !loop.isCounting(test) {
		return
	}
	l.blocks[b].unrolled, branch.iterations = true, lastIteration
	if l.registers[branch.predicate].uses == 1 {
		test.iterations = lastIteration
	}
	loop.markShared()
	l.addTripTests(b, test)
}

// addTripTests charges the block before an unrolled loop for choosing between its copies, unless the bound is known.
func (l *lowering) addTripTests(b int32, test *op) {
	before := l.beforeLoop(b)
	if before == None || len(l.successors[before]) != 1 || slices.ContainsFunc(test.src, isImmediate) {
		return
	}
	tests := newOp(test.Instruction, test.index, before)
	tests.dst = []int32{l.newRegister(0)}
	if l.blocks[b].diverges {
		tests.Modifiers = []string{"divergent"}
	}
	tests.become("<trip-tests>")
	l.expand(&tests, &l.blocks[before].body)
}

// A loopBody is the live ops of a loop of one block.
type loopBody struct {
	body []*op
	// linear has the registers that grow by a constant with each iteration.
	linear map[int32]bool
}

func (p *loopBody) writer(r int32) *op {
	if i := slices.IndexFunc(p.body, func(o *op) bool { return slices.Contains(o.dst, r) }); i >= 0 {
		return p.body[i]
	}
	return nil
}

func (p *loopBody) isLinear(s operand) bool { return s.kind == inRegister && p.linear[s.register] }

// varies reports whether a value changes in the loop in some way that is not linear.
func (p *loopBody) varies(s operand) bool {
	return s.kind == inRegister && !p.linear[s.register] && p.writer(s.register) != nil
}

// isCounter reports whether an op adds a constant to a register for the next iteration.
func (p *loopBody) isCounter(o *op) bool {
	if !isPlainSum(o) || o.guard != None || len(o.dst) != 1 ||
		o.src[0].kind != inRegister || o.src[1].kind != immediate {
		return false
	}
	w := p.writer(o.src[0].register)
	return w == o || w != nil && w.isCopy && len(w.src) == 1 && w.src[0] == registerOperand(o.dst[0])
}

func (p *loopBody) findLinear() {
	for _, o := range p.body {
		if p.isCounter(o) {
			p.linear[o.dst[0]], p.linear[o.src[0].register] = true, true
		}
	}
	for _, o := range p.body {
		if len(o.dst) != 1 || o.guard != None || !slices.ContainsFunc(o.src, p.isLinear) ||
			slices.ContainsFunc(o.src, p.varies) || o.group != "i32" && o.group != "i64" {
			continue
		}
		switch o.name {
		case "mul", "mad", "shl", "<wide-add>":
			// A product is linear if its factor is a constant, or if only the addend changes.
			if len(o.src) < 2 || p.isLinear(o.src[1]) || p.isLinear(o.src[0]) && o.src[1].kind != immediate {
				continue
			}
			p.linear[o.dst[0]] = true
		case "add", "<add3>", "<shift-add>", "cvt":
			p.linear[o.dst[0]] = true
		}
	}
}

// isCounting reports whether a loop's test compares a 32-bit counter with a fixed bound.
func (p *loopBody) isCounting(test *op) bool {
	return test.name == "setp" && len(test.src) == 2 && test.group == "i32" &&
		slices.ContainsFunc(test.src, p.isLinear) && !slices.ContainsFunc(test.src, p.varies)
}

// markShared finds the linear values that only addresses and the test need, which need no copy for each iteration.
func (p *loopBody) markShared() {
	needed := map[int32]bool{}
	for range 2 { // the second round carries needs round the loop
		for _, o := range slices.Backward(p.body) {
			if o.iterations == lastIteration || len(o.dst) == 1 && p.linear[o.dst[0]] && !needed[o.dst[0]] {
				continue
			}
			for i, s := range o.src {
				if s.kind == inRegister && (i > 0 || o.access == None) {
					needed[s.register] = true
				}
			}
		}
	}
	for _, o := range p.body {
		switch {
		case len(o.dst) != 1 || !p.linear[o.dst[0]] || needed[o.dst[0]]:
		case p.isCounter(o) || o.isCopy:
			o.iterations = lastIteration
		default:
			o.iterations = firstIteration
		}
	}
}
