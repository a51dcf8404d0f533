package golden

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// expect holds that err is nil if complaint is empty, and otherwise that it contains complaint.
func expect(t *testing.T, err error, complaint string) {
	t.Helper()
	if (err == nil) != (complaint == "") || err != nil && !strings.Contains(err.Error(), complaint) {
		t.Errorf("got %v, want %q", err, complaint)
	}
}

// scanResult computes the buffer y of ordering/lookback_scan, of which h100.npz holds a sample.
func scanResult() []byte {
	var data []byte
	var sum uint32
	for i := range uint64(786432) {
		sum += uint32(splitMix(2, i) % 1001)
		data = binary.LittleEndian.AppendUint32(data, sum)
	}
	return data
}

func TestSampledBuffer(t *testing.T) {
	c, right := must(Load("../../ordering/lookback_scan")), scanResult()
	sampled := storedIndexes(len(right)/4, false)[0]
	offBy := func(amount uint32, index int) []byte {
		data := append([]byte(nil), right...)
		binary.LittleEndian.PutUint32(data[4*index:], binary.LittleEndian.Uint32(data[4*index:])+amount)
		return data
	}
	for name, test := range map[string]struct {
		rule      Rule
		data      []byte
		complaint string
	}{
		"right":                 {Rule{}, right, ""},
		"wrong in the sample":   {Rule{}, offBy(1, sampled), "1 of 4096 stored elements differ"},
		"wrong elsewhere":       {Rule{}, offBy(1, sampled-1), "outside the stored elements"},
		"within the tolerance":  {Rule{Absolute: 1}, offBy(1, sampled), ""},
		"outside the tolerance": {Rule{Absolute: 1}, offBy(2, sampled), "1 of 4096 stored elements differ"},
		"short":                 {Rule{Absolute: 1}, right[4:], "bytes, not"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			expect(t, os.WriteFile(filepath.Join(folder, "y.bin"), test.data, 0o600), "")
			c.Outputs = map[string]Rule{"y": test.rule}
			expect(t, c.CheckBuffers(folder), test.complaint)
		})
	}
}

func TestWholeBuffers(t *testing.T) {
	for name, o := range must(must(Load("../../isa/approx_half_f64")).outputs()) {
		t.Run(name, func(t *testing.T) {
			o.sha256 = "" // so that the elements are compared
			expect(t, o.check(o.stored), "")
			expect(t, o.check(make([]byte, len(o.stored))), "stored elements differ")
		})
	}
}

func TestMissingBuffer(t *testing.T) {
	expect(t, must(Load("../../ordering/ticket")).CheckBuffers(t.TempDir()), "total.bin")
}

func TestFaults(t *testing.T) {
	c := must(Load("../../faults/trap"))
	const message = "kernel.ptx:17: Trap in thread 40"
	expect(t, c.CheckFault(1, "faults/trap/"+message), "")
	expect(t, c.CheckFault(0, message), "exit status 0")
	expect(t, c.CheckFault(2, message), "exit status 2")
	expect(t, c.CheckFault(1, "panic: "+message), "Go panic")
	expect(t, c.CheckFault(1, "kernel.ptx:170: trap in thread 40"), `lacks /kernel\.ptx:17\b/`)
	expect(t, c.CheckFault(1, "faults/trap/kernel.ptx:17: thread 40 stopped"), "lacks /trap/")
}

func TestCycleErrorsDoNotCancel(t *testing.T) {
	if got := must(CycleError([]float64{130, 270}, []float64{100, 300})); math.Abs(got-0.15) > 1e-12 {
		t.Errorf("error %v, want 0.15", got)
	}
	_, err := CycleError([]float64{100}, []float64{100, 300})
	expect(t, err, "1 launches, the H100 ran 2")
}
