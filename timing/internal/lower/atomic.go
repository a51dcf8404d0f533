package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// aggregates reports whether the lanes of an atomic operation combine their values first, so that one of them can do
// it for all. That needs an integer operation on one address, by more than one lane.
func (l *lowering) aggregates(o *op) bool {
	if o.access == None || o.Op != "atom" && o.Op != "red" || o.Class != tracefmt.Memory || len(o.src) < 2 ||
		!o.isInteger() || l.varies(o.src[0]) || len(o.recipe.steps) > 1 || o.Memory.Signals || l.isOneLane(o) {
		return false
	}
	returns := slices.ContainsFunc(o.dst, l.isUsed)
	switch {
	case o.has("add"):
		counts := o.Memory.Space == tracefmt.Shared && !returns && o.src[1] == constant(1)
		return !counts && (o.group == "i32" || !l.varies(o.src[1]))
	case o.has("min"), o.has("max"), o.has("and"), o.has("or"), o.has("xor"):
		return o.group == "i32" && !returns && l.target.Architecture >= ampere
	}
	return false
}

func (l *lowering) varies(s operand) bool {
	return s.kind == inRegister && l.registers[s.register].spread == varying
}

// isOneLane reports whether an op runs under a test that a thread's number equals something, or under elect.
func (l *lowering) isOneLane(o *op) bool {
	picksOne := func(guard int32) bool {
		if guard == None || l.registers[guard].definitions != 1 {
			return false
		}
		test := &l.ops[l.registers[guard].definition]
		if test.name != "setp" || !test.has("eq") && !test.has("ne") || test.src[0].kind != inRegister {
			return test.name == "elect"
		}
		from := l.registers[test.src[0].register]
		return from.definitions == 1 && l.ops[from.definition].name == "<special>"
	}
	b := o.block
	if picksOne(o.predicate) || len(l.predecessors[b]) != 1 {
		return picksOne(o.predicate)
	}
	branch := l.branchOf(l.predecessors[b][0])
	return branch != nil && picksOne(branch.predicate)
}

// aggregate gives an atomic operation the code that combines its lanes.
func (l *lowering) aggregate(o *op) {
	tags := make([]string, 0, 2)
	if l.varies(o.src[1]) || !o.has("add") {
		tags = append(tags, "varying")
	}
	if slices.ContainsFunc(o.dst, l.isUsed) {
		tags = append(tags, "returns")
	}
	o.recipe, o.flags = findRecipe("<aggregate>", nil, tags, o.architecture), OneLane
}
