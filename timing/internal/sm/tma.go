package sm

import (
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/tracefmt"
)

const (
	// firstCopyOwner is beyond the owners that stand for a warp's slots.
	firstCopyOwner l1.Owner = 1 << 20
	// burstBytes is the most that the engine asks for at once, and ahead the requests that it can have waiting to
	// leave the SM. Both are small, so that loads and stores get their turn.
	burstBytes = 4 * config.LineBytes
	ahead      = 16
	// knownMaps is the descriptors that the engine keeps.
	knownMaps = 32
)

// copyEngine is the tensor memory accelerator. It works through bulk copies in order, a line at a time.
type copyEngine struct {
	// next is when it goes on with queue[0].
	next  int64
	free  clock.Ticks
	queue []*bulkCopy
	// all has each copy by its owner, and spare those that are not in use.
	all, spare []*bulkCopy
}

// bulkCopy is one thread's copy.
type bulkCopy struct {
	owner l1.Owner
	warp  *warp
	parts []tracefmt.Transfer
	// earliest is when the engine can take it up. It has got as far as offset in a row of a part.
	earliest  int64
	part, row int
	offset    uint32
	// replies counts those that are missing, and one more until all requests are sent.
	replies int32
	ready   int64
}

// slot returns the slot that awaits the copy's end.
func (c *bulkCopy) slot() int {
	if kind := c.parts[0].Kind; kind == tracefmt.SharedToGlobal || kind == tracefmt.ReduceToGlobal {
		return storeSlot
	}
	return transferSlot
}

// queueCopies hands the engine the copies that an instruction starts. It belongs to the uniform datapath, so lanes
// that all ask for the same store or prefetch make one.
func (s *SM) queueCopies(w *warp, in *lower.Instruction, now int64) {
	var last, parts []tracefmt.Transfer
	for rest := w.steps[in.Step].Transfers; len(rest) > 0; rest = rest[len(parts):] {
		for parts = rest[:1]; parts[len(parts)-1].Continues && len(parts) < len(rest); {
			parts = rest[:len(parts)+1]
		}
		repeatable := parts[0].Kind == tracefmt.SharedToGlobal || parts[0].Kind == tracefmt.GlobalToCache
		if parts[0].Instruction != in.Source || repeatable && slices.Equal(parts, last) {
			continue
		}
		last = parts
		w.expectReplies(s.tma.newCopy(w, parts, now+int64(s.gpu.TMA.Latency)).slot(), 1)
		for _, part := range parts {
			w.tenant.events[count.BulkBytes] += uint64(part.Bytes)
		}
	}
}

func (e *copyEngine) newCopy(w *warp, parts []tracefmt.Transfer, earliest int64) *bulkCopy {
	if len(e.spare) == 0 {
		e.all = append(e.all, &bulkCopy{owner: firstCopyOwner + l1.Owner(len(e.all))})
		e.spare = append(e.spare, e.all[len(e.all)-1])
	}
	c := e.spare[len(e.spare)-1]
	*c = bulkCopy{owner: c.owner, warp: w, parts: append(c.parts[:0], parts...), earliest: earliest, replies: 1}
	if len(e.queue) == 0 {
		e.next = earliest
	}
	e.queue, e.spare = append(e.queue, c), e.spare[:len(e.spare)-1]
	return c
}

// runCopies lets the engine work up to a cycle.
func (s *SM) runCopies(stop int64) {
	e := &s.tma
	for len(e.queue) > 0 {
		c := e.queue[0]
		leaves, known := s.port.Departure(s.port.Sent() - 1 - network.Ticket(ahead))
		if !known {
			leaves = s.end
		}
		e.free = max(e.free, clock.At(max(c.earliest, leaves)))
		if e.next = e.free.Floor(); e.next >= stop {
			return
		}
		if c.part < len(c.parts) {
			s.advance(c, e.next)
			continue
		}
		e.queue = slices.Delete(e.queue, 0, 1)
		s.answerCopy(c, e.next+int64(s.gpu.Shared.Latency))
		e.free += clock.At(int64(s.gpu.TMA.Interval))
	}
	e.next = clock.Never
}

// advance sends a copy's next requests.
func (s *SM) advance(c *bulkCopy, now int64) {
	e, t, part := &s.tma, c.warp.tenant, &c.parts[c.part]
	if part.TensorMap != 0 && !slices.Contains(t.tensorMaps, part.TensorMap) {
		t.tensorMaps = append(t.tensorMaps[max(len(t.tensorMaps)-knownMaps+1, 0):], part.TensorMap)
		e.free += clock.At(int64(s.gpu.TMA.DescriptorLatency))
		return
	}
	s.memory.Charge(t.Tag, &t.events)
	box, lineTime := &part.Box, clock.Of(config.LineBytes/s.gpu.TMA.Bandwidth)
	if box.RowBytes == 0 || c.row == box.Rows() {
		// What is left is filled in, or comes from shared memory.
		lines := max(int64(part.Bytes)-int64(c.row)*int64(box.RowBytes), 0) / config.LineBytes
		e.free += lineTime * clock.Ticks(lines)
		c.part, c.row = c.part+1, 0
		return
	}
	op := l1.Op{
		Site: t.sites[part.Instruction].uses[0], Source: part.Instruction, Warp: s.placeOf(c.warp), Owner: c.owner,
		Cost: &t.costs[part.Instruction],
	}
	if part.Kind != tracefmt.GlobalToShared {
		op.Owner = l1.NoOwner
	}
	address := box.Row(c.row) + uint64(c.offset)
	bytes := min(box.RowBytes-c.offset, burstBytes-uint32(address%config.LineBytes))
	lines := s.memory.Transfer(&op, part.Kind, address, int(bytes), now)
	if part.Kind != tracefmt.GlobalToCache {
		s.memory.Hold(now, int64(lines))
	}
	c.replies += op.Replies
	e.free += lineTime * clock.Ticks(lines)
	if c.offset += bytes; c.offset == box.RowBytes {
		c.row, c.offset = c.row+1, 0
	}
}

// answerCopy takes in a reply to a copy. After the last, it tells the barriers and the warp.
func (s *SM) answerCopy(c *bulkCopy, ready int64) {
	c.ready = max(c.ready, ready)
	if c.replies--; c.replies > 0 {
		return
	}
	w, last := c.warp, &c.parts[len(c.parts)-1]
	for ranks := last.Blocks; ranks != 0; ranks &= ranks - 1 {
		m := Message{cycle: c.ready, rank: bits.TrailingZeros16(ranks), address: uint64(last.Barrier), writes: 1}
		if m.rank == w.block.rank || w.block.Cluster == nil {
			s.landInBlock(w.block, m.address, 1, c.ready)
			continue
		}
		if m.owner = l1.NoOwner; last.Kind == tracefmt.SharedToShared { // a multicast's data comes from the L2
			m.bytes = last.Bytes
		}
		s.send(w, m)
	}
	s.reply(w.owner(c.slot()), c.ready)
	s.tma.spare = append(s.tma.spare, c)
}
