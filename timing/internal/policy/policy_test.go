package policy

import (
	"slices"
	"testing"
)

func TestSchedulers(t *testing.T) {
	var h History
	for _, warp := range []int{0, 1, 2, 3, 31, 1} { // from oldest to youngest: 0, 2, 3, 31, 1
		h.Start(warp)
	}
	h.Peers[2], h.Issued[2], h.Issued[3], h.Issued[31] = 0b1100, 9, 8, 7
	for _, c := range []struct {
		name       string
		ready      uint32
		last, want int
	}{
		{"greedy-oldest", 0b1110, 3, 3}, {"greedy-oldest", 0b1110, 0, 2}, {"greedy-oldest", 1<<31 | 0b10, 0, 31},
		{"greedy-youngest", 0b1101, 0, 0}, {"greedy-youngest", 0b1101, 1, 3}, {"greedy-youngest", 0b1011, 2, 1},
		{"oldest-block", 1<<31 | 0b1100, 0, 3}, {"oldest-block", 1<<31 | 0b0100, 0, 2}, {"oldest-block", 0b1100, 2, 2},
		{"round-robin", 0b1011, 1, 3}, {"round-robin", 0b0110, 3, 1}, {"round-robin", 1<<31 | 1, 31, 0},
	} {
		h.Last = c.last
		if got := Schedulers[c.name].Pick(c.ready, &h); got != c.want {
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
