package tracefmt

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"testing"
)

func dataOf(block, warp, step int, accesses []plainAccess) (data []byte) {
	random := rand.NewPCG(uint64(2*block+warp), uint64(step))
	for _, access := range accesses {
		for range bits.OnesCount32(access.Mask) {
			data = le.AppendUint32(data, uint32(random.Uint64()))
		}
	}
	return data
}

// writeValues records a script with made-up data, of which each step lacks so many bytes.
func writeValues(t fataler, s *script, missing int) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	s.launch.Values = true
	l, err := w.Begin(&s.launch)
	must(t, err)
	for block := s.launch.Grid.Count() - 1; block >= 0; block-- {
		b := l.Block(block)
		for warp := range s.launch.Warps() {
			for i, step := range s.steps(block, warp) {
				step.record(b.Warp(warp))
				b.Warp(warp).Values(dataOf(block, warp, i, step.Accesses)[missing:])
			}
		}
		must(t, b.End())
	}
	must(t, errors.Join(l.End(Outcome{}), w.Close()))
	return file.Bytes()
}

func checkValues(r *Reader, s *script) error {
	var cursor Cursor
	var values ValueCursor
	var step Step
	for index := range 2 * s.launch.Grid.Count() {
		block, warp := index/2, index%2
		if err := errors.Join(r.Warp(0, block, warp, &cursor), r.Values(0, block, warp, &values)); err != nil {
			return err
		}
		for i, want := range s.steps(block, warp) {
			if !cursor.Next(&step) {
				return fmt.Errorf("the warp ends early: %w", cursor.Err())
			}
			data, err := values.Next(&step)
			if err != nil {
				return err
			}
			if len(data) != len(want.Accesses) || strings.Join(data, "") != string(dataOf(block, warp, i, want.Accesses)) {
				return fmt.Errorf("block %d, warp %d, step %d has the wrong data", block, warp, i)
			}
		}
	}
	return nil
}

func TestValuesRoundTrip(t *testing.T) {
	// Every 100th block has several segments, and the launch has several chunks of values.
	s := gathering(straightKernel(3, 2), 300, func(block int) int { return block%11 + 500*(1-min(1, block%100)) })
	file := writeValues(t, s, 0)
	checkTrace(t, file, s)
	r := openTrace(t, file)
	must(t, checkValues(r, s))
	if chunks := len(r.indexes[0].tracks[valuesTrack].places); chunks < 2 {
		t.Errorf("the values are in %d chunks", chunks)
	}
}

func TestStepsAreReadWithoutValues(t *testing.T) {
	s := streaming(40, 100, 3)
	var file growing
	file.Write(writeValues(t, s, 0))
	r, err := NewReader(&file, int64(file.Len()))
	must(t, err)
	for _, err := range r.Steps(0) {
		must(t, err)
	}
	if file.read > 2000 || file.Len() < 3e6 {
		t.Errorf("the steps take %d bytes of %d", file.read, file.Len())
	}
	must(t, checkValues(r, s))
}

func TestWrongValuesAreRefused(t *testing.T) {
	s := streaming(1, 2, 1)
	wantError(t, checkValues(openTrace(t, writeTrace(t, s)), s), "recorded without values")
	wantError(t, checkValues(openTrace(t, writeValues(t, s, 1)), s), "do not fit")
}
