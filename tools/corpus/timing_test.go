package corpus_test

import (
	"sync"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

const maxMeanCycleError = 0.25

func TestTiming(t *testing.T) {
	var (
		mutex sync.Mutex
		total float64
		timed int
	)
	t.Cleanup(func() { // runs once the parallel subtests have ended
		if timed == 0 {
			return
		}
		mean := total / float64(timed)
		t.Logf("mean cycle error of %d cases: %.1f%%", timed, 100*mean)
		if mean > maxMeanCycleError {
			t.Errorf("that is over %.0f%%", 100*maxMeanCycleError)
		}
	})
	eachCase(t, findCases(t, "kernels/*"), func(t *testing.T, c golden.Case) {
		simulated, measured := simulatedCycles(t, c), measuredCycles(t, c)
		share, err := golden.CycleError(simulated, measured)
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%.0f cycles, H100 %.0f: error %.1f%%", simulated, measured, 100*share)
		mutex.Lock()
		defer mutex.Unlock()
		total += share
		timed++
	})
}

func measuredCycles(t *testing.T, c golden.Case) []float64 {
	t.Helper()
	cycles, err := c.Cycles()
	if err != nil {
		t.Fatal(err)
	}
	return cycles
}
