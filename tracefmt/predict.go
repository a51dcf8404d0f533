package tracefmt

import "slices"

// A warp's trace is a sequence of events. Each step has one for its block and mask, one for each guard and access,
// one for its tail, and one for each wait and transfer. The writer and the reader run the same predictor, and a body
// stores only the events that it gets wrong: each as the count of correct events before it, a tag, and its operands.

const allLanes = 1<<Lanes - 1

// A step's tag says where its mask comes from.
const (
	sameLanes    = iota // the previous step's
	takenLanes          // those that executed the previous step's last instruction
	untakenLanes        // those that did not
	literalLanes
	endOfBody
)

// The tags of a guard.
const (
	guardNone = iota
	guardAll
	guardLiteral
)

// The tag of an access is one of these ways to find its base, with flags.
const (
	basePredicted = iota
	baseJump      // a correction for this one time
	baseSeed      // the warp's next seed
	baseStride    // a new stride from the instruction's last base
	baseRelative  // from now on, at the same distance from the previous leader as last time

	baseBits   = 7
	newPattern = 8
	newMask    = 16
)

// predictor holds what a warp did before. All zeros is the state at the start of a segment.
type predictor struct {
	// places has, for each way to leave a block, its entry in routes. Most ways lead where the code suggests, and share
	// the first entry, which stays zero.
	places []uint16
	routes []route
	// guards holds, for each guarded instruction, the lanes that are expected to pass.
	guards  []uint32
	streams []stream
	// lastBase is the base of the latest leader.
	lastBase uint64

	// These describe the end of the previous step.
	route       *route
	way         uint8
	likely      int32
	mask, taken uint32

	// small holds a short kernel's tables, which then come into the host's cache with the predictor.
	small struct {
		places [48]uint16
		guards [16]uint32
		routes [6]route
	}

	async asyncPredictor
}

// route is what followed the last time that a block was left in one of two ways.
type route struct {
	// detour is the next block XOR the likely one.
	detour  int32
	literal uint32
	rule    uint8
	tail
}

// tail is what a step has after its accesses.
type tail struct {
	arrival          Arrival
	waits, transfers int32
}

// stream is the history of a leading access.
type stream struct {
	base, stride, distance uint64
	// The reader's pattern is at this place in its chunk.
	patternAt    uint32
	patternBytes uint16
	relative     bool
}

func zeroed[T any](table []T, length int) []T {
	table = slices.Grow(table[:0], length)[:length]
	clear(table)
	return table
}

func (p *predictor) reset(plan *plan) {
	if p.routes == nil {
		p.places, p.guards, p.routes = p.small.places[:], p.small.guards[:], p.small.routes[:]
	}
	p.places, p.routes = zeroed(p.places, min(tableSize, 2*len(plan.blocks)+1)), append(p.routes[:0], route{})
	p.guards = zeroed(p.guards, min(tableSize, plan.guards))
	p.streams = zeroed(p.streams, min(tableSize, plan.leaders))
	p.async.reset()
	p.lastBase, p.route, p.way, p.likely, p.mask, p.taken = 0, &p.routes[0], 0, 0, allLanes, allLanes
}

// step returns the expected block and mask.
func (p *predictor) step() (int32, uint32) {
	mask := p.mask
	switch p.route.rule {
	case takenLanes:
		mask = p.taken
	case untakenLanes:
		mask &^= p.taken
	case literalLanes:
		mask = p.route.literal
	}
	return p.likely ^ p.route.detour, mask
}

// leave notes how a step ended, once its guards are known.
func (p *predictor) leave(block int32, b *blockPlan, mask uint32, guards []uint32) {
	p.mask, p.taken = mask, mask
	if b.endsGuarded {
		p.taken = guards[len(guards)-1]
	}
	way := 2*uint32(block) + 1
	p.likely = block + 1
	if p.taken != 0 {
		way, p.likely = way+1, b.target
	}
	p.way = uint8(way % tableSize)
	p.route = &p.routes[p.places[p.way]]
}

// ownRoute returns the current route, to be changed.
func (p *predictor) ownRoute() *route {
	if p.places[p.way] == 0 {
		p.places[p.way], p.routes = uint16(len(p.routes)), append(p.routes, route{})
		p.route = &p.routes[len(p.routes)-1]
	}
	return p.route
}

func (p *predictor) guard(b *blockPlan, i int) *uint32 {
	return &p.guards[uint(b.firstGuard+i)%tableSize]
}

// base returns the expected base of an access.
func (p *predictor) base(a *accessPlan, s *stream) uint64 {
	switch {
	case a.follows:
		return s.base + a.distance
	case s.relative:
		return p.lastBase + s.distance
	}
	return s.base + s.stride
}

// advance notes a leader's base.
func (p *predictor) advance(s *stream, base uint64) {
	s.base, s.distance, p.lastBase = base, base-p.lastBase, base
}
