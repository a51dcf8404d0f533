package lower

import (
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

// The architectures that differ for lowering.
const (
	volta  = 70
	turing = 75
	ampere = 80
	ada    = 89
	hopper = 90
)

// featureOf returns the name of what an instruction needs beyond Volta and the first architecture that has it, or 0.
func featureOf(o *op) (string, int) {
	switch o.Op {
	case "wgmma", "stmatrix", "elect", "setmaxnreg", "griddepcontrol", "mapa", "getctarank", "tensormap":
		return o.Op, hopper
	case "ldmatrix", "movmatrix":
		return o.Op, turing
	case "redux":
		return o.Op, ampere
	case "cp":
		if o.has("bulk") {
			return "cp.async.bulk", hopper
		}
		return "cp.async", ampere
	case "mbarrier":
		if o.has("try_wait") || o.has("expect_tx") || o.has("complete_tx") {
			return "mbarrier with try_wait or transactions", hopper
		}
		return o.Op, ampere
	case "mma", "wmma":
		return matrixFeature(o)
	}
	if o.Op == "barrier" && o.has("cluster") ||
		o.Memory != nil && (o.Class == tracefmt.Async || o.has("shared::cluster")) {
		return "clusters", hopper
	}
	return "", 0
}

func matrixFeature(o *op) (string, int) {
	if o.Memory != nil {
		return "", 0
	}
	p := productOf(o)
	first := [...]int{F16: volta, BF16: ampere, TF32: ampere, FP8: ada, F64: ampere, Int8: turing, Int4: turing,
		Bit: turing, Int32: 0}[p.Input]
	switch {
	case o.Op == "wmma":
	case p.Input == F64 && p.M == 16:
		first = hopper
	case p.Sparse, p.M == 16 && (p.Input != F16 || p.K == 16):
		first = max(first, ampere)
	case p.M == 16:
		first = turing
	}
	isShapeOrType := func(m string) bool { return elements[m] == FP8 || isShape(m) || strings.HasPrefix(m, "sp") }
	suffixes := slices.DeleteFunc(slices.Clone(o.Modifiers), func(m string) bool { return !isShapeOrType(m) })
	return strings.Join(slices.Concat([]string{o.Op}, suffixes, o.Instruction.Types), "."), first
}

// noteNeeds adds what an instruction needs to the kernel's needs.
func (l *lowering) noteNeeds(o *op) {
	if o.Class < tracefmt.Memory && o.Op != "mapa" && o.Op != "getctarank" {
		return
	}
	feature, first := featureOf(o)
	if first > volta && !slices.ContainsFunc(l.needs, func(n Need) bool { return n.Feature == feature }) {
		l.needs = append(l.needs, Need{feature, first, o.index})
	}
}

// Need is a feature that a kernel uses and that some GPUs lack.
type Need struct {
	Feature string
	// Architecture is the first that has it, and Source the first instruction that uses it.
	Architecture int
	Source       int32
}
