package replay_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

func TestRepeatedLaunchesAreEstimated(t *testing.T) {
	const odd = 150
	threads := slices.Repeat([]int{64, 1024}, 150)
	threads[odd] = 512
	trace, gpu := counting(t, threads...), h100(t)
	var done, total int64
	whole := run(t, trace, gpu, replay.Options{})
	sampled := run(t, trace, gpu, replay.Options{Sample: true, Progress: func(d, t int64) { done, total = d, t }})
	e := sampled.Estimate
	if whole.Estimate != nil || e == nil || e.Blocks > total/5 || e.Spread > 0.03 || done != total {
		t.Fatalf("the estimate is %+v, after %d of %d blocks", e, done, total)
	}
	if !strings.Contains(strings.Join(sampled.Notes, "\n"), "estimate") {
		t.Errorf("the notes are %q", sampled.Notes)
	}
	for i, launch := range sampled.Launches {
		want := whole.Launches[i]
		if launch.Index != i || launch.Traced != want.Traced || math.Abs(launch.End/want.End-1) > 0.01 ||
			launch.Metrics["smsp__inst_executed.sum"] != want.Metrics["smsp__inst_executed.sum"] {
			t.Fatalf("launch %d ends at %v, and in full at %v", i, launch.End, want.End)
		}
		if i >= odd-2 && i <= odd && launch.Estimate != nil {
			t.Errorf("launch %d was skipped, though launch %d is new", i, odd)
		}
	}
}

func TestLaunchesThatOverlapAreNotEstimated(t *testing.T) {
	for streams, estimated := range map[int]bool{1: true, 2: false} {
		var orders []tracefmt.Order
		for i := range 40 {
			orders = append(orders, tracefmt.Order{Stream: 1 + i%streams})
		}
		if e := run(t, sleepers(t, orders...), h100(t), replay.Options{Sample: true}).Estimate; (e != nil) != estimated {
			t.Errorf("on %d streams, the estimate is %+v", streams, e)
		}
	}
}

func TestASampleHasNoTimeline(t *testing.T) {
	if _, err := replay.NewSession(h100(t), replay.Options{Sample: true, Timeline: &timing.Watch{}}); err == nil {
		t.Error("got no error")
	}
}
