// Package network carries requests from the SMs to the L2, and replies back.
package network

import (
	"math/bits"

	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
)

// Kind is what a request asks of the L2.
type Kind uint8

// The kinds of request.
const (
	Read         Kind = iota
	CoherentRead      // goes to the line's home, past any copy
	ConstantRead      // comes from the constant cache, and is not among the L1's counters
	Prefetch          // brings data as far as the L2
	Write
	Atomic
	Reduction
)

// Sends reports whether the request carries data.
func (k Kind) Sends() bool { return k >= Write }

// Receives reports whether the reply carries data.
func (k Kind) Receives() bool { return k < Prefetch || k == Atomic }

// Request is an access to some sectors of one line.
type Request struct {
	Line uint64
	// Time is the cycle at which the request is ready to leave its SM, and later that at which it leaves.
	Time int64
	// Words has a bit for each four bytes that are written.
	Words   uint32
	Sectors uint8
	Kind    Kind
	// Repeats counts the lanes of an atomic whose address an earlier lane has too.
	Repeats uint8
	// Partition is the part of the L2 that the SM is joined to. The network sets it.
	Partition uint8
	Tag       Tag
}

// Tag tells apart the requests of launches that run together. It is below Tags.
type Tag uint8

// Tags is the most launches that can be told apart.
const Tags = 32

// Ticket numbers a port's requests from 0.
type Ticket int64

// Port is an SM's queue of requests. They leave in order, each when the port is free and a credit has come back.
// While SMs run, only the port's own SM touches it.
type Port struct {
	// waiting are the requests from ticket served on. The first timed of them know when they leave; the others need
	// the credit of a request that is yet to be served.
	waiting []Request
	served  Ticket
	timed   int
	// replies is a ring of the reply times of the last requests served.
	replies []int64
	credits Ticket
	out, in clock.Resource
	sector  clock.Ticks
	gpc     *gpc
}

func newPort(g *config.GPU, group *gpc) Port {
	return Port{
		credits: Ticket(g.Network.Credits), gpc: group,
		sector: clock.Of(config.SectorBytes / g.Network.SMBandwidth),
	}
}

// Send queues a request.
func (p *Port) Send(r Request) Ticket {
	p.waiting = append(p.waiting, r)
	if p.replies == nil {
		p.replies = make([]int64, 1<<bits.Len(uint(p.credits-1)))
	}
	p.schedule()
	return p.Sent() - 1
}

// Sent returns the number of requests so far.
func (p *Port) Sent() Ticket { return p.served + Ticket(len(p.waiting)) }

// Served returns the number of requests whose reply time is known. They are the first ones.
func (p *Port) Served() Ticket { return p.served }

// Reply returns when a served request's reply arrives, or 0 if its credit has been used again, which is later.
func (p *Port) Reply(t Ticket) int64 {
	if p.served-t > p.credits {
		return 0
	}
	return *p.reply(t)
}

func (p *Port) reply(t Ticket) *int64 { return &p.replies[int(t)&(len(p.replies)-1)] }

// Departure returns when a request leaves, or 0 if it has left. If that is not known, it is after this window.
func (p *Port) Departure(t Ticket) (cycle int64, known bool) {
	switch at := int(t - p.served); {
	case at < 0:
		return 0, true
	case at < p.timed:
		return p.waiting[at].Time, true
	}
	return 0, false
}

// Next returns when the next request leaves.
func (p *Port) Next() int64 {
	if p.timed == 0 {
		return clock.Never
	}
	return p.waiting[0].Time
}

// schedule times the requests whose credits are known. A reply's share of the port is booked as its request leaves,
// since replies come back in no order.
func (p *Port) schedule() {
	for end := min(len(p.waiting), int(p.credits)); p.timed < end; p.timed++ {
		r := &p.waiting[p.timed]
		leaves := max(clock.At(r.Time), p.out.Free)
		if lender := p.served + Ticket(p.timed) - p.credits; lender >= 0 {
			leaves = max(leaves, clock.At(*p.reply(lender)))
		}
		data, hold := p.sector*clock.Ticks(cache.Count(r.Sectors)), clock.Cycle
		if r.Kind.Receives() {
			leaves = p.in.Book(leaves, data)
		}
		if r.Kind.Sends() {
			hold = max(hold, data)
		}
		p.out.Book(leaves, hold)
		r.Time = leaves.Floor()
	}
}

// leaving returns the requests that leave before a cycle.
func (p *Port) leaving(end int64) []Request {
	n := 0
	for n < p.timed && p.waiting[n].Time < end {
		n++
	}
	return p.waiting[:n]
}

// retire drops the first n requests, whose replies are in the ring.
func (p *Port) retire(n int) {
	p.waiting = p.waiting[:copy(p.waiting, p.waiting[n:])]
	p.served += Ticket(n)
	p.timed -= n
	p.schedule()
}
