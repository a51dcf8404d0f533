package timing

import (
	"math"
	"testing"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/tracefmt"
)

// published holds figures that owe nothing to the presets. Rates are from NVIDIA's data sheets, in GB/s and TFLOP/s.
// Latencies are from pointer chases, in cycles; those of a partitioned
// L2 are for the near partition, and those of its DRAM the mean of near and far. The L40 stands in for the RTX 4090.
var published = map[string]struct{ l1, l2, dram, bandwidth, f32, f16 float64 }{
	"v100":    {28, 212, 430, 900, 15.7, 125},
	"a100":    {33, 218, 465, 2039, 19.5, 312},
	"rtx4090": {34, 274, 625, 1008, 82.6, 330},
	"h100":    {bandwidth: 3352, f32: 67, f16: 989},
	"h200":    {bandwidth: 4800, f32: 67, f16: 989},
}

func preset(t *testing.T, name string) (g *config.GPU, figures map[string]float64) {
	t.Helper()
	g, err := config.Load(name)
	must(t, err)
	figures = map[string]float64{}
	for _, figure := range g.Geometry() {
		figures[figure.Name] = figure.Value
	}
	return g, figures
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is %.1f, which is not within %.0f%% of %.1f", what, got, 100*tolerance, want)
	}
}

// chase is one thread whose every load needs the one before it. It goes round some lines, which lie one after another.
func chase(t *testing.T, lines, steps int, modifiers ...string) *tracefmt.Reader {
	next := load(tracefmt.Global, wide)
	next.Types, next.Modifiers, next.Memory[0].Bytes, next.NoUnroll = []string{"u64"}, modifiers, 8, true
	k := kernel([]tracefmt.Instruction{threadIndex, pointer},
		[]tracefmt.Instruction{next, loopTo(1)}, []tracefmt.Instruction{store(tracefmt.Global, 0), exit})
	return record(t, launchOf(k, 1, 1), func(w *tracefmt.WarpWriter, _, _ int) {
		w.Step(0, 1)
		for step := range steps {
			w.Step(1, 1)
			w.Guard(uint32(min(steps-1-step, 1)))
			w.Access(1, 1<<30+uint64(step%lines)*128, &[tracefmt.Lanes]int32{})
		}
		w.Step(2, 1)
		w.Access(1, 1<<30, &[tracefmt.Lanes]int32{})
	})
}

func TestPresetsHavePublishedLatencies(t *testing.T) {
	const steps = 1024
	for _, name := range Presets() {
		g, figures := preset(t, name)
		if g.Product().Checked { // the corpus holds these to their own hardware's
			continue
		}
		step := func(lines int, modifiers ...string) float64 {
			elapsed := func(steps int) float64 {
				return run(t, device(t, g, 1), chase(t, lines, steps, modifiers...)).Metrics[cycles]
			}
			return (elapsed(2*steps) - elapsed(steps)) / steps
		}
		want := published[name]
		expectNear(t, name+": an L1 hit", step(16), want.l1, 0.15)
		expectNear(t, name+": an L2 hit", step(steps, "cg"), want.l2, 0.1)
		expectNear(t, name+": a miss", step(2*steps), want.dram, 0.1)
		expectNear(t, name+": l2.load_latency", figures["l2.load_latency"], step(steps, "cg"), 0.05)
		expectNear(t, name+": dram.load_latency", figures["dram.load_latency"], step(2*steps), 0.1)
	}
}

// reading is a kernel whose warps each load four runs of 512 bytes.
func reading(t *testing.T, blocks int) *tracefmt.Reader {
	const warps, loads = 8, 4
	code := []tracefmt.Instruction{threadIndex, pointer}
	for i := range uint64(loads) {
		in := load(tracefmt.Global, 1+i)
		in.Memory[0].Bytes, in.Memory[0].Offset = 16, int64(i)*512
		code = append(code, in)
	}
	for i := range uint64(loads) {
		code = append(code, store(tracefmt.Shared, 1+i))
	}
	return record(t, launchOf(kernel(append(code, exit)), blocks, warps), func(w *tracefmt.WarpWriter, block, warp int) {
		w.Step(0, allLanes)
		for i := range loads {
			strided(w, 1<<30+uint64((block*warps+warp)*loads+i)*512, 16)
		}
		for range loads {
			strided(w, 0, 4)
		}
	})
}

// streamingRate returns the GB/s that a long read reaches, without its start and end.
func streamingRate(t *testing.T, g *config.GPU, short, long *tracefmt.Reader) float64 {
	a, b := run(t, device(t, g, 1), short).Metrics, run(t, device(t, g, 1), long).Metrics
	const bytes = "dram__bytes_read.sum"
	return (b[bytes] - a[bytes]) / (b[cycles] - a[cycles]) * g.SM.Clock / 1000
}

func TestPresetsHavePublishedRates(t *testing.T) {
	short, long := reading(t, 1000), reading(t, 3000)
	for _, name := range Presets() {
		g, figures := preset(t, name)
		want := published[name]
		expectNear(t, name+": dram.bandwidth", figures["dram.bandwidth"], want.bandwidth, 0.03)
		expectNear(t, name+": sm.f32_peak", figures["sm.f32_peak"], want.f32, 0.01)
		expectNear(t, name+": tensor.peak", figures["tensor.peak"], want.f16, 0.02)
		// Real GPUs read at 85 to 95% of the peak.
		expectNear(t, name+": a stream's rate", streamingRate(t, g, short, long), 0.9*want.bandwidth, 0.07)
	}
}

func TestOddGeometriesShareTrafficEvenly(t *testing.T) {
	short, long := reading(t, 300), reading(t, 900)
	for _, settings := range [][]string{
		{"dram.channels=3"}, {"dram.channels=40"}, {"dram.channels=7", "sm.count=7", "l2.size=1MiB"},
		{"dram.channels=13", "l2.partitions=3", "l2.slices=5", "l2.ways=7", "dram.banks=23"},
	} {
		g := h100(t, settings...)
		g.DRAM.Clock /= 4 // so that the busiest channel sets the rate
		peak := g.ChannelBandwidth() * float64(g.DRAM.Channels) * g.SM.Clock / 1000
		if got := streamingRate(t, g, short, long); got < 0.88*peak || got > peak {
			t.Errorf("%v: a stream reaches %.0f of %.0f GB/s", settings, got, peak)
		}
	}
}
