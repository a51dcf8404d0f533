package lower

import "slices"

const (
	minRegisters = 16
	// reservedRegisters are the stack pointer and two that the hardware keeps.
	reservedRegisters = 3
	// spareRegisters is what the assembler's allocation loses, to alignment and to operands that are still being read.
	spareRegisters = 4
	registerFile   = 65536
)

// registerSteps are the counts beyond which fewer warps fit. The assembler aims at the lowest that the code fits in.
var registerSteps = []int{32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255}

// registerBudget returns how many registers a thread may have, if its values need that many at once.
func (l *lowering) registerBudget(need int) int {
	if l.target.Registers > 0 {
		return l.target.Registers
	}
	step, _ := slices.BinarySearch(registerSteps, need+reservedRegisters)
	budget := registerSteps[min(step, len(registerSteps)-1)]
	bounds := []int{l.target.MaxRegisters, l.kernel.MaxRegisters}
	if threads := l.kernel.MaxThreads * max(1, l.kernel.MinBlocks); threads > 0 {
		bounds = append(bounds, registerFile/threads&^7)
	}
	for _, bound := range bounds {
		if bound > 0 {
			budget = min(budget, max(bound, minRegisters))
		}
	}
	return budget
}

// chooseBackbone sets the order that the scheduler falls back on when registers run out, and returns how many that
// order needs. It is the order written, unless that is too hungry and computing each value on demand is less so.
func (s *scheduler) chooseBackbone() int {
	s.backbone = s.backbone[:0]
	for n := range s.nodes {
		s.backbone = append(s.backbone, int32(n))
	}
	need := s.peak(s.backbone)
	if need > registerSteps[0]-reservedRegisters {
		lazy := s.onDemand()
		if less := s.peak(lazy); less < need {
			need, s.backbone = less, lazy
		}
	}
	for rank, n := range s.backbone {
		s.nodes[n].rank = int32(rank)
	}
	return need
}

// peak returns the most registers that are live at once if the nodes issue in the given order.
func (s *scheduler) peak(order []int32) int {
	live, most := s.live, s.live
	for _, n := range order {
		live += s.growth(&s.nodes[n])
		most = max(most, live)
		s.countReads(&s.nodes[n], -1)
	}
	for _, n := range order {
		s.countReads(&s.nodes[n], 1)
	}
	return most
}

func (s *scheduler) countReads(n *node, change int32) {
	for _, v := range s.reads[n.firstRead:n.endRead] {
		s.values[v].readers += change
	}
}

// growth returns how many more registers are live after a node than before.
func (s *scheduler) growth(n *node) int {
	var words int32
	for _, v := range s.values[n.firstValue:n.endValue] {
		if v.readers > 0 {
			words += v.words
		}
	}
	for _, v := range s.reads[n.firstRead:n.endRead] {
		if s.values[v].readers == 1 {
			words -= s.values[v].words
		}
	}
	return int(words)
}

// onDemand returns an order in which each node comes just before the first that needs it, or before a boundary.
// Stores and shuffles keep their order, which finishes one reduction before the next begins.
func (s *scheduler) onDemand() []int32 {
	order, done := make([]int32, 0, len(s.nodes)), make([]bool, len(s.nodes))
	depth := make([]int32, len(s.nodes))
	for _, e := range s.edges {
		depth[e.to] = max(depth[e.to], depth[e.from]+1)
	}
	var visit func(int32)
	visit = func(n int32) {
		if !done[n] {
			done[n] = true
			inputs := s.edges[s.nodes[n].firstEdge:s.nodes[n].endEdge]
			// The longest chain goes first, so that no other input is held while it runs.
			if i := slices.IndexFunc(inputs, func(e edge) bool { return depth[e.from] == depth[n]-1 }); i >= 0 {
				visit(inputs[i].from)
			}
			for _, e := range inputs {
				visit(e.from)
			}
			order = append(order, n)
		}
	}
	first := int32(0)
	for n := range int32(len(s.nodes)) {
		for ; s.nodes[n].has(boundary) && first <= n; first++ {
			visit(first)
		}
		if this := &s.nodes[n]; this.lastOut == None || len(this.dst) == 0 || this.unit == Shuffle {
			visit(n)
		}
	}
	return order
}
