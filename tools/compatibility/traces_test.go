// Package compatibility_test holds warpsim to its promises: stored files keep opening, interfaces keep working, and no
// trace can crash a replay.
package compatibility_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

const released = "testdata/v1"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storedTraces(t testing.TB) []string {
	paths, err := filepath.Glob(filepath.Join(released, "*.trace"))
	if len(paths) == 0 {
		t.Fatalf("%s has no traces (%v)", released, err)
	}
	return paths
}

func readFile(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func openBytes(file []byte) (*tracefmt.Reader, error) {
	return tracefmt.NewReader(bytes.NewReader(file), int64(len(file)))
}

// plainLaunch is a launch in memory, where a test can change it.
type plainLaunch struct {
	tracefmt.Launch
	Steps []tracefmt.WarpStep
}

func readLaunch(t testing.TB, r *tracefmt.Reader, index int) plainLaunch {
	l := plainLaunch{Launch: *r.Launches()[index]}
	for shared, err := range r.Steps(index) {
		must(t, err)
		step := *shared
		step.Guards, step.Accesses = slices.Clone(step.Guards), slices.Clone(step.Accesses)
		step.Waits, step.Transfers = slices.Clone(step.Waits), slices.Clone(step.Transfers)
		l.Steps = append(l.Steps, step)
	}
	return l
}

// write returns a trace of the launch alone, or the writer's refusal.
func (l *plainLaunch) write() ([]byte, error) {
	var file bytes.Buffer
	w := tracefmt.NewWriter(&file)
	l.Values = false
	launch, err := w.Begin(&l.Launch)
	if err != nil {
		return nil, err
	}
	steps := l.Steps
	for index := 0; index < l.Grid.Count() && err == nil; index++ {
		block := launch.Block(index)
		for ; len(steps) > 0 && steps[0].ThreadBlock == index; steps = steps[1:] {
			if steps[0].Warp < l.Warps() {
				writeStep(block.Warp(steps[0].Warp), &steps[0].Step)
			}
		}
		err = block.End()
	}
	err = errors.Join(err, launch.End(l.Outcome), w.Close())
	return file.Bytes(), err
}

func writeStep(w *tracefmt.WarpWriter, step *tracefmt.Step) {
	w.Step(step.Block, step.Mask)
	for _, guard := range step.Guards {
		w.Guard(guard & step.Mask)
	}
	for _, access := range step.Accesses {
		var addresses [tracefmt.Lanes]uint64
		for lane := range addresses {
			if access.Mask>>lane&1 != 0 {
				addresses[lane] = access.Address(lane)
			}
		}
		w.Scattered(access.Mask&step.Mask, &addresses)
	}
	for _, wait := range step.Waits {
		w.Wait(wait)
	}
	for _, transfer := range step.Transfers {
		w.Transfer(transfer)
	}
	if step.Arrival.Kind != tracefmt.NoArrival {
		w.Arrive(step.Arrival)
	}
}
