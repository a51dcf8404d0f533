package tracefmt

// A pipeline goes round a few barriers. The count at each grows by a stride, and so does the address of each copy.

const (
	// asyncTableSize bounds each of the tables for waits and transfers.
	asyncTableSize = 64
	// maxTailEvents bounds a step's waits, and its transfers.
	maxTailEvents = 1 << 18
)

// The flags in the tag of a wait or a transfer. A transfer's also has a way to find its address, in baseBits.
const (
	newShape   = 8
	newCount   = 16
	newBarrier = 16
)

// asyncPredictor holds a warp's waits and transfers. Its tables grow on demand, as most warps have neither.
type asyncPredictor struct {
	polls    []pollStream
	counters []counter
	copies   []copyStream
	// successors holds the barrier that a stream of copies used after each barrier.
	successors []uint32
}

type pollStream struct {
	access int32
	space  Space
	// distance is from the base of the access's leader to the address.
	distance uint64
	// stride is the latest that any of the stream's counters had.
	stride uint32
}

type counter struct {
	address        uint64
	writes, stride uint32
}

type copyStream struct {
	last   Transfer
	stride uint64
	// The writer adopts a stride as it does for an access.
	missedStride uint64
	uses         uint8
}

func (p *asyncPredictor) reset() {
	p.polls, p.counters, p.copies, p.successors = p.polls[:0], p.counters[:0], p.copies[:0], p.successors[:0]
}

func entry[T any](table *[]T, key uint64) *T {
	i := int(key % asyncTableSize)
	if i >= len(*table) {
		*table = append(*table, make([]T, i+1-len(*table))...)
	}
	return &(*table)[i]
}

func (p *asyncPredictor) poll(b *blockPlan, i int) *pollStream {
	return entry(&p.polls, uint64(b.firstLeader+i))
}

func (p *asyncPredictor) copy(b *blockPlan, i int) *copyStream {
	return entry(&p.copies, uint64(b.firstCopy+i))
}

func (p *asyncPredictor) successor(s *copyStream) *uint32 {
	return entry(&p.successors, uint64(s.last.Barrier/8))
}

func (p *asyncPredictor) counter(s *pollStream, address uint64) *counter {
	c := entry(&p.counters, address/8)
	if c.address != address {
		*c = counter{address: address, stride: s.stride}
	}
	return c
}

// shape returns the transfer without the fields that change from one copy to the next.
func (t Transfer) shape() Transfer {
	t.Barrier, t.Box.Address = 0, 0
	return t
}
