package lower

import (
	"math"
	"slices"
)

// spillReuse is for how many instructions a spilled value is kept after it was computed or loaded.
const spillReuse = 12

// reloadRoom is how many free registers let a block load spilled values without evicting others.
const reloadRoom = 16

// An overflow is modest if it is at most one part in modestShare of the budget.
const modestShare = 3

var opSpillLoad, opSpillStore = newOpcode("LDL.SPILL"), newOpcode("STL.SPILL")

// spillLimit returns how many registers a region's values may need before some of them have to live in memory. Our
// count of them is rough, and the assembler can often do with fewer. It spills only when it is not allowed more, which
// a known count leaves open.
func (l *lowering) spillLimit() int {
	limit := max(l.registerLimit(), l.reallocated())
	if known := l.target.Registers; known > 0 && known+known/2+spareRegisters < limit && l.reallocated() == 0 {
		return known + known/2 + spareRegisters
	}
	return limit
}

// chooseSpills takes registers away from values until the backbone needs no more than room. The cheapest to lose are
// those that are seldom used and not needed again for long.
func (s *scheduler) chooseSpills(blocks []int32, room int, costs []float32, spilled []uint8) {
	nextRead := func(v, after int32) int32 {
		next := int32(len(s.nodes))
		if from := s.values[v].node; from != None {
			for e := s.nodes[from].lastOut; e != None; e = s.edges[e].nextOut {
				if rank := s.nodes[s.edges[e].to].rank; rank > after {
					next = min(next, rank)
				}
			}
		}
		return next
	}
	live := s.valuesAtStart(blocks[0])
	for rank, n := range s.backbone {
		this := &s.nodes[n]
		s.countReads(this, -1)
		for v := this.firstValue; v < this.endValue; v++ {
			live = append(live, v)
		}
		words := 0
		live = slices.DeleteFunc(live, func(v int32) bool {
			value := &s.values[v]
			if value.readers == 0 || value.words == 0 || spilled[value.register] > 0 {
				return true
			}
			words += int(value.words)
			return false
		})
		for words > room {
			cheapest, least := int32(None), float32(math.MaxFloat32)
			for _, v := range live {
				r, distance := s.values[v].register, nextRead(v, int32(rank))-int32(rank)
				if cost := costs[r] / float32(distance); spilled[r] == 0 && distance > 1 && cost < least {
					cheapest, least = r, cost
				}
			}
			if cheapest == None {
				break
			}
			spilled[cheapest] = max(1, s.registers[cheapest].words)
			words -= int(spilled[cheapest])
		}
	}
}

// valuesAtStart returns the values that are live when the region starts, with block first.
func (s *scheduler) valuesAtStart(first int32) (live []int32) {
	read := map[int32]int32{}
	for v, value := range slices.Backward(s.values) {
		if value.node == None {
			read[value.register] = int32(v)
		}
	}
	for _, r := range s.blocks[first].liveIn {
		v, isRead := read[r]
		if !isRead {
			v = int32(len(s.values))
			s.values = append(s.values, value{node: None, register: r, previous: None, words: int32(s.registers[r].words)})
			if s.current[r] == None {
				s.values[v].readers = 1
			}
		}
		live = append(live, v)
	}
	return live
}

// spill moves values to local memory until every region fits in the registers that a thread has.
func (l *lowering) spill(plans []regionPlan, registers int) {
	costs, spilled := make([]float32, len(l.registers)), make([]uint8, len(l.registers))
	for b := range l.blocks {
		weight := float32(l.frequency(int32(b)))
		l.blocks[b].eachInst(func(in *inst) {
			for _, r := range slices.Concat(in.src, in.dst) {
				costs[r] += weight
			}
		})
	}
	// Inner loops choose first.
	plans = slices.Clone(plans)
	slices.SortStableFunc(plans, func(a, b regionPlan) int { return int(l.depth[b.blocks[0]] - l.depth[a.blocks[0]]) })
	s := newScheduler(l, registers)
	for _, plan := range plans {
		if plan.isFallback || plan.copies > 1 {
			continue
		}
		if s.prepare(plan); s.need > registers-reservedRegisters {
			s.chooseSpills(plan.blocks, registers-reservedRegisters, costs, spilled)
		}
	}
	places, next := make([]uint16, len(spilled)), uint16(0)
	for r, words := range spilled {
		if words > 0 {
			places[r], next, l.registers[r].words = next, next+uint16(words), 0
		}
	}
	crowded := make([]bool, len(l.blocks))
	for _, plan := range plans {
		if !plan.isFallback && plan.copies == 1 {
			s.prepare(plan)
			free := registers - reservedRegisters - s.need
			for _, b := range plan.blocks {
				crowded[b] = free < reloadRoom
			}
		}
	}
	isModest := l.modestLoops(spilled, registers)
	rewriter := spiller{lowering: l, words: spilled, places: places, frame: next}
	for b := range l.blocks {
		rewriter.isCrowded = crowded[b] && (l.loop[b] == None || !isModest[l.loop[b]])
		l.blocks[b].body = rewriter.rewrite(l.blocks[b].body)
	}
	l.findLiveness()
}

