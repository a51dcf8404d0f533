package dram

import (
	"testing"

	"github.com/warpsim/warpsim/timing/internal/clock"
	"github.com/warpsim/warpsim/timing/internal/config"
)

// simple has one channel that moves a sector in 2 cycles, two banks with rows of 8 lines, and a cycle of 1 ns.
func simple() *Memory {
	return New(&config.GPU{
		SM: config.SM{Clock: 1000},
		DRAM: config.DRAM{
			Mapping: "linear", Clock: 1000, Channels: 1, BusBits: 64, Banks: 2, RowSize: 1024, Latency: 100, RowMiss: 20, RowCycle: 50,
			ActivateInterval: 5, RefreshInterval: 10000, RefreshTime: 300, WriteBatch: 2, Turnaround: 7,
		},
	})
}

func TestReads(t *testing.T) {
	m := simple()
	for _, c := range []struct {
		what     string
		line     uint64
		at, want int64
	}{
		{"a closed row", 0, 0, 20 + 8 + 100},
		{"another bank waits to activate", 8, 0, 5 + 20 + 8 + 100},
		{"another row waits for the bank", 16, 0, 50 + 20 + 8 + 100},
		{"the first row is served before it closes, when the bus is free", 1, 0, 24 + 8 + 100},
		{"an open row", 17, 1000, 1000 + 8 + 100},
		{"a refresh", 17, 10001, 10300 + 8 + 100},
		{"refreshes while idle", 17, 95000, 95000 + 8 + 100},
	} {
		if got := m.Read(c.line, 4, clock.At(c.at)); got != clock.At(c.want) {
			t.Errorf("%s: done at %d, want %d", c.what, got.Ceil(), c.want)
		}
	}
}

func TestWritesTakeTheBusInBatches(t *testing.T) {
	m := simple()
	for i, want := range []int64{0, 0, 2*8 + 7, 2*8 + 7, 4*8 + 2*7} {
		if got := m.Write(uint64(i), 4, 0); got != clock.At(want) {
			t.Errorf("write %d is taken at %d, want %d", i, got.Ceil(), want)
		}
	}
}

func TestWritesWaitOnlyForMoreThanTheBacklog(t *testing.T) {
	m := simple()
	m.backlog = clock.At(30)
	for i, want := range []int64{0, 0, 0, 0, 4*8 + 2*7 - 30} {
		if got := m.Write(uint64(i), 4, 0); got != clock.At(want) {
			t.Errorf("write %d is taken at %d, want %d", i, got.Ceil(), want)
		}
	}
}
