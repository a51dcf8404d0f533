package tracefmt

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// streaming is a kernel whose accesses all advance by a fixed stride.
func streaming(blocks, steps, loads int) *script {
	return &script{
		launch: Launch{Kernel: straightKernel(1, loads), Grid: Dim{blocks, 1, 1}, Block: Dim{64, 1, 1}},
		steps: func(block, warp int) []plainStep {
			list := make([]plainStep, steps)
			for i := range list {
				list[i].Mask = allLanes
				for load := range loads {
					base := uint64(load<<32 + (2*block+warp)*128 + i<<20)
					access := accessOf(allLanes, func(lane int) uint64 { return base + 4*uint64(lane) })
					list[i].Accesses = append(list[i].Accesses, access)
				}
			}
			return list
		},
	}
}

// gathering is a kernel with random paths, masks and addresses.
func gathering(kernel *Kernel, blocks int, steps func(block int) int) *script {
	return &script{
		launch: Launch{Kernel: kernel, Grid: Dim{blocks, 1, 1}, Block: Dim{64, 1, 1}},
		steps: func(block, warp int) []plainStep {
			random := rand.New(rand.NewPCG(uint64(block), uint64(warp)))
			list := make([]plainStep, steps(block))
			for i := range list {
				list[i] = plainStep{Block: random.Int32N(int32(len(kernel.Blocks))), Mask: random.Uint32() | 1}
				for range kernel.Blocks[0].End {
					access := accessOf(list[i].Mask, func(int) uint64 { return 4 * random.Uint64N(1<<20) })
					list[i].Accesses = append(list[i].Accesses, access)
				}
			}
			return list
		},
	}
}

func TestMetadataRoundTrips(t *testing.T) {
	first, second := streaming(1, 1, 1), streaming(2, 1, 1)
	kernel := first.launch.Kernel
	kernel.SourceFiles = []SourceFile{{Path: "lost.cu"}, {Path: "a.cu", Lines: map[int]string{}}}
	for line := range 50 {
		kernel.SourceFiles[1].Lines[line] = strings.Repeat("é", line)
	}
	kernel.Instructions[0].Source = []SourceLine{{0, 0}, {1, 7}}
	kernel.Instructions[0].Src = []Operand{{}, {Kind: Symbol, Negated: true, Alignment: 8, Value: 1 << 63, Name: "s"}}
	kernel.Instructions[0].Memory = []MemoryUse{{Remote: true}}
	second.launch.Kernel, second.launch.Cluster, second.launch.Outcome = kernel, Dim{2, 1, 1}, Outcome{2, 4, 128}
	second.launch.Windows = Windows{1, 2, 3, 4, 5}

	file := writeTrace(t, first, second)
	checkTrace(t, file, first, second)
	if launches := openTrace(t, file).Launches(); launches[0].Kernel != launches[1].Kernel {
		t.Error("the kernel is stored twice")
	}
	if !bytes.Equal(file, writeTrace(t, first, second)) {
		t.Error("the same launches give different bytes")
	}
	checkTrace(t, writeTrace(t))
}

func TestKernelsLargerThanTheTables(t *testing.T) {
	wide := streaming(2, 5, 2*tableSize+3)
	long := gathering(straightKernel(2*tableSize+3, 1), 1, func(int) int { return 2000 })
	checkTrace(t, writeTrace(t, wide, long), wide, long)
}

func TestRegularKernelsCostAlmostNothing(t *testing.T) {
	for _, s := range []*script{streaming(5000, 1, 3), streaming(2, 5000, 3)} {
		file := writeTrace(t, s)
		checkTrace(t, file, s)
		if len(file) > 1200 {
			t.Errorf("%d blocks take %d bytes", s.launch.Grid[0], len(file))
		}
	}
}

