package lower

import "slices"

// eachInst visits a block's machine code in order.
func (b *block) eachInst(visit func(*inst)) {
	for _, code := range [][]inst{b.body, b.tail} {
		for i := range code {
			visit(&code[i])
		}
	}
}

// merges reports whether an instruction may leave some lanes of r with their earlier value.
func (l *lowering) merges(in *inst, r int32) bool {
	return in.guard != None && l.registers[r].definitions > 1
}

// findLiveness fills in liveIn, by walking back from each register's first reads to its definitions.
func (l *lowering) findLiveness() {
	// The blocks that read each register before they write it, and those that write it.
	readers, writers := newLists(len(l.registers)), newLists(len(l.registers))
	for b := range int32(len(l.blocks)) {
		read := func(r int32) {
			if r != None && !writers.endsWith(r, b) && !readers.endsWith(r, b) {
				readers.add(r, b)
			}
		}
		l.blocks[b].eachInst(func(in *inst) {
			read(in.predicate)
			for _, r := range in.src {
				read(r)
			}
			for _, r := range in.dst {
				if !l.merges(in, r) {
					writers.add(r, b)
				}
			}
		})
	}
	live, written := filled(len(l.blocks), None), filled(len(l.blocks), None)
	var work []int32
	for r := range int32(len(l.registers)) {
		if work = readers.appendTo(work[:0], r); len(work) == 0 {
			continue
		}
		for _, b := range writers.appendTo(work[len(work):], r) {
			written[b] = r
		}
		for len(work) > 0 {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; live[b] == r {
				continue
			}
			live[b], l.blocks[b].liveIn = r, append(l.blocks[b].liveIn, r)
			for _, p := range l.predecessors[b] {
				if written[p] != r {
					work = append(work, p)
				}
			}
		}
	}
}

// lists holds a list of numbers for each key, in two allocations.
type lists struct {
	last  []int32
	links []struct{ value, previous int32 }
}

func newLists(keys int) *lists { return &lists{last: filled(keys, None)} }

func (s *lists) add(key, value int32) {
	s.links = append(s.links, struct{ value, previous int32 }{value, s.last[key]})
	s.last[key] = int32(len(s.links) - 1)
}

func (s *lists) endsWith(key, value int32) bool {
	return s.last[key] != None && s.links[s.last[key]].value == value
}

func (s *lists) appendTo(values []int32, key int32) []int32 {
	for i := s.last[key]; i != None; i = s.links[i].previous {
		values = append(values, s.links[i].value)
	}
	return values
}

// pressure returns the most registers that are live at once, with the code in the order written.
func (l *lowering) pressure() int {
	liveIn := filled(len(l.registers), None)
	most := 0
	for b := range int32(len(l.blocks)) {
		words := 0
		enliven := func(registers []int32) {
			for _, r := range registers {
				if liveIn[r] != b {
					liveIn[r], words = b, words+int(l.registers[r].words)
				}
			}
			most = max(most, words)
		}
		for _, s := range l.successors[b] {
			enliven(l.blocks[s].liveIn)
		}
		for _, in := range slices.Backward(l.blocks[b].body) {
			for _, r := range in.dst {
				if liveIn[r] == b && !l.merges(&in, r) {
					liveIn[r], words = None, words-int(l.registers[r].words)
				}
			}
			enliven(in.src)
		}
	}
	return most
}

const (
	minRegisters = 16
	// reservedRegisters are the stack pointer and two that the hardware keeps.
	reservedRegisters = 3
	registerFile      = 65536
)

// registerSteps are the counts beyond which fewer warps fit. The assembler aims at the lowest that the code fits in.
var registerSteps = []int{32, 40, 48, 56, 64, 72, 80, 96, 128, 168, 255}

// registerBudget returns how many registers a thread may have.
func (l *lowering) registerBudget() int {
	if l.target.Registers > 0 {
		return l.target.Registers
	}
	step, _ := slices.BinarySearch(registerSteps, l.pressure()+reservedRegisters)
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