// modestLoops marks the heads of the innermost loops that read few spilled values and change none. The assembler
// streams those through a register or two, and evicts nothing.
func (l *lowering) modestLoops(spilled []uint8, registers int) []bool {
	words, read := make([]int, len(l.blocks)), map[[2]int32]bool{}
	isModest := slices.Repeat([]bool{true}, len(l.blocks))
	for b, head := range l.loop {
		if head == None {
			continue
		}
		if outer := l.outer[head]; outer != None {
			isModest[outer] = false
		}
		l.blocks[b].eachInst(func(in *inst) {
			for _, r := range in.src {
				if key := [2]int32{head, r}; spilled[r] > 0 && !read[key] {
					read[key] = true
					words[head] += int(spilled[r])
				}
			}
			if words[head] > registers/modestShare || slices.ContainsFunc(in.dst, func(r int32) bool { return spilled[r] > 0 }) {
				isModest[head] = false
			}
		})
	}
	return isModest
}

// spillAccess returns a load or store of words registers at a place in a thread's stack.
func spillAccess(code *opcode, source int32, place uint16, words uint8, to, from int32) inst {
	access := newInst(code, source)
	access.dst, access.src, access.detail, access.isPlaced = []int32{to}, []int32{from}, place, true
	if access.bytes = 4 * words; code == opSpillStore {
		access.flags = Stores
	}
	return access
}

// A spiller rewrites one block's code.
type spiller struct {
	*lowering
	// words has the size of each spilled register, and places its place. The places of evicted values start at frame.
	words  []uint8
	places []uint16
	frame  uint16

	isCrowded       bool
	code            []inst
	held            map[int32]holder
	written, loaded map[int32]bool
	// evicted are the stores of values that have yet to be loaded again, oldest first.
	evicted []eviction
}

// A holder is a register that has had a spilled value since a position in the block.
type holder struct {
	register int32
	since    int
}

type eviction struct {
	store inst
	since int
}

// rewrite returns code that stores each spilled value after it is computed, and loads it before it is used.
func (s *spiller) rewrite(code []inst) []inst {
	s.code, s.held, s.written, s.loaded = nil, map[int32]holder{}, map[int32]bool{}, map[int32]bool{}
	for i := range code {
		for _, r := range code[i].dst {
			s.written[r] = true
		}
	}
	for i, in := range code {
		in.src, in.dst = slices.Clone(in.src), slices.Clone(in.dst)
		// A copy between two spilled values gives them one place.
		if in.opcode == opAlias && s.words[in.src[0]] > 0 && s.words[in.dst[0]] > 0 {
			s.code = append(s.code, in)
			continue
		}
		for j, r := range in.src {
			if s.words[r] > 0 {
				in.src[j] = s.reload(r, in.source, i)
			}
		}
		if in.opcode != opAlias {
			s.restore(&in, i-spillReuse)
		}
		s.code = append(s.code, in)
		for j, r := range in.dst {
			if s.words[r] > 0 {
				in.dst[j] = s.newRegister(s.words[r])
				s.held[r] = holder{in.dst[j], i}
				s.code = append(s.code, spillAccess(opSpillStore, in.source, s.places[r], s.words[r], r, in.dst[j]))
			}
		}
	}
	s.restore(nil, len(code))
	return s.code
}

// reload returns the register from which to read spilled value r at a position. A block loads a value once. The assembler
// sets no register aside for that, so a crowded block evicts others, and loads them again a little later.
func (s *spiller) reload(r, source int32, position int) int32 {
	h, isHeld := s.held[r]
	switch {
	case isHeld && position-h.since <= spillReuse:
		return h.register
	case s.loaded[r]:
		return r
	}
	words := s.words[r]
	for i := range s.evictions(r) {
		place := s.frame + s.places[r]
		store := spillAccess(opSpillStore, source, place, words, s.newRegister(0), s.newRegister(0))
		// A second victim is one that memory holds already.
		if s.evicted = append(s.evicted, eviction{store, position}); i == 0 {
			s.code = append(s.code, store)
		}
	}
	h = holder{s.newRegister(words), position}
	s.code = append(s.code, spillAccess(opSpillLoad, source, s.places[r], words, h.register, r))
	s.held[r], s.loaded[r] = h, true
	return h.register
}

// evictions returns how many values the load of r evicts, as fitted to the assembler's counts.
func (s *spiller) evictions(r int32) uint16 {
	switch {
	case !s.isCrowded, !s.written[r] && len(s.loaded)%3 != 0:
		return 0
	case !s.written[r]:
		return 1
	case s.registers[r].definitions > 1:
		return 2
	}
	return 1
}

// restore loads the values that were evicted by a position, for user to wait for unless it is nil.
func (s *spiller) restore(user *inst, position int) {
	for ; len(s.evicted) > 0 && s.evicted[0].since <= position; s.evicted = s.evicted[1:] {
		store, r := &s.evicted[0].store, s.newRegister(0)
		s.code = append(s.code, spillAccess(opSpillLoad, store.source, store.detail, store.bytes/4, r, store.dst[0]))
		if user != nil {
			user.src = append(user.src, r)
		}
	}
}
