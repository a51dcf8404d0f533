package corpus_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func traceOf(t *testing.T, name string, flags ...string) string {
	t.Helper()
	trace := filepath.Join(t.TempDir(), "case.trace")
	plainBinary.run(t, append([]string{"trace", "-o", trace, loadCase(t, name).LaunchFile()}, flags...)...)
	return trace
}

// lastLaunch replays a trace with some keys set, and returns its last launch's metrics.
func lastLaunch(t *testing.T, trace string, settings ...string) map[string]float64 {
	t.Helper()
	args := []string{"replay", "--cold", "--json", trace}
	for _, setting := range settings {
		args = append(args, "--set", setting)
	}
	var report struct {
		Launches []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal([]byte(plainBinary.run(t, args...)), &report); err != nil {
		t.Fatal(err)
	}
	return report.Launches[len(report.Launches)-1].Metrics
}

func TestHalvedTensorRateNearlyDoublesTheCycles(t *testing.T) {
	t.Parallel()
	const cycles = "gpc__cycles_elapsed.max"
	for name, launch := range map[string]string{"micro/wgmma": "9", "micro/mma": "11"} {
		trace := traceOf(t, name, "--launches", launch)
		if ratio := lastLaunch(t, trace, "tensor.rate=1024")[cycles] / lastLaunch(t, trace)[cycles]; ratio < 1.85 || ratio > 2 {
			t.Errorf("%s takes %.2f times as long", name, ratio)
		}
	}
}

// All that this launch waits for in global memory is a bulk copy, on an mbarrier.
func TestDoubledLatencyLengthensAnMbarrierWait(t *testing.T) {
	t.Parallel()
	const waiting = "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio"
	trace := traceOf(t, "micro/async-copy", "--launches", "0")
	before := lastLaunch(t, trace, "l2.latency=250", "l2.crossing_latency=200", "dram.latency=140ns")[waiting]
	after := lastLaunch(t, trace, "l2.latency=500", "l2.crossing_latency=400", "dram.latency=280ns")[waiting]
	if after < 1.5*before || after > 2*before {
		t.Errorf("the wait goes from %.1f to %.1f cycles an instruction", before, after)
	}
}

// The launch chases a pointer through its neighbour's shared memory, and each load goes there and back.
func TestALoadFromANeighbourPaysTheClustersLatencyTwice(t *testing.T) {
	t.Parallel()
	const cycles, loads, longer = "gpc__cycles_elapsed.max", 128, 100
	trace := traceOf(t, "micro/clusters", "--launches", "4")
	more := lastLaunch(t, trace, "cluster.latency=180")[cycles] - lastLaunch(t, trace, "cluster.latency=80")[cycles]
	if trips := more / (loads * longer); trips < 1.95 || trips > 2.1 {
		t.Errorf("each load makes %.2f trips", trips)
	}
}

func TestWhatAGPULacksIsRefusedByName(t *testing.T) {
	t.Parallel()
	trace := traceOf(t, "kernels/wgmma_tma")
	for flags, want := range map[string]string{
		"--gpu a100":              `kernel.ptx:\d+: wgmma needs sm_90, and the GPU is sm_80`,
		"--set tensor.rate=0":     `kernel.ptx:\d+: the GPU has no tensor cores for this wgmma: tensor.rate is 0`,
		"--set shared.size=16KiB": `needs \d+ bytes of shared memory .* shared.size is 16384`,
	} {
		result := plainBinary.try(t, append([]string{"replay", trace}, strings.Fields(flags)...)...)
		if result.status != 1 || !regexp.MustCompile(want).MatchString(result.stderr) {
			t.Errorf("%s: exit status %d and %q, want %s", flags, result.status, result.stderr, want)
		}
	}
}

func TestLinesShowTensorUseAndLdmatrixConflicts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, launch, want string }{
		{"micro/shared-memory", "18", `(?m) 0 +[1-9][\d,]{5,} +0\.0%  .*ldmatrix`},
		{"micro/wgmma", "9", `(?m) 0 +0 +0\.[1-9]%  .*wgmma`},
	} {
		text := plainBinary.run(t, "replay", "--lines", traceOf(t, c.name, "--launches", c.launch))
		if !regexp.MustCompile(c.want).MatchString(text) {
			t.Errorf("%s: nothing matches %s in\n%s", c.name, c.want, text)
		}
	}
}
