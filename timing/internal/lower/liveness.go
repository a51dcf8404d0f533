package lower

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
	for b := range l.blocks {
		l.blocks[b].liveIn = nil
	}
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
		// A register that nothing writes holds no value.
		if work = readers.appendTo(work[:0], r); len(work) == 0 || writers.last[r] == None && l.registers[r].definitions < 2 {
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
