package network

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
)

// Batch is the most requests that a Server is told of at once.
const Batch = 32

// Server is what lies beyond the network.
type Server interface {
	// Expect announces the next requests, in time order.
	Expect(requests []Request)
	// Serve returns when one of them is done, not counting the shortest round trip. Some may be skipped.
	Serve(r *Request, index int) clock.Ticks
}

// Network joins every SM's port to a Server.
//
// Each shared resource on a request's way is booked at the time the request leaves its SM, and the request takes
// as long as the slowest of them makes it. Booking them one after another would leave gaps that later requests could
// have used, which a single "next free" time cannot express.
type Network struct {
	ports    []Port
	gpcs     []gpc
	server   Server
	accounts [Tags]account

	sector, window clock.Ticks
	latency        int64
	seats          uint8

	// These are kept between windows only to be used again.
	firsts  []int32
	merged  []Request
	routes  []route
	senders []sender
}

// gpc is a group of SMs that share a port to one partition of the L2.
type gpc struct {
	out, in   clock.Resource
	partition uint8
	// reads is nil until one of the SMs sends a request.
	reads *coalescer
}

// account is what the network knows of one tag's requests. The counts are of sectors.
type account struct {
	sent, received, joined uint64
	last                   int64
}

// route is the way back from the server.
type route struct {
	gpc   *gpc
	reply *int64
}

type sender struct {
	port     *Port
	requests []Request
}

// New returns an idle network.
func New(g *config.GPU, server Server) *Network {
	n := &Network{
		ports: make([]Port, g.SM.Count), gpcs: make([]gpc, g.Network.GPCs), server: server,
		sector: clock.Of(config.SectorBytes / g.Network.GPCBandwidth), seats: uint8(g.Network.CoalescedReads - 1),
		window: clock.At(int64(g.Network.CoalescingWindow)), latency: int64(g.L2.Latency),
	}
	for i := range n.gpcs {
		n.gpcs[i].partition = uint8(i % g.L2.Partitions)
	}
	for i := range n.ports {
		n.ports[i] = newPort(g, &n.gpcs[g.GPCOf(i)])
	}
	return n
}

// Port returns an SM's port.
func (n *Network) Port(sm int) *Port { return &n.ports[sm] }

// LastReply returns the cycle by which a tag's requests that were served so far have been answered.
func (n *Network) LastReply(tag Tag) int64 { return n.accounts[tag].last }

// Counts sets the network's events to what a tag's requests have caused since it was reset.
func (n *Network) Counts(tag Tag, events *count.Events) {
	a := &n.accounts[tag]
	events[count.GPCCycles] = uint64((n.sector * clock.Ticks(max(a.sent, a.received))).Floor())
	events[count.CoalescedSectors] = a.joined
}

// Reset frees a tag for another launch.
func (n *Network) Reset(tag Tag) { n.accounts[tag] = account{last: n.accounts[tag].last} }

// Exchange serves the requests that leave these SMs from cycle start up to end, in the order of time and then of sms.
// The window must be no longer than the shortest round trip, so that every reply arrives after it.
func (n *Network) Exchange(sms []int, start, end int64) {
	n.senders = n.senders[:0]
	total := 0
	for _, sm := range sms {
		if port := &n.ports[sm]; port.Next() < end {
			requests := port.leaving(end)
			n.senders = append(n.senders, sender{port, requests})
			total += len(requests)
			if port.gpc.reads == nil {
				port.gpc.reads = new(coalescer)
			}
		}
	}
	if total == 0 {
		return
	}
	n.merge(start, int(end-start), total)
	for first := 0; first < total; first += Batch {
		batch := n.merged[first:min(first+Batch, total)]
		n.server.Expect(batch)
		for i, back := range n.routes[first:][:len(batch)] {
			r := &batch[i]
			a := &n.accounts[r.Tag%Tags]
			reply := n.carry(r, i, back.gpc, a).Floor() + n.latency
			*back.reply, a.last = reply, max(a.last, reply)
		}
	}
	for _, s := range n.senders {
		s.port.retire(len(s.requests))
	}
}

// merge is a counting sort by cycle.
func (n *Network) merge(start int64, cycles, total int) {
	firsts := slices.Grow(n.firsts[:0], cycles)[:cycles]
	merged, routes := slices.Grow(n.merged[:0], total)[:total], slices.Grow(n.routes[:0], total)[:total]
	clear(firsts)
	for _, s := range n.senders {
		for i := range s.requests {
			firsts[s.requests[i].Time-start]++
		}
	}
	var before int32
	for cycle, requests := range firsts {
		firsts[cycle], before = before, before+requests
	}
	for _, s := range n.senders {
		for i := range s.requests {
			first := &firsts[s.requests[i].Time-start]
			merged[*first], routes[*first] = s.requests[i], route{s.port.gpc, s.port.reply(s.port.served + Ticket(i))}
			*first++
		}
	}
	n.firsts, n.merged, n.routes = firsts, merged, routes
}

// carry takes one of a batch through its GPC's port to the server, and returns when it is done.
func (n *Network) carry(r *Request, index int, g *gpc, a *account) clock.Ticks {
	now, sectors := clock.At(r.Time), cache.Count(r.Sectors)
	data := n.sector * clock.Ticks(sectors)
	if r.Kind == Read {
		f, hash := g.reads.find(r.Line)
		if f.join(hash, r.Sectors, now-n.window) {
			a.joined += sectors
			return max(now, f.done)
		}
		a.received += sectors
		done := max(n.server.Serve(r, index), g.in.Book(now, data))
		*f = flight{done, hash, r.Sectors, n.seats}
		return done
	}
	done := n.server.Serve(r, index)
	if r.Kind.Sends() {
		done = max(done, g.out.Book(now, data))
		a.sent += sectors
	}
	if r.Kind.Receives() {
		done = max(done, g.in.Book(now, data))
		a.received += sectors
	}
	return done
}
