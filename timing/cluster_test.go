package timing

import (
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

// With one block on each SM, the H100's groups hold 66 clusters of two, but only 30 of four.
func TestClustersStayWithinAGroup(t *testing.T) {
	const wave = 50_000
	g := h100(t, "sm.max_blocks=1", "launch.block_latency=50000")
	for _, c := range []struct{ size, clusters, waves int }{{2, 66, 1}, {2, 67, 2}, {4, 30, 1}, {4, 31, 2}} {
		launch := launchOf(kernel([]tracefmt.Instruction{exit}), c.size*c.clusters, 1)
		launch.Cluster = tracefmt.Dim{c.size, 1, 1}
		trace := record(t, launch, func(w *tracefmt.WarpWriter, _, _ int) { w.Step(0, allLanes) })
		if elapsed := run(t, device(t, g, 1), trace).Metrics[cycles]; int(elapsed)/wave != c.waves {
			t.Errorf("%+v: %v cycles, with %d for a wave", c, elapsed, wave)
		}
	}
}
