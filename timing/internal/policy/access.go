package policy

// Kind is what an access does.
type Kind uint8

// The kinds of access.
const (
	Load Kind = iota
	Store
	Atomic // reductions too
	Prefetch
	Copy // a memcpy or memset between launches
)

// Hint is what an instruction asks of the caches.
type Hint uint8

// The hints, with the PTX that gives them.
const (
	NoHint     Hint = iota
	EvictFirst      // .cs, evict_first
	EvictLast       // evict_last
	NoAllocate      // .lu, L1::no_allocate
	SkipL1          // .cg, .cv, .wt, volatile and other coherent accesses, bulk copies
)

// Access is one visit to a line. It is valid only during the call that it is given to.
type Access struct {
	// Line is the address divided by 128. Local and constant memory have lines beyond all global ones.
	Line uint64
	Set  int
	// Instruction indexes the traced kernel's instructions, and Warp numbers the warp's place on the whole GPU. Both
	// are 0 for a Copy.
	Instruction, Warp int
	Kind              Kind
	Hint              Hint

	counts []uint64
}

// Count adds to a counter, for the launch that made the access and the level of the cache.
func (a *Access) Count(c Counter, n uint64) { a.counts[c] += n }

// CountIn tells an access where its counters are: MaxCounters of them.
func CountIn(a *Access, counts []uint64) { a.counts = counts }

// Counter is something that a user's policy counts. It indexes Counters.
type Counter uint8

// MaxCounters is the most counters of all policies together.
const MaxCounters = 16

// CounterName describes a Counter.
type CounterName struct{ Name, Meaning string }

// Counters are those that users have made.
var Counters []CounterName
