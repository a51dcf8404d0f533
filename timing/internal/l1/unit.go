// Package l1 models the memory units of an SM: the coalescer, shared memory's banks, and the L1 and constant caches.
package l1

import (
	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/network"
	"github.com/warpsim/warpsim/timing/internal/policy"
	"github.com/warpsim/warpsim/tracefmt"
)

// Spaces without addresses of their own get lines beyond any that a global address has.
const (
	constantLines  = 1 << 57
	parameterLines = 2 << 57
	localLines     = 3 << 57
	// warpLocalLines is the distance between two warps' local memory. It is odd so that they spread over the sets.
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
	dataTags, constantTags  cache.Tags
	dataReady, constantUsed bool
	carveout, lookups       int

	claims    []claim
	collected network.Ticket
}

// claim is an owner's interest in a request that has not been served.
type claim struct {
	ticket network.Ticket
	owner  Owner
}

// New returns a unit that sends its misses to port.
func New(g *config.GPU, port *network.Port, events *count.Events) Unit {
	return Unit{gpu: g, port: port, events: events}
}

// Begin starts a launch that sets aside that much shared memory. The caches are not coherent, so they start empty.
func (u *Unit) Begin(carveout int) { u.carveout, u.dataReady, u.constantUsed = carveout, false, false }

// Charge says which launch the accesses that follow are for, and where the SM counts them.
func (u *Unit) Charge(tag network.Tag, events *count.Events) { u.tag, u.events = tag, events }

func (u *Unit) send(r network.Request) network.Ticket {
	r.Tag = u.tag
	return u.port.Send(r)
}

func (u *Unit) reset(tags *cache.Tags, bytes int) {
	l1 := &u.gpu.L1
	tags.Reset(max(bytes/config.LineBytes/l1.Ways, 1), l1.Ways, policy.Replacements[l1.Replacement])
}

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
		u.reset(&u.constantTags, u.gpu.Constant.Size)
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
	for _, p := range s.pieces {
		u.read(op, &u.constantTags, first+uint64(p.line), 0xf, network.ConstantRead)
	}
}

// global carries out an access to global or local memory.
func (u *Unit) global(op *Op, shapes *Shapes, now int64) {
	if !u.dataReady {
		u.reset(&u.dataTags, u.gpu.L1.Size-u.carveout)
		u.dataReady = true
	}
	var s *shape
	var first uint64
	sectors, hits := count.GlobalLoadSectors+direction[op.Site.kind], count.GlobalLoadHits
	local := op.Site.Space == tracefmt.Local
	if local {
		s, first = op.shape(shapes, interleaved, wordBytes), localLines+uint64(op.Warp)*warpLocalLines+op.Base/wordBytes
		sectors, hits = count.LocalLoadSectors+min(direction[op.Site.kind], 1), count.LocalLoadHits
	} else {
		layout := cached
		if op.Site.kind >= network.Atomic {
			layout = updated
		}
		s, first = op.shape(shapes, layout, config.LineBytes), op.Base/config.LineBytes
		u.events[count.GlobalLoads+direction[op.Site.kind]]++
	}
	u.events[sectors] += s.sectors
	op.Cost.Sectors += s.sectors
	op.Start = max(op.Start, u.Hold(now, int64(s.passes)))
	op.Ready = max(op.Ready, op.Start+int64(s.passes)-1+int64(u.gpu.L1.Latency))
	if !op.Site.kind.Sends() && !op.Site.bypasses {
		u.lookups += len(s.pieces)
		for _, p := range s.pieces[1:] {
			u.dataTags.PrefetchLine(setOf(&u.dataTags, first+uint64(p.line)), first+uint64(p.line))
		}
		for _, p := range s.pieces {
			u.events[hits] += cache.Count(u.read(op, &u.dataTags, first+uint64(p.line), p.sectors, network.Read))
		}
		return
	}
	// Writes go through, and update the sectors that the L1 has. Only local ones bring sectors in.
	for _, p := range s.pieces {
		r := network.Request{
			Line: first + uint64(p.line), Time: op.Start, Words: p.words, Sectors: p.sectors,
			Kind: op.Site.kind, Repeats: p.repeats,
		}
		if local {
			lookUp(&u.dataTags, r.Line).Valid |= p.sectors
		}
		u.await(op, u.send(r))
	}
}

func setOf(tags *cache.Tags, number uint64) int {
	_, set := policy.Hash{}.Place(number, 1, tags.Sets())
	return set
}

func lookUp(tags *cache.Tags, number uint64) *cache.Line {
	line, outcome := tags.Claim(setOf(tags, number), number)
	if outcome != cache.Hit {
		*line = cache.Line{Number: number}
	}
	return line
}

// Prefetch starts to load the L1's sets into the host's cache, if the last window made enough use of them.
func (u *Unit) Prefetch() {
	const setsWorthALookup = 24
	if u.lookups*setsWorthALookup > u.dataTags.Sets() {
		u.dataTags.PrefetchSets()
	}
	u.lookups = 0
}

// read asks for the sectors of a line that a cache lacks, and returns those that it has or has asked for already.
func (u *Unit) read(op *Op, tags *cache.Tags, number uint64, sectors uint8, kind network.Kind) (hits uint8) {
	line := lookUp(tags, number)
	if line.Arriving != 0 {
		ticket := network.Ticket(line.Stamp)
		switch {
		case ticket < u.port.Served() && u.port.Reply(ticket) <= op.Start:
			line.Arriving = 0
		case sectors&line.Arriving == 0:
		case ticket < u.port.Served():
			op.Ready = max(op.Ready, u.port.Reply(ticket)+int64(u.gpu.L1.Latency))
		default:
			u.await(op, ticket)
		}
	}
	hits = sectors & line.Valid
	if missing := sectors ^ hits; missing != 0 {
		ticket := u.send(network.Request{Line: number, Time: op.Start, Sectors: missing, Kind: kind})
		line.Valid |= missing
		line.Arriving |= missing
		line.Stamp = int64(ticket)
		u.await(op, ticket)
	}
	return hits
}

func (u *Unit) await(op *Op, ticket network.Ticket) {
	if op.Owner != NoOwner {
		u.claims = append(u.claims, claim{ticket, op.Owner})
		op.Replies++
	}
}

// HasReplies reports whether Collect may have something to tell.
func (u *Unit) HasReplies() bool { return len(u.claims) > 0 && u.collected < u.port.Served() }

// EachAnswered names the owners that Collect is about to, without repeats in a row.
func (u *Unit) EachAnswered(visit func(Owner)) {
	last := NoOwner
	for _, c := range u.claims {
		if c.owner != last && c.ticket < u.port.Served() {
			last = c.owner
			visit(last)
		}
	}
}

// Collect tells the owners of requests that have been served when their results are there. It must be called in the
// window after the one that served them.
func (u *Unit) Collect(tell func(owner Owner, ready int64)) {
	u.collected = u.port.Served()
	kept := u.claims[:0]
	for _, c := range u.claims {
		if c.ticket < u.collected {
			tell(c.owner, u.port.Reply(c.ticket)+int64(u.gpu.L1.Latency))
		} else {
			kept = append(kept, c)
		}
	}
	u.claims = kept
}
