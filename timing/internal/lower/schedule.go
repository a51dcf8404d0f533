package lower

import "slices"

// lookahead is how far past the oldest waiting instruction the scheduler looks.
const lookahead = 256

// A scheduler orders the instructions of one region after another.
type scheduler struct {
	*lowering
	// budget is the registers that values may take, live how many they take now, and mostLive the peak in any region.
	budget, live, mostLive int

	nodes  []node
	edges  []edge
	values []value
	reads  []int32
	// current has each register's value, or None. aliased lists the registers that hold another's.
	current, aliased []int32
	// spaces are global, shared and local memory.
	spaces [3]accessOrder

	// candidates are the nodes whose inputs have all been scheduled, in the order written.
	candidates, sequence []int32
	now                  int32
	free                 [UnitCount]int32
	issues               []issue
}

func newScheduler(l *lowering, budget int) *scheduler {
	return &scheduler{lowering: l, budget: budget, current: filled(len(l.registers), None)}
}

// schedule returns the code of the region that is made of blocks.
func (s *scheduler) schedule(blocks []int32) ([]Instruction, []*opcode) {
	s.build(blocks)
	s.measureHeights()
	s.sequence, s.now, s.free, s.live = s.sequence[:0], 0, [UnitCount]int32{}, 0
	for _, r := range s.blocks[blocks[0]].liveIn {
		s.live += int(s.registers[r].words)
	}
	first := int32(0)
	for n := range int32(len(s.nodes)) {
		if s.nodes[n].has(boundary) {
			s.scheduleStretch(first, n)
			s.scheduleStretch(n, n+1)
			first = n + 1
		}
	}
	s.scheduleStretch(first, int32(len(s.nodes)))
	return s.emit()
}

func (s *scheduler) measureHeights() {
	for n := len(s.nodes) - 1; n >= 0; n-- {
		this := &s.nodes[n]
		if len(this.dst) > 0 {
			this.height = max(this.height, s.latency(this.inst, nil))
		}
		for _, e := range s.edges[this.firstEdge:this.endEdge] {
			s.nodes[e.from].height = max(s.nodes[e.from].height, this.height+e.latency)
		}
	}
}

// scheduleStretch orders nodes[first:end] by list scheduling.
func (s *scheduler) scheduleStretch(first, end int32) {
	seen := first
	for oldest := first; oldest < end; {
		for ; seen < min(end, oldest+lookahead); seen++ {
			if s.nodes[seen].blockers == 0 {
				s.candidates = append(s.candidates, seen)
			}
		}
		i := s.choose()
		n := s.candidates[i]
		s.candidates = slices.Delete(s.candidates, i, i+1)
		s.commit(n, seen)
		for oldest < end && s.nodes[oldest].position != None {
			oldest++
		}
	}
}

// choose returns the index of the candidate that can issue first, and of those the one with the longest way to go. Only
// the oldest may take registers beyond the budget.
func (s *scheduler) choose() int {
	best := 0
	first := &s.nodes[s.candidates[0]]
	cycle, height := s.earliest(first), first.height
	for i, n := range s.candidates {
		this := &s.nodes[n]
		if c := s.earliest(this); c < cycle || c == cycle && this.height > height {
			if growth := s.growth(this); growth <= 0 || s.live+growth <= s.budget {
				best, cycle, height = i, c, this.height
			}
		}
	}
	return best
}

func (s *scheduler) earliest(n *node) int32 { return max(s.now, n.ready, s.free[n.unit]) }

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

// commit appends node n to the schedule. Dependants before seen that it frees become candidates.
func (s *scheduler) commit(n, seen int32) {
	this := &s.nodes[n]
	cycle := s.earliest(this)
	s.now, s.free[this.unit] = cycle+int32(this.pause), cycle+s.interval(this.opcode)
	s.live += s.growth(this)
	s.mostLive = max(s.mostLive, s.live)
	for _, v := range s.reads[this.firstRead:this.endRead] {
		s.values[v].readers--
	}
	this.position, s.sequence = int32(len(s.sequence)), append(s.sequence, n)
	for e := this.lastOut; e != None; e = s.edges[e].nextOut {
		to := s.edges[e].to
		next := &s.nodes[to]
		next.ready = max(next.ready, cycle+s.edges[e].latency)
		if next.blockers--; next.blockers == 0 && to < seen {
			i, _ := slices.BinarySearch(s.candidates, to)
			s.candidates = slices.Insert(s.candidates, i, to)
		}
	}
}

// interval returns the cycles for which an instruction keeps the warp's next one from its unit.
func (l *lowering) interval(code *opcode) int32 {
	return int32(l.target.Interval[code.unit]) * int32(code.passes())
}

func (t traits) passes() uint8 {
	switch {
	case t.has(bypass):
		return 0
	case t.has(twice):
		return 2
	}
	return 1
}
