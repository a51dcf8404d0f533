package network

import (
	"slices"
	"testing"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
)

// recorder answers at once, and keeps each request's line and time.
type recorder struct{ lines, times []int64 }

func (r *recorder) Serve(requests []Request, delays []clock.Ticks) {
	clear(delays)
	for _, request := range requests {
		r.lines, r.times = append(r.lines, int64(request.Line)), append(r.times, request.Time)
	}
}

func simple(credits int, gpcBandwidth float64) (*Network, *recorder) {
	server := &recorder{}
	return New(&config.GPU{
		SM: config.SM{Count: 2}, L2: config.L2{Partitions: 1, Latency: 100},
		Network: config.Network{Credits: credits, SMBandwidth: 64, GPCs: 1, GPCBandwidth: gpcBandwidth},
	}, server), server
}

func TestRequestsMergeByTimeAndSM(t *testing.T) {
	n, server := simple(8, 4096)
	n.Port(1).Send(Request{Line: 1, Time: 3, Sectors: 1})
	n.Port(1).Send(Request{Line: 3, Time: 7, Sectors: 1})
	n.Port(1).Send(Request{Line: 5, Time: 100, Sectors: 1})
	n.Port(0).Send(Request{Line: 2, Time: 7, Sectors: 15})
	n.Port(0).Send(Request{Line: 4, Time: 7, Sectors: 1}) // the reply before it takes two cycles
	n.Exchange([]int{0, 1}, 0, 100)
	if !slices.Equal(server.lines, []int64{1, 2, 3, 4}) || !slices.Equal(server.times, []int64{3, 7, 7, 9}) {
		t.Errorf("got %+v", server)
	}
	if n.Port(1).Next() != 100 || n.Port(0).Reply(1) != 109 {
		t.Errorf("next request at %d, reply at %d", n.Port(1).Next(), n.Port(0).Reply(1))
	}
}

func TestStoresWaitForCredits(t *testing.T) {
	for _, window := range []int64{1, 100} {
		n, server := simple(2, 4096)
		for range 5 {
			n.Port(0).Send(Request{Sectors: 1, Kind: Write})
		}
		if _, known := n.Port(0).Departure(2); known {
			t.Error("a request without a credit knows when it leaves")
		}
		for start := int64(0); start < 300; start += window {
			n.Exchange([]int{0}, start, start+window)
		}
		if want := []int64{0, 1, 100, 101, 200}; !slices.Equal(server.times, want) || n.LastReply() != 300 {
			t.Errorf("window %d: requests leave at %v, want %v", window, server.times, want)
		}
	}
}

func TestSMsShareTheirGPCsPort(t *testing.T) {
	n, _ := simple(8, 16)
	n.Port(0).Send(Request{Sectors: 15})
	n.Port(1).Send(Request{Sectors: 15})
	n.Exchange([]int{0, 1}, 0, 100)
	if first, second := n.Port(0).Reply(0), n.Port(1).Reply(0); first != 100 || second != 108 {
		t.Errorf("replies at %d and %d, want 100 and 108", first, second)
	}
}
