package policy

import (
	"slices"
	"testing"
)

func TestSchedulers(t *testing.T) {
	for _, c := range []struct {
		name       string
		ready      uint32
		last, want int
	}{
		{"greedy-oldest", 0b1110, 3, 3}, {"greedy-oldest", 0b1110, 0, 1}, {"greedy-oldest", 0b11, MaxWarps, 0},
		{"greedy-youngest", 0b1101, 0, 0}, {"greedy-youngest", 0b1101, 1, 3}, {"greedy-youngest", 1<<31 | 1, MaxWarps, 31},
		{"round-robin", 0b1011, 1, 3}, {"round-robin", 0b0110, 3, 1}, {"round-robin", 1<<31 | 1, 31, 0},
	} {
		if got := Schedulers[c.name](c.ready, c.last); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestHashSpreadsStrides(t *testing.T) {
	const each = 200
	for _, units := range []int{3, 40, 64} {
		for _, stride := range []uint64{1, 2, 16, 64, 1024} {
			load := make([]int, units)
			for i := range uint64(units * each) {
				unit, _ := Hash{}.Place(1<<30+i*stride, units, 7)
				load[unit]++
			}
			if slices.Max(load) > each*11/10 {
				t.Errorf("stride %d over %d units: %v", stride, units, load)
			}
		}
	}
}
