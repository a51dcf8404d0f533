package sm

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/tracefmt"
)

// issueToMemory passes an access, a constant load or a shuffle through the sub-core's queue to its unit.
func (s *SM) issueToMemory(c *subcore, w *warp, in *lower.Instruction, now int64) {
	op := l1.Op{Start: now}
	if in.Unit != lower.Constant {
		op.Start = c.dequeue.Book(now, int64(s.gpu.LSU.Interval))
	}
	switch {
	case in.Unit == lower.Shuffle:
		op.Start = max(op.Start, s.memory.Hold(now, int64(s.gpu.LSU.ShuffleInterval)))
		op.Ready = op.Start + int64(s.gpu.LSU.ShuffleLatency)
	case in.Access != lower.None:
		s.access(w, in, &op, now)
	case in.Unit == lower.Constant:
		op.Ready = now + int64(s.gpu.Constant.Latency)
	default: // no traced access stands behind it, so it is taken as a hit
		op.Start = max(op.Start, s.memory.Hold(now, 1))
		op.Ready = op.Start + int64(s.gpu.L1.Latency)
	}
	if in.Signal != lower.None {
		w.expect(int(in.Signal), op.Ready)
	}
	c.pipes[w.pipe%pipeCount].refuseUntil(c.queues[w.pipe-lower.Memory].push(op.Start))
	if w.pipe == lower.Memory {
		c.gate = s.port.Sent() - 1 - network.Ticket(s.gpu.L1.MissQueue)
		s.checkGate(c)
	}
}

// checkGate holds back a sub-core's global accesses until the miss queue has room for what it has sent.
func (s *SM) checkGate(c *subcore) {
	leaves, known := s.port.Departure(c.gate)
	if c.gated = !known; c.gated {
		leaves = s.end
	}
	c.pipes[lower.Memory].refuseUntil(leaves)
}

// access carries out a traced access.
func (s *SM) access(w *warp, in *lower.Instruction, op *l1.Op, now int64) {
	if in.Step != w.step {
		w.turnTo(in.Step)
	}
	a := &w.accesses[in.Access]
	if a.Mask == 0 {
		return
	}
	slot := int(in.Signal)
	op.Site, op.Source, op.Bytes, op.Cost = s.launch.sites[in.Source].Site, in.Source, in.Bytes, &s.costs[in.Source]
	op.Mask, op.Base, op.Pattern = a.Mask, a.Base, a.Pattern
	op.Warp, op.Owner = s.index*len(s.warps)+w.index, l1.NoOwner
	if slot == lower.None && s.launch.fences {
		slot = writeSlot
	}
	if slot != lower.None {
		op.Owner = w.owner(slot)
	}
	if op.Site.Space == tracefmt.Generic {
		s.accessGeneric(w, a, op, now)
	} else {
		s.accessSpace(w, op, now)
	}
	if slot == lower.None {
		return
	}
	w.expectReplies(slot, op.Replies)
	if w.pipe == lower.Memory {
		w.long |= 1 << slot
	}
	if !w.polls {
		return
	}
	for _, wait := range w.steps[in.Step].Waits {
		if wait.Access == int32(in.Access) {
			w.expectReplies(slot, 1)
			s.poll(w, poll{s, op.Owner, wait.Address, wait.Writes}, wait.Space)
		}
	}
}

// accessGeneric carries out an access once for each space that its lanes fall in.
func (s *SM) accessGeneric(w *warp, a *tracefmt.Access, op *l1.Op, now int64) {
	var offsets [tracefmt.Lanes]int64
	a.Pattern.Offsets(&offsets)
	var lanes [tracefmt.Param + 1]uint32
	var bases [tracefmt.Param + 1]uint64
	for rest := a.Mask; rest != 0; rest &= rest - 1 {
		offset := uint64(offsets[bits.TrailingZeros32(rest)%tracefmt.Lanes])
		space, address := s.launch.traced.Windows.Locate(a.Base + offset)
		lanes[space] |= rest & -rest
		bases[space] = address - offset
	}
	for space, mask := range lanes {
		if mask != 0 {
			op.Site.Space, op.Mask, op.Base = tracefmt.Space(space), mask, bases[space]
			s.accessSpace(w, op, now)
		}
	}
}

func (s *SM) accessSpace(w *warp, op *l1.Op, now int64) {
	s.memory.Execute(op, s.shapes, now)
	if op.Site.Signals {
		s.signal(w, op)
	}
}
