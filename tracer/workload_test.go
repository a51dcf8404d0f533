package tracer

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
)

// Odd threads add their number to their element.
const addPTX = `.version 8.0
.target sm_80
.address_size 64
.file 1 "/elsewhere/add.cu"
.visible .entry add(.param .u64 data) {
	.reg .pred odd;
	.reg .u32 i, x;
	.reg .u64 at;
	ld.param.u64 at, [data];
	mov.u32 i, %tid.x;
	mad.wide.u32 at, i, 4, at;
	and.b32 x, i, 1;
	setp.eq.u32 odd, x, 1;
	.loc 1 2 0
	ld.global.u32 x, [at];
	add.u32 x, x, i;
	@odd st.global.u32 [at], x;
	bar.sync 3;
	ret;
}`

// openAdd sets up two launches of addPTX on the first of some buffers of count elements.
func openAdd(t *testing.T, count int, names ...string) *Workload {
	t.Helper()
	var buffers []string
	for _, name := range names {
		buffers = append(buffers, fmt.Sprintf(`%q: {"type": "u32", "count": %d, "values": [100]}`, name, count))
	}
	launch := fmt.Sprintf(`{"kernel": "add", "grid": 1, "block": 36, "registers": 20, "args": [%q]}`, names[0])
	folder := t.TempDir()
	for name, text := range map[string]string{
		"add.ptx": addPTX,
		"add.cu":  "// first\r\n\tdata[i] += i;\r\n",
		"launch.json": fmt.Sprintf(`{"ptx": "add.ptx", "buffers": {%s}, "launches": [%s, %[2]s]}`,
			strings.Join(buffers, ","), launch),
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	workload, err := Open(filepath.Join(folder, "launch.json"), functional.Options{})
	check(t, err)
	t.Cleanup(func() { check(t, workload.Close()) })
	return workload
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestLaunchesShareTheirBuffers(t *testing.T) {
	workload := openAdd(t, 36, "data")
	var progress [][2]int64
	workload.Progress = func(done, total int64) { progress = append(progress, [2]int64{done, total}) }
	check(t, workload.Run(t.Context()))
	data, _ := workload.Buffer("data")
	expect(t, "element 34", binary.LittleEndian.Uint32(data[4*34:]), 100)
	expect(t, "element 35", binary.LittleEndian.Uint32(data[4*35:]), 170)
	expect(t, "progress", progress, [][2]int64{{1, 2}, {2, 2}})
}

func TestTraceHoldsWhatHappened(t *testing.T) {
	var out bytes.Buffer
	check(t, openAdd(t, 36, "data").Trace(t.Context(), &out))
	trace, err := tracefmt.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	check(t, err)
	launch := trace.Launches()[1]
	kernel, data := launch.Kernel, trace.Buffers(1)[0]
	expect(t, "launches share the kernel", trace.Launches()[0].Kernel == kernel, true)
	expect(t, "launch", fmt.Sprint(launch.Block, launch.Registers, launch.WarpInstructions), "[36 1 1] 20 20")
	expect(t, "buffer", data, tracefmt.Buffer{Name: "data", Address: data.Address, Bytes: 144})
	expect(t, "code", kernel.File+" "+kernel.Target, "add.ptx sm_80")
	expect(t, "sources", kernel.SourceFiles,
		[]tracefmt.SourceFile{{Path: "/elsewhere/add.cu", Lines: map[int]string{2: "data[i] += i;"}}})
	store := kernel.Instructions[7]
	expect(t, "store", fmt.Sprint(store.Line, store.Source, store.Memory[0].Bytes), "17 [{0 2}] 4")

	var steps []string
	for step, err := range trace.Steps(1) {
		check(t, err)
		text := fmt.Sprintf("warp %d mask %x guards %x barrier %d",
			step.Warp, step.Mask, step.Guards, step.Arrival.Barrier)
		for _, access := range step.Accesses {
			text += fmt.Sprintf(" +%d/%x", access.Base-data.Address, access.Mask)
		}
		steps = append(steps, text)
	}
	expect(t, "steps", steps, []string{
		"warp 0 mask ffffffff guards [aaaaaaaa] barrier 3 +0/ffffffff +4/aaaaaaaa",
		"warp 0 mask ffffffff guards [] barrier 0",
		"warp 1 mask f guards [a] barrier 3 +128/f +132/a",
		"warp 1 mask f guards [] barrier 0",
	})
}

func TestFailedTraceDoesNotPassForWhole(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	if err := openAdd(t, 36, "data").Trace(cancelled, &out); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled trace gives %v", err)
	}
	err := openAdd(t, 8, "data").Trace(t.Context(), &out)
	if _, faulted := errors.AsType[*functional.Fault](err); !faulted {
		t.Errorf("an overrun gives %v", err)
	}
	if _, err := tracefmt.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len())); err == nil {
		t.Error("what was written opens as a trace")
	}
}

func TestSaveStaysInItsFolder(t *testing.T) {
	outer := t.TempDir()
	check(t, openAdd(t, 1, "x (1)", "../up", "/root", "..").Save(filepath.Join(outer, "in")))
	var saved []string
	for _, pattern := range []string{"*", "*/*"} {
		paths, err := filepath.Glob(filepath.Join(outer, pattern))
		check(t, err)
		for _, path := range paths {
			saved = append(saved, filepath.Base(path))
		}
	}
	slices.Sort(saved)
	expect(t, "files", saved, []string{"%2Froot.bin", "..%2Fup.bin", "...bin", "in", "x (1).bin"})
	data, err := os.ReadFile(filepath.Join(outer, "in", "x (1).bin"))
	check(t, err)
	expect(t, "contents", data, []byte{100, 0, 0, 0})
	expect(t, "name on Windows", fileName(`ld::a\b?`, "windows"), "ld%3A%3Aa%5Cb%3F.bin")
}

func TestSaveKeepsBuffersApart(t *testing.T) {
	err := openAdd(t, 1, "a/b", "a%2Fb").Save(t.TempDir())
	if err == nil || !strings.Contains(err.Error(), `already holds buffer "a/b"`) {
		t.Errorf("two buffers with one file name give %v", err)
	}
}
