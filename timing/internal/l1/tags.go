package l1

import (
	"math"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/timing/internal/prefetch"
)

// entry is a line of a cache that never writes back. From the top, it holds 32 bits that tell the line from others in
// its set, the low 24 of the last ticket that asked for sectors, and four each for the arriving and the valid sectors.
// All SMs' entries together are then about as large as one core's cache on the host.
type entry uint64

const ticketBits = 24

func (e entry) valid() uint8    { return uint8(e) & 0xf }
func (e entry) arriving() uint8 { return uint8(e) >> 4 }

// ticket returns the entry's ticket, which is before sent.
func (e entry) ticket(sent network.Ticket) network.Ticket {
	return sent - 1 - (sent-1-network.Ticket(e>>8))&(1<<ticketBits-1)
}

func (e *entry) expect(sectors uint8, ticket network.Ticket) {
	const field = (1<<ticketBits - 1) << 8
	*e = *e&^field | entry(ticket)<<8&field | entry(sectors*0x11)
}

func (e *entry) arrived() { *e &^= 0xf0 }

// printOf returns an entry without sectors. It differs for all lines within 256 GiB of each other, and is never zero.
func printOf(line uint64) entry {
	return entry(uint32(line)+uint32(line>>32)*0x9e3779b1|1<<31) << 32
}

// tags is an SM's cache without data. Under a built-in order, each set lists its lines with the next to leave last.
// Under a user's policy they stay in their ways.
type tags struct {
	entries    []entry
	sets, ways int
	// step is a line's part of a round of the sets, which is 2^64.
	step   uint64
	order  policy.Order
	dice   policy.Dice
	custom policy.Cache
}

// reset empties the cache and gives it a shape.
func (t *tags) reset(sets, ways int, replacement policy.Replacement) {
	*t = tags{entries: slices.Grow(t.entries[:0], sets*ways)[:sets*ways], sets: sets, ways: ways, order: replacement.Order}
	t.step = math.MaxUint64/primeFrom(uint64(sets)) + 1
	clear(t.entries)
	if replacement.New != nil {
		t.custom = replacement.New(policy.Geometry{Level: 1, Sets: sets, Ways: ways})
	}
}

// primeFrom returns the first odd prime that is at least n.
func primeFrom(n uint64) uint64 {
	n = max(n|1, 3)
	for factor := uint64(3); factor*factor <= n; factor += 2 {
		if n%factor == 0 {
			return primeFrom(n + 2)
		}
	}
	return n
}

// setOf deals lines round the sets, so that a range fills all of them alike, as on the hardware. A round is a prime
// number of lines, so that hardly any stride keeps to a few sets. Each warp's local memory starts at a hashed one.
func (t *tags) setOf(line uint64) int {
	set, _ := bits.Mul64(line*t.step+line>>24*0x9e3779b97f4a7c15, uint64(t.sets))
	return int(set)
}

func (t *tags) prefetch(line uint64, bytes uintptr) {
	prefetch.Bytes(&t.entries[t.setOf(line)*t.ways], bytes)
}

// claim returns a line's entry and whether it was there. It returns nil for a missing line that the hint keeps out.
func (t *tags) claim(line uint64, hint policy.Hint) (e *entry, found bool) {
	set, mark := t.entries[t.setOf(line)*t.ways:][:t.ways], printOf(line)
	way := 0
	for ; way < len(set)-1 && set[way] != 0 && set[way]^mark >= 1<<32; way++ {
	}
	last := hint == policy.EvictFirst
	if found = set[way]^mark < 1<<32; !found {
		if hint == policy.NoAllocate {
			return nil, false
		}
		if t.order == policy.Random && set[way] != 0 {
			way = t.dice.Roll(len(set))
		}
		set[way], last = mark, t.order.Probation(hint, &t.dice)
	} else if t.order == policy.FirstIn && !last {
		return &set[way], true
	}
	moved := set[way]
	if last {
		for ; way+1 < len(set) && set[way+1] != 0; way++ {
			set[way] = set[way+1]
		}
	} else {
		for ; way > 0; way-- {
			set[way] = set[way-1]
		}
	}
	set[way] = moved
	return &set[way], found
}

// consult is claim under a user's policy.
func (t *tags) consult(a *policy.Access) (e *entry, found bool) {
	a.Set = t.setOf(a.Line)
	set, mark := t.entries[a.Set*t.ways:][:t.ways], printOf(a.Line)
	used := 0
	for ; used < len(set) && set[used] != 0; used++ {
		if set[used]^mark < 1<<32 {
			t.custom.Hit(a, used)
			return &set[used], true
		}
	}
	way, admitted := policy.Place(t.custom, a, used, t.ways)
	if !admitted {
		return nil, false
	}
	set[way] = mark
	return &set[way], false
}
