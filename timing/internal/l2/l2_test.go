package l2

import (
	"testing"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/network"
)

// fixedMemory answers in 400 cycles, and counts sectors.
type fixedMemory struct{ read, written uint64 }

func (m *fixedMemory) Read(_, sectors uint64, now clock.Ticks) clock.Ticks {
	m.read += sectors
	return now + clock.At(400)
}

func (m *fixedMemory) Write(_, sectors uint64, now clock.Ticks) clock.Ticks {
	m.written += sectors
	return now
}

func TestRequests(t *testing.T) {
	var memory fixedMemory
	// Each partition holds one line, and lines below 32 are at home in partition 0.
	c := New(&config.GPU{
		SM: config.SM{Clock: 1000}, Network: config.Network{Mapping: "linear"}, DRAM: config.DRAM{FetchSize: 64},
		L2: config.L2{
			Size: 256, Clock: 1000, Partitions: 2, Slices: 1, Ways: 1, Replacement: "lru", CrossingLatency: 200,
			AtomicLatency: 30, ReadBandwidth: 64, WriteBandwidth: 32, FillBandwidth: 64, WriteInterval: 3, AtomicInterval: 1,
		},
	}, &memory, &count.Events{})
	type request = network.Request
	for _, step := range []struct {
		what    string
		request request
		delay   int64
		traffic fixedMemory
	}{
		{"a miss fetches two sectors", request{Sectors: 1}, 400, fixedMemory{2, 0}},
		{"a sector on its way", request{Time: 100, Sectors: 2}, 300, fixedMemory{}},
		{"a hit", request{Time: 1000, Sectors: 3}, 1, fixedMemory{}},
		{"a busy slice", request{Time: 1000, Sectors: 3}, 2, fixedMemory{}},
		{"a far hit", request{Time: 2000, Sectors: 1, Partition: 1}, 201, fixedMemory{}},
		{"its copy", request{Time: 3000, Sectors: 1, Partition: 1}, 1, fixedMemory{}},
		{"past the copy", request{Time: 4000, Sectors: 1, Partition: 1, Kind: network.CoherentRead}, 201, fixedMemory{}},
		{"writes fetch nothing", request{Time: 5000, Line: 1, Sectors: 3, Words: 0x1f0, Kind: network.Write}, 3, fixedMemory{}},
		{"and add up", request{Time: 6000, Line: 1, Sectors: 1, Words: 0xf, Kind: network.Write}, 3, fixedMemory{}},
		{"to a whole sector", request{Time: 7000, Line: 1, Sectors: 1}, 1, fixedMemory{}},
		{"an atomic", request{Time: 8000, Line: 1, Sectors: 1, Kind: network.Atomic, Repeats: 9}, 40, fixedMemory{}},
		{"eviction completes a partial sector", request{Time: 9000, Line: 2, Sectors: 15}, 400, fixedMemory{1 + 4, 2}},
	} {
		memory = fixedMemory{}
		var delay [1]clock.Ticks
		c.Serve([]request{step.request}, delay[:])
		if delay[0] != clock.At(step.delay) || memory != step.traffic {
			t.Errorf("%s: %d cycles and %+v, want %d and %+v", step.what, delay[0].Ceil(), memory, step.delay, step.traffic)
		}
	}
}
