package corpus_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestRepeatsAtAnyJobs(t *testing.T) {
	warpsim, parallelRuns := plainBinary, 2
	if underRaceDetector() {
		warpsim, parallelRuns = raceBinary, 1 // the detector makes each run many times slower
	}
	names := append(findCases(t, "ordering/*"),
		"kernels/histogram",       // integer atomics, which run in any order
		"kernels/reduce_shuffle",  // floating-point atomics, which must not
		"kernels/spmv_csr_scalar", // divergence and irregular addresses
	)
	eachCase(t, names, func(t *testing.T, c golden.Case) {
		path := filepath.Join(t.TempDir(), "case.trace")
		simulate := func(jobs int) (trace []byte, report string) {
			report = warpsim.simulate(t, c, path, jobs)
			trace, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			return trace, report
		}
		firstTrace, firstReport := simulate(1)
		for run := range parallelRuns {
			trace, report := simulate(8)
			if !bytes.Equal(trace, firstTrace) {
				t.Fatalf("run %d at --jobs 8: the trace differs from that at --jobs 1", run+1)
			}
			if report != firstReport {
				t.Fatalf("run %d at --jobs 8 reports\n%s\nbut --jobs 1 reports\n%s", run+1, report, firstReport)
			}
		}
	})
}

// If each tile waited for the one before it, the scan would take at least one trip to L2 for each tile.
func TestScanTilesOverlap(t *testing.T) {
	const tiles = 768
	chained := tiles * measuredL2Latency(t)
	cycles := simulatedCycles(t, loadCase(t, "ordering/lookback_scan"))
	t.Logf("%.0f cycles; one tile after another would take %.0f", cycles, chained)
	if len(cycles) != 1 || cycles[0] > chained/4 {
		t.Error("want one launch, of under a quarter of that")
	}
}

// measuredL2Latency is the H100's. The case's last two launches chase once and twice round a ring that outgrows L1.
func measuredL2Latency(t *testing.T) float64 {
	const loadsPerLap = 4096
	cycles := measuredCycles(t, loadCase(t, "micro/memory-latency"))
	return (cycles[len(cycles)-1] - cycles[len(cycles)-2]) / loadsPerLap
}