func TestBytesDoNotDependOnTiming(t *testing.T) {
	// Every 500th block has several segments, and the launch has several chunks.
	s := gathering(straightKernel(3, 2), 3000, func(block int) int { return 1 + 400*(1-min(1, block%500)) })
	want := writeTrace(t, s)
	checkTrace(t, want, s)
	for _, budget := range []int{0, 100 << 10} {
		if !bytes.Equal(want, writeBackwards(t, s, budget)) {
			t.Errorf("ending blocks backwards with a budget of %d changes the file", budget)
		}
	}

	var file bytes.Buffer
	w := NewWriter(&file)
	l, err := w.Begin(&s.launch)
	must(t, err)
	straggler := l.Block(0)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			for block := int(next.Add(1)); block < s.launch.Grid[0]; block = int(next.Add(1)) {
				b := l.Block(block)
				s.recordBlock(b, block)
				err := b.End()
				if block == 2000 {
					s.recordBlock(straggler, 0)
					err = errors.Join(err, straggler.End())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	must(t, l.End(Outcome{}))
	must(t, w.Close())
	if !bytes.Equal(want, file.Bytes()) {
		t.Error("eight goroutines change the file")
	}
}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLongWarpKeepsMemoryFlat(t *testing.T) {
	const steps, allowed = 40_000, 1 << 20 // the trace takes 10 MB
	path := filepath.Join(t.TempDir(), "long.trace")
	file, err := os.Create(path)
	must(t, err)
	w := NewWriter(file)
	l, err := w.Begin(&Launch{Kernel: straightKernel(1, 1), Grid: Dim{1, 1, 1}, Block: Dim{32, 1, 1}})
	must(t, err)
	l.spool.budget = allowed / 4
	b, random, before := l.Block(0), rand.NewPCG(1, 1), liveBytes()
	address := func(int) uint64 { return random.Uint64() }
	for range steps {
		(&plainStep{Mask: allLanes, Accesses: []plainAccess{accessOf(allLanes, address)}}).record(b.Warp(0))
	}
	if grown := liveBytes() - before; grown > allowed {
		t.Errorf("the writer holds %d bytes", grown)
	}
	must(t, errors.Join(b.End(), l.End(Outcome{}), w.Close(), file.Close()))

	r, err := Open(path)
	must(t, err)
	random.Seed(1, 1)
	read, before := 0, liveBytes()
	for step, err := range r.Steps(0) {
		must(t, err)
		if accessOf(allLanes, step.Accesses[0].Address) != accessOf(allLanes, address) {
			t.Fatalf("step %d has the wrong addresses", read)
		}
		if read++; read == steps && liveBytes()-before > allowed {
			t.Errorf("the reader holds %d bytes", liveBytes()-before)
		}
	}
	must(t, r.Close())
	if read != steps {
		t.Errorf("read %d of %d steps", read, steps)
	}
}

func TestPredictedWarpIsCutToo(t *testing.T) {
	const steps = maxSegmentEvents / 2
	var file bytes.Buffer
	w := NewWriter(&file)
	l, err := w.Begin(&Launch{Kernel: straightKernel(1, 1), Grid: Dim{1, 1, 1}, Block: Dim{32, 1, 1}})
	must(t, err)
	b := l.Block(0)
	for i := range uint64(steps) {
		b.Warp(0).Step(0, 1)
		b.Warp(0).Access(1, 8*i, &[Lanes]int32{})
	}
	must(t, errors.Join(b.End(), l.End(Outcome{}), w.Close()))
	read := uint64(0)
	for step, err := range openTrace(t, file.Bytes()).Steps(0) {
		if err != nil || step.Accesses[0].Base != 8*read {
			t.Fatalf("step %d is %+v: %v", read, step, err)
		}
		read++
	}
	if read != steps {
		t.Errorf("read %d of %d steps", read, steps)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestWriterRefusesMisuse(t *testing.T) {
	var offsets [Lanes]int32
	for want, misuse := range map[string]func(w *WarpWriter){
		"basic block 1 of 1": func(w *WarpWriter) { w.Step(1, 1) },
		"mask 0x0":           func(w *WarpWriter) { w.Step(0, 0) },
		"lacks a guard":      func(w *WarpWriter) { w.Step(0, 1) },
		"one too many":       func(w *WarpWriter) { w.Step(0, 1); w.Guard(1) },
		"out of turn":        func(w *WarpWriter) { w.Access(1, 0, &offsets) },
		"lanes outside":      func(w *WarpWriter) { w.Step(0, 1); w.Access(2, 0, &offsets) },
		"the wait":           func(w *WarpWriter) { w.Step(0, 1); w.Access(1, 0, &offsets); w.Wait(Wait{Access: 1}) },
		"the arrival":        func(w *WarpWriter) { w.Step(0, 1); w.Arrive(Arrival{Barrier: Barriers}) },
	} {
		l, err := NewWriter(io.Discard).Begin(&streaming(1, 1, 1).launch)
		must(t, err)
		b := l.Block(0)
		misuse(b.Warp(1))
		wantError(t, b.End(), want)
		wantError(t, l.End(Outcome{}), "thread block 0, warp 1")
	}
}

func TestUnfinishedLaunchesAreLeftOut(t *testing.T) {
	var file bytes.Buffer
	w, s := NewWriter(&file), streaming(2, 0, 1)
	record := func(blocks ...int) (*LaunchWriter, error) {
		l, err := w.Begin(&s.launch)
		must(t, err)
		for _, block := range blocks {
			err = errors.Join(err, l.Block(block).End())
		}
		return l, err
	}
	l, err := record(0, 1)
	must(t, errors.Join(err, l.End(Outcome{})))
	l, _ = record(1)
	wantError(t, l.End(Outcome{}), "before its thread block 0")
	_, err = record(0, 0)
	wantError(t, err, "recorded twice")
	_, err = w.Begin(&s.launch)
	wantError(t, err, "has not ended")
	wantError(t, w.Close(), "has not ended")
	checkTrace(t, file.Bytes(), s)
}

func TestWriteErrorsAreReported(t *testing.T) {
	reader, closed := io.Pipe()
	must(t, reader.Close())
	if err := NewWriter(closed).Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestCursorsDoNotAllocate(t *testing.T) {
	r := openTrace(t, writeTrace(t, varied()))
	var cursor Cursor
	var step Step
	steps := 0
	allocations := testing.AllocsPerRun(9, func() {
		for err := r.Warp(0, 1, 1, &cursor); err == nil && cursor.Next(&step); {
			steps++
		}
	})
	if allocations != 0 || steps != 60 {
		t.Errorf("%d steps allocate %v times a warp", steps, allocations)
	}
}

func TestOnlyRepetitiveRecordsAreCompressed(t *testing.T) {
	noise := make([]byte, chunkBytes)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	must(t, err)
	for size, content := range map[int][]byte{chunkBytes: noise, 100: noise[:100], 99: make([]byte, chunkBytes)} {
		record, err := newRecord(nil, blocksRecord, content)
		must(t, err)
		got, _, err := source{bytes.NewReader(record), int64(len(record))}.record(blocksRecord, 0)
		if !bytes.Equal(got, content) || len(record) > frameBytes+size {
			t.Errorf("%d bytes are stored in %d: %v", len(content), len(record), err)
		}
	}
}
