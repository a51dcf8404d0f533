package network

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/cache"
	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
)

// Batch is the most requests that a Server gets at once.
const Batch = 32

// Server is what lies beyond the network.
type Server interface {
	// Serve sets how long each request takes beyond the shortest round trip. Requests come in time order.
	Serve(requests []Request, delays []clock.Ticks)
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
	sector   clock.Ticks
	latency  int64
	last     int64
	accounts [Tags]account

	// These are kept between windows only to be used again.
	firsts  []int32
	merged  []Request
	routes  []route
	delays  [Batch]clock.Ticks
	senders []sender
}

// gpc is a group of SMs that share a port to one partition of the L2.
type gpc struct {
	out, in   clock.Resource
	partition uint8
}

// account is what the network knows of one tag's requests.
type account struct {
	sent, received clock.Ticks
	last           int64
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
		sector: clock.Of(config.SectorBytes / g.Network.GPCBandwidth), latency: int64(g.L2.Latency),
	}
	for i := range n.gpcs {
		n.gpcs[i].partition = uint8(i % g.L2.Partitions)
	}
	for i := range n.ports {
		n.ports[i] = newPort(g, &n.gpcs[i%len(n.gpcs)])
	}
	return n
}

// Port returns an SM's port.
func (n *Network) Port(sm int) *Port { return &n.ports[sm] }

// LastReply returns the cycle by which every request served so far has been answered.
func (n *Network) LastReply() int64 { return n.last }

// TakeBusy returns the cycles for which the GPCs' ports were busy since the last call, each in its busier direction.
func (n *Network) TakeBusy() uint64 { return n.TakeBusyOf(0) }

// TakeBusyOf is TakeBusy for one tag.
func (n *Network) TakeBusyOf(tag Tag) uint64 {
	a := &n.accounts[tag]
	busy := max(a.sent, a.received)
	a.sent, a.received = 0, 0
	return uint64(busy.Floor())
}

// LastReplyTo is LastReply for one tag.
func (n *Network) LastReplyTo(tag Tag) int64 { return n.accounts[tag].last }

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
		}
	}
	if total == 0 {
		return
	}
	n.merge(start, int(end-start), total)
	for first := 0; first < total; first += Batch {
		batch := n.merged[first:min(first+Batch, total)]
		n.server.Serve(batch, n.delays[:len(batch)])
		for i := range batch {
			n.answer(&batch[i], n.routes[first+i], n.delays[i])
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
		for i, r := range s.requests {
			first := &firsts[r.Time-start]
			r.Partition = s.port.gpc.partition
			merged[*first], routes[*first] = r, route{s.port.gpc, s.port.reply(s.port.served + Ticket(i))}
			*first++
		}
	}
	n.firsts, n.merged, n.routes = firsts, merged, routes
}

func (n *Network) answer(r *Request, back route, delay clock.Ticks) {
	now, data := clock.At(r.Time), n.sector*clock.Ticks(cache.Count(r.Sectors))
	done, a := now+delay, &n.accounts[r.Tag%Tags]
	if r.Kind.Sends() {
		done = max(done, back.gpc.out.Book(now, data))
		a.sent += data
	}
	if r.Kind.Receives() {
		done = max(done, back.gpc.in.Book(now, data))
		a.received += data
	}
	reply := done.Floor() + n.latency
	*back.reply, n.last, a.last = reply, max(n.last, reply), max(a.last, reply)
}
