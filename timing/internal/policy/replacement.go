package policy

import "fmt"

// MaxWays is the most lines of a cache set.
const MaxWays = 16

// Order is a built-in way to pick the line that leaves a full set. A cache carries it out itself, which is faster
// than asking a Cache.
type Order uint8

// The orders.
const (
	LeastRecent Order = iota
	FirstIn
	Random
	// Bimodal is LeastRecent, but most new lines are the next to leave until they are hit. A working set that is too
	// large then keeps a part of itself in the cache.
	Bimodal
)

// Replacement is a built-in Order, or else a user's policy that New makes.
type Replacement struct {
	Order Order
	New   func(Geometry) Cache
}

// Replacements are the choices of l1.replacement and l2.replacement.
var Replacements = Table[Replacement]{
	"lru": {Order: LeastRecent}, "fifo": {Order: FirstIn}, "random": {Order: Random}, "bimodal": {Order: Bimodal},
}

// Dice is a linear congruential generator.
type Dice uint64

// Roll returns a number below n.
func (d *Dice) Roll(n int) int {
	*d = *d*6364136223846793005 + 1442695040888963407
	return int(uint64(*d) >> 32 * uint64(n) >> 32)
}

// Probation reports whether a new line is to be the next that leaves its set.
func (o Order) Probation(hint Hint, dice *Dice) bool {
	const oneIn = 32
	return hint == EvictFirst || o == Bimodal && hint != EvictLast && dice.Roll(oneIn) != 0
}

// Geometry is the shape of one cache.
type Geometry struct {
	// Level is 1 or 2.
	Level      int
	Sets, Ways int
}

// Cache is a user's policy for one cache. Its calls never overlap.
type Cache interface {
	// Hit says that an access found its line in a way of its set. Some of the line's sectors may still be missing.
	Hit(a *Access, way int)
	// Admit decides whether a line that is missing comes in. If not, the access bypasses the cache.
	Admit(a *Access) bool
	// Victim returns the way that an admitted line takes in a set that is full.
	Victim(a *Access) (way int)
	// Fill says that an admitted line has taken a way.
	Fill(a *Access, way int)
}

// Place asks a policy where a missing line goes, in a set whose first used ways hold lines.
func Place(c Cache, a *Access, used, ways int) (way int, admitted bool) {
	if !c.Admit(a) {
		return 0, false
	}
	if way = used; used == ways {
		if way = c.Victim(a); way < 0 || way >= ways {
			panic(fmt.Sprintf("policy: Victim returned way %d of %d", way, ways))
		}
	}
	c.Fill(a, way)
	return way, true
}
