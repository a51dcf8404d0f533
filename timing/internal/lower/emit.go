package lower

import (
	"math"
	"slices"
)

// The first localSlots are for results that their own region reads: as many as the hardware has, so that loads are
// waited for in the same batches. The rest are for those that cross into another:
// quickSlot for constants, special registers and the like, and the others in turn for slow loads.
const (
	localSlots = 6
	quickSlot  = Slots - 1
	// quickLocalSlots are the local ones that loads from global memory do not take.
	quickLocalSlots = 2
)

// assignCrossingSlots gives a slot to each result of varying latency that its own block does not read.
func (l *lowering) assignCrossingSlots() {
	l.awaited = make([]uint16, len(l.registers))
	readIn := filled(len(l.registers), None)
	slow := 0
	for _, b := range l.order {
		for _, code := range [][]inst{l.blocks[b].tail, l.blocks[b].body} {
			for i := len(code) - 1; i >= 0; i-- {
				in := &code[i]
				isRead := slices.ContainsFunc(in.dst, func(r int32) bool { return readIn[r] == b })
				if in.has(variable) && len(in.dst) > 0 && !isRead {
					if in.crossing = quickSlot; in.unit == Memory && !in.isShared() {
						in.crossing = int8(localSlots + slow%(quickSlot-localSlots))
						slow++
					}
					for _, r := range in.dst {
						l.awaited[r] |= 1 << in.crossing
					}
				}
				for _, r := range in.src {
					readIn[r] = b
				}
			}
		}
	}
}

// An issue is what emit knows of an instruction that it has passed.
type issue struct {
	cycle int32
	slot  int8
}

// slotUse follows the slots through a region.
type slotUse struct {
	// waited has the position of the last wait on each slot, and due that of the next one on a local slot in use.
	waited, due [Slots]int32
	isSlow      [localSlots]bool
	// settled has the slots that nothing from before the region can still be using.
	settled uint16
}

// take returns the local slot for a result that is signalled at position now and first read at position read. If none
// is free it shares the one that is waited on soonest after, as this result would hold up an earlier wait. Slow loads
// leave the first slots to the others, and the two kinds do not share.
func (u *slotUse) take(now, read int32, isSlow bool) int8 {
	first, best := 0, None
	if isSlow {
		first = quickLocalSlots
	}
	for slot := first; slot < localSlots; slot++ {
		due := u.due[slot]
		if due <= now {
			u.due[slot], u.isSlow[slot] = read, isSlow
			return int8(slot)
		}
		if u.isSlow[slot] == isSlow && (best == None || u.due[best] < read && due > u.due[best] || due >= read && due < u.due[best]) {
			best = slot
		}
	}
	if best == None {
		best = first + slices.Index(u.due[first:localSlots], slices.Max(u.due[first:localSlots]))
	}
	u.due[best], u.isSlow[best] = min(u.due[best], read), isSlow
	return int8(best)
}

// emit turns the schedule into instructions, with their stalls and slots.
func (s *scheduler) emit() ([]Instruction, []*opcode) {
	code, opcodes := make([]Instruction, len(s.sequence)), make([]*opcode, len(s.sequence))
	s.issues = s.issues[:0]
	var slots slotUse
	var free [UnitCount]int32
	var next, drained int32
	var reading ports
	for i, n := range s.sequence {
		this := &s.nodes[n]
		cycle := max(next, free[this.unit], s.operandsReady(this))
		if i > 0 {
			code[i-1].Stall = stall(cycle - s.issues[i-1].cycle)
		}
		out := Instruction{
			Source: this.source, Guard: this.guard, Access: None, Step: this.step,
			Unit: this.unit, Kind: this.kind, Flags: this.flags, Detail: this.detail, Passes: this.passes(),
		}
		if this.memory != nil {
			out.Access, out.Use, out.Bytes = this.memory.access+int16(this.use), this.use, uint8(this.memory.bytes)
			if this.use > 0 {
				out.Bytes = uint8(this.memory.Instruction.Memory[this.use].Bytes)
			}
		}
		if this.kind == Spill {
			out.Bytes = this.bytes
		}
		if this.flags&Free != 0 {
			out.Passes = 0
		}
		out.Wait = s.waits(this, &slots)
		out.Signal = s.signal(this, &slots)
		code[i], opcodes[i], s.issues = out, this.opcode, append(s.issues, issue{cycle, out.Signal})
		next, free[this.unit] = cycle+int32(this.pause), cycle+s.interval(this.inst)
		if s.crowds(this, cycle, &reading) {
			code[i].Flags, next = code[i].Flags|Crowded, max(next, cycle+2)
		}
		if !this.has(variable) && s.outlives(this) {
			drained = max(drained, cycle+s.latency(this.inst, nil))
		}
	}
	if last := len(code) - 1; last >= 0 {
		// The next region may read any result at once.
		code[last].Stall = stall(max(next, drained) - s.issues[last].cycle)
	}
	return code, opcodes
}

func stall(cycles int32) uint8 { return uint8(min(cycles, math.MaxUint8)) }

// operandsReady returns the cycle by which a node's operands of fixed latency have arrived.
func (s *scheduler) operandsReady(n *node) (cycle int32) {
	for _, e := range s.edges[n.firstEdge:n.endEdge] {
		if from := &s.nodes[e.from]; !from.has(variable) {
			cycle = max(cycle, s.issues[from.position].cycle+e.latency)
		}
	}
	return cycle
}

func (s *scheduler) outlives(n *node) bool {
	return slices.ContainsFunc(s.values[n.firstValue:n.endValue], func(v value) bool { return v.outlives })
}

// waits returns the slots that a node is the first to need.
func (s *scheduler) waits(n *node, slots *slotUse) uint16 {
	var mask uint16
	for _, v := range s.reads[n.firstRead:n.endRead] {
		if s.values[v].node == None {
			mask |= s.awaited[s.values[v].register] &^ slots.settled
			continue
		}
		from := s.nodes[s.values[v].node].position
		if slot := s.issues[from].slot; slot != None && slots.waited[slot] <= from {
			mask |= 1 << slot
			slots.waited[slot] = n.position
		}
	}
	slots.settled |= mask
	return mask
}

// signal returns the slot for a node's result, or None if it needs none.
func (s *scheduler) signal(n *node, slots *slotUse) int8 {
	if !n.has(variable) {
		return None
	}
	read := int32(math.MaxInt32)
	for e := n.lastOut; e != None; e = s.edges[e].nextOut {
		if s.edges[e].latency > 0 {
			read = min(read, s.nodes[s.edges[e].to].position)
		}
	}
	switch {
	case read != math.MaxInt32:
		return slots.take(n.position, read, n.unit == Memory && !n.isShared() && n.kind != Spill)
	case s.outlives(n):
		return n.crossing
	}
	return None
}
