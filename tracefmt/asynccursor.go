package tracefmt

import "math"

func (c *Cursor) missedTail() {
	t := &c.ownRoute().tail
	c.require(c.in.byte() == 0)
	t.arrival = Arrival{ArrivalKind(c.in.byte()), c.in.byte(), c.in.byte()}
	t.waits, t.transfers = int32(c.in.upTo(maxTailEvents)), int32(c.in.upTo(maxTailEvents))
	c.require(t.arrival.valid())
	c.readRun()
}

func (c *Cursor) readAsync(b *blockPlan, step *Step) {
	for i := 0; i < int(c.route.waits) && !c.in.bad; i++ {
		step.Waits = append(step.Waits, c.readWait(b, c.async.poll(b, i)))
	}
	continues := false
	for i := 0; i < int(c.route.transfers) && !c.in.bad; i++ {
		s := c.async.copy(b, i)
		c.readTransfer(s)
		c.require(s.last.valid(b, c.reader.launches[c.launch].ClusterBlocks()))
		step.Transfers, continues = append(step.Transfers, s.last), s.last.Continues
	}
	c.require(!continues)
}

// tag starts an event, and returns 0 if it is as predicted. After any other tag's operands, call readRun.
func (c *Cursor) tag() byte {
	if c.run--; c.run >= 0 {
		return 0
	}
	tag := c.in.byte()
	c.require(tag != 0 && tag < 2*newBarrier)
	return tag
}

func (c *Cursor) readWait(b *blockPlan, s *pollStream) Wait {
	tag := c.tag()
	if tag&newShape != 0 {
		s.access, s.space, s.distance = int32(c.in.upTo(math.MaxInt32)), Space(c.in.upTo(int(Param))), c.in.delta()
	}
	if int(s.access) >= len(b.accesses) || tag&baseBits != 0 {
		c.require(false)
		return Wait{}
	}
	counter := c.async.counter(s, c.streams[b.accesses[s.access].entry].base+s.distance)
	if tag&newCount != 0 {
		s.stride = c.in.uint32()
		counter.stride = s.stride
	}
	if counter.writes += counter.stride; tag != 0 {
		c.readRun()
	}
	return Wait{s.access, s.space, counter.address, counter.writes}
}

// readTransfer leaves the next transfer in s.last.
func (c *Cursor) readTransfer(s *copyStream) {
	tag, t, barrier := c.tag(), &s.last, c.async.successor(s)
	switch way := tag & baseBits; {
	case way == baseJump:
		t.Box.Address += s.stride + c.in.delta()
	case way == baseSeed && len(c.seeds) > 0:
		t.Box.Address, c.seeds = c.seeds[0], c.seeds[1:]
	case way == baseStride:
		s.stride = c.in.delta()
		t.Box.Address += s.stride
	default:
		c.require(way == basePredicted)
		t.Box.Address += s.stride
	}
	if tag&newShape != 0 {
		t.Instruction = int32(c.in.upTo(math.MaxInt32))
		kind := c.in.upTo(math.MaxUint8)
		t.Kind, t.Continues, t.Blocks = TransferKind(kind>>1), kind&1 != 0, uint16(c.in.upTo(math.MaxUint16))
		t.Bytes, t.TensorMap, t.Box.RowBytes = c.in.uint32(), c.in.uvarint(), c.in.uint32()
		for i := range t.Box.Counts {
			t.Box.Counts[i], t.Box.Strides[i] = c.in.uint32(), c.in.uvarint()
		}
	}
	if tag&newBarrier != 0 {
		*barrier = c.in.uint32()
	}
	if t.Barrier = *barrier; tag != 0 {
		c.readRun()
	}
}
