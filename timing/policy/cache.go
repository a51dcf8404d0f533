package policy

import (
	"fmt"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

// Cache decides what one cache holds. Its calls never overlap, and come in the same order at any number of threads.
type Cache interface {
	// Hit says that an access found its line in a way of its set. Some of the line's sectors may still be missing.
	Hit(a Access, way int)
	// Admit decides whether a line that is missing comes in. If not, the access bypasses the cache.
	Admit(a Access) bool
	// Victim returns the way that an admitted line takes in a set that is full.
	Victim(a Access) (way int)
	// Fill says that an admitted line has taken a way.
	Fill(a Access, way int)
}

// Geometry is the shape of one cache.
type Geometry struct {
	// Level is 1 or 2.
	Level      int
	Sets, Ways int
}

// RegisterCache adds a choice of l1.replacement and l2.replacement. create is called for each cache that starts
// empty: an SM's L1 in every launch, and the L2, whose slices' sets are numbered together. It may be called from
// several threads, and the policies that it returns must share no state.
func RegisterCache(name string, create func(Geometry) Cache) {
	register(policy.Replacements, name, policy.Replacement{New: func(g policy.Geometry) policy.Cache {
		return cache{create(Geometry{g.Level, g.Sets, g.Ways})}
	}})
}

// Access is one visit to a line of 128 bytes.
type Access struct {
	// Line is the address divided by 128. Local and constant memory have lines beyond all global ones.
	Line uint64
	Set  int
	// Instruction indexes the traced kernel's instructions, and Warp numbers the warp's place on the whole GPU. Both
	// are 0 for a Copy.
	Instruction, Warp int
	Kind              Kind
	Hint              Hint

	inner *policy.Access
}

// Count adds to a counter, for the launch that made the access and the level of the cache. It may be called only
// during the call that the access was given to.
func (a Access) Count(c Counter, n uint64) { a.inner.Count(c.index, n) }

// Kind is what an access does.
type Kind uint8

// The kinds of access.
const (
	Load     = Kind(policy.Load)
	Store    = Kind(policy.Store)
	Atomic   = Kind(policy.Atomic) // reductions too
	Prefetch = Kind(policy.Prefetch)
	Copy     = Kind(policy.Copy) // a memcpy or memset between launches
)

// Hint is what an instruction asks of the caches.
type Hint uint8

// The hints, with the PTX that gives them.
const (
	NoHint     = Hint(policy.NoHint)
	EvictFirst = Hint(policy.EvictFirst) // .cs, evict_first
	EvictLast  = Hint(policy.EvictLast)  // evict_last
	NoAllocate = Hint(policy.NoAllocate) // .lu, L1::no_allocate
	SkipL1     = Hint(policy.SkipL1)     // .cg, .cv, .wt, volatile and other coherent accesses, bulk copies
)

// Counter is something that a cache policy counts.
type Counter struct{ index policy.Counter }

// NewCounter adds the metrics warpsim__l1_policy_NAME.sum and warpsim__l2_policy_NAME.sum. There can be 16 counters.
func NewCounter(name, meaning string) Counter {
	checkName(name, slices.ContainsFunc(policy.Counters, func(c policy.CounterName) bool { return c.Name == name }))
	if len(policy.Counters) == policy.MaxCounters {
		panic(fmt.Sprintf("policy: %q is one more than the %d counters that there can be", name, policy.MaxCounters))
	}
	policy.Counters = append(policy.Counters, policy.CounterName{Name: name, Meaning: meaning})
	return Counter{policy.Counter(len(policy.Counters) - 1)}
}

// cache keeps the simulator's own types out of what users write.
type cache struct{ user Cache }

func accessOf(a *policy.Access) Access {
	return Access{a.Line, a.Set, a.Instruction, a.Warp, Kind(a.Kind), Hint(a.Hint), a}
}

func (c cache) Hit(a *policy.Access, way int)  { c.user.Hit(accessOf(a), way) }
func (c cache) Admit(a *policy.Access) bool    { return c.user.Admit(accessOf(a)) }
func (c cache) Victim(a *policy.Access) int    { return c.user.Victim(accessOf(a)) }
func (c cache) Fill(a *policy.Access, way int) { c.user.Fill(accessOf(a), way) }
