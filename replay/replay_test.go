package replay_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// counting records a launch for each block size, of three blocks whose warps all add to one word.
func counting(t *testing.T, threads ...int) *tracefmt.Reader {
	address := tracefmt.Operand{Kind: tracefmt.Symbol, Name: "total", Value: 0x10000}
	kernel := &tracefmt.Kernel{
		Name: "count", Language: "ptx", Blocks: []tracefmt.BasicBlock{{End: 2}},
		Instructions: []tracefmt.Instruction{{
			Op: "red", Types: []string{"u32"}, Modifiers: []string{"global", "add"}, Class: tracefmt.Memory,
			Src:    []tracefmt.Operand{address, {Kind: tracefmt.Immediate, Value: 2}},
			Memory: []tracefmt.MemoryUse{{Space: tracefmt.Global, Direction: tracefmt.Reduction, Bytes: 4, Base: address}},
		}, {Op: "ret", Class: tracefmt.Exit}},
	}
	var file bytes.Buffer
	w := tracefmt.NewWriter(&file)
	for _, size := range threads {
		l := &tracefmt.Launch{Kernel: kernel, Grid: tracefmt.Dim{3, 1, 1}, Block: tracefmt.Dim{size, 1, 1}}
		launch, err := w.Begin(l)
		must(t, err)
		for index := range l.Grid.Count() {
			block := launch.Block(index)
			for warp := range l.Warps() {
				block.Warp(warp).Step(0, 1)
				block.Warp(warp).Access(1, address.Value, &[tracefmt.Lanes]int32{})
			}
			must(t, block.End())
		}
		must(t, launch.End(tracefmt.Outcome{}))
	}
	must(t, w.Close())
	trace, err := tracefmt.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	must(t, err)
	return trace
}

func TestColdAndWarm(t *testing.T) {
	gpu, err := timing.Load("h100")
	must(t, err)
	trace := counting(t, 64, 64)
	var last [2]int64
	warm, err := replay.Run(t.Context(), trace, gpu, replay.Options{
		Progress: func(done, total int64) { last = [2]int64{done, total} },
	})
	must(t, err)
	cold, err := replay.Run(t.Context(), trace, gpu, replay.Options{Cold: true})
	must(t, err)
	const read = "dram__bytes_read.sum"
	if first, second := warm.Launches[0].Metrics[read], warm.Launches[1].Metrics[read]; first != 64 || second != 0 {
		t.Errorf("warm launches read %v and %v bytes, want 64 and 0", first, second)
	}
	if !reflect.DeepEqual(cold.Launches[1].Metrics, warm.Launches[0].Metrics) {
		t.Error("a cold launch differs from the first")
	}
	if last != [2]int64{6, 6} {
		t.Errorf("progress ends at %v", last)
	}
}

func TestMisfitIsRefusedBeforeAnyLaunchRuns(t *testing.T) {
	gpu, err := timing.Load("h100")
	must(t, err)
	must(t, gpu.Set("sm.max_warps", "4"))
	_, err = replay.Run(t.Context(), counting(t, 64, 256), gpu, replay.Options{
		Progress: func(int64, int64) { t.Error("a launch ran") },
	})
	if err == nil || !strings.Contains(err.Error(), "launch 1 (count) cannot run on h100") {
		t.Errorf("got %v", err)
	}
}
