// Package l1 models the memory units of an SM: the coalescer, shared memory's banks, and the L1 and constant caches.
package l1

import (
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/tracefmt"
)

// Spaces without addresses of their own get lines beyond any that a global address has.
const (
	constantLines  = 1 << 54
	parameterLines = 2 << 54
	localLines     = 3 << 54
	// warpLocalLines is the distance between two warps' local memory. It is odd so that they spread over the L2.
	warpLocalLines = 1<<24 + 1
)

// Owner names whoever waits for a reply. NoOwner waits for none.
type Owner int32

// NoOwner marks an access whose replies nobody needs.
const NoOwner Owner = -1

// Op is one execution of a memory instruction, in one space.
type Op struct {
	Site    Site
	Source  int32
	Bytes   uint8
	Mask    uint32
	Base    uint64
	Pattern tracefmt.Pattern
	// To is where an asynchronous copy puts its data in shared memory.
	To *tracefmt.Access
	// Warp numbers the warp's place on the whole GPU, which its local memory goes by.
	Warp  int
	Owner Owner
	// Cost takes the sectors and bank conflicts.
	Cost *count.Cost

	// Start is when the unit takes the instruction up, and Ready when its result is there as far as is known. They
	// only ever move later. Replies counts the times that Collect will name the Owner.
	Start, Ready int64
	Replies      int32
}

// Unit is one SM's way to memory.
type Unit struct {
	gpu    *config.GPU
	port   *network.Port
	events *count.Events
	tag    network.Tag

	data, constants         clock.Unit
	dataTags, constantTags  tags
	dataReady, constantUsed bool
	carveout, lookups       int

	stores storeBuffer
	// next and access are here so that they need no allocation.
	next   network.Request
	access policy.Access

	claims    []claim
	collected network.Ticket
}

// New returns a unit that sends its misses to port.
func New(g *config.GPU, port *network.Port, events *count.Events) Unit {
	return Unit{gpu: g, port: port, events: events}
}

// Begin starts a launch that sets aside that much shared memory. The caches are not coherent, so they start empty.
func (u *Unit) Begin(carveout int) { u.carveout, u.dataReady, u.constantUsed = carveout, false, false }

// Charge says which launch the accesses that follow are for, and where the SM counts them.
func (u *Unit) Charge(tag network.Tag, events *count.Events) { u.tag, u.events = tag, events }

// Hold takes the data path for some cycles, and returns when.
func (u *Unit) Hold(now, cycles int64) int64 {
	u.events[count.LSUCycles] += uint64(cycles)
	return u.data.Book(now, cycles)
}

// Execute carries out an access with at least one lane.
func (u *Unit) Execute(op *Op, shapes *Shapes, now int64) {
	switch op.Site.Space {
	case tracefmt.Shared:
		u.shared(op, shapes, now)
	case tracefmt.Constant, tracefmt.Param:
		u.constant(op, shapes, now)
	default:
		u.global(op, shapes, now)
	}
}

func (op *Op) shape(shapes *Shapes, layout layout, alignment uint64) *shape {
	return shapes.of(op.Source, op.Pattern, shapeDetail{op.Mask, uint8(op.Base & (alignment - 1)), op.Bytes, layout})
}

// direction gives the place of a kind's events after those of loads.
var direction = [...]count.Event{network.Write: 1, network.Atomic: 2, network.Reduction: 2}

func (u *Unit) shared(op *Op, shapes *Shapes, now int64) {
	layout := banked
	if op.Site.kind >= network.Atomic && !op.Site.counts {
		layout = serial
	}
	s := op.shape(shapes, layout, wordBytes)
	op.Start = max(op.Start, u.Hold(now, int64(s.passes)))
	op.Ready = max(op.Ready, op.Start+int64(s.passes)-1+int64(u.gpu.Shared.Latency))
	u.events[count.SharedLoadWavefronts+direction[op.Site.kind]] += uint64(s.passes)
	u.events[count.SharedLoadConflicts+direction[op.Site.kind]] += uint64(s.conflicts)
	op.Cost.BankConflicts += uint64(s.conflicts)
}

func (u *Unit) constant(op *Op, shapes *Shapes, now int64) {
	if !u.constantUsed {
		u.constantTags.reset(u.gpu.ConstantSets(), config.ConstantWays, policy.Replacement{})
		u.constantUsed = true
	}
	s := op.shape(shapes, broadcast, config.LineBytes)
	interval := int64(u.gpu.Constant.Interval)
	op.Start = max(op.Start, u.constants.Book(now, int64(s.passes)*interval))
	op.Ready = max(op.Ready, op.Start+int64(s.passes-1)*interval+int64(u.gpu.Constant.Latency))
	first := op.Base/config.LineBytes + constantLines
	if op.Site.Space == tracefmt.Param {
		first += parameterLines - constantLines
	}
	r := u.request(op, network.ConstantRead, op.Start)
	for _, p := range s.pieces {
		r.Line, r.Sectors = first+uint64(p.line), 0xf
		u.read(op, &u.constantTags, r)
	}
}
