package tracetext

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/warpsim/warpsim/tracefmt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample records a kernel on one block and then on two. Every string in it ends with suffix.
func sample(t *testing.T, suffix string) []byte {
	load := []tracefmt.MemoryUse{{Space: tracefmt.Global, Bytes: 4}}
	predicate := tracefmt.Operand{Kind: tracefmt.Register}
	kernel := &tracefmt.Kernel{
		Name: "demo" + suffix, File: "demo.ptx" + suffix, Target: "sm_80" + suffix, SharedBytes: 1024,
		RegisterBits: []uint8{1},
		SourceFiles:  []tracefmt.SourceFile{{Path: "demo.cu" + suffix}},
		Instructions: []tracefmt.Instruction{
			{Line: 10, Text: "ld.global.u32 \t%r1, [%rd1];" + suffix, Memory: load},
			{Line: 11, Text: "@%p1 ld.u32 %r2, [%rd2];", Memory: load, Guard: predicate},
			{Line: 12, Text: "bar.sync 1, 64;", Source: []tracefmt.SourceLine{{Line: 7}}},
			{Line: 13, Text: "ret;"},
		},
		Blocks: []tracefmt.BasicBlock{{End: 3, Successors: []int32{1}}, {First: 3, End: 4, Function: "tail" + suffix}},
	}
	var file bytes.Buffer
	w := tracefmt.NewWriter(&file)
	w.SetBuffers([]tracefmt.Buffer{{Name: "x" + suffix, Address: 0x1000, Bytes: 4096}})
	for blocks := 1; blocks <= 2; blocks++ {
		l, err := w.Begin(&tracefmt.Launch{
			Kernel: kernel, Grid: tracefmt.Dim{blocks, 1, 1}, Block: tracefmt.Dim{32, 2, 1}, Registers: 12,
		})
		must(t, err)
		for block := range blocks {
			b := l.Block(block)
			recordWarp(b.Warp(0))
			recordWarp(b.Warp(1))
			must(t, b.End())
		}
		n := uint64(blocks)
		must(t, l.End(tracefmt.Outcome{ResidentBlocks: blocks, WarpInstructions: 8 * n, ThreadInstructions: 30 * n}))
	}
	must(t, w.Close())
	return file.Bytes()
}

func recordWarp(w *tracefmt.WarpWriter) {
	w.Step(0, 0b1111)
	w.Guard(0b1110)
	w.Access(0b1111, 0x1000, &[32]int32{0, 4, 8, 12})
	w.Access(0b1110, 0x1100, &[32]int32{0, 0, -8, 40})
	w.Wait(tracefmt.Wait{Access: 1, Space: tracefmt.Global, Address: 0x1100, Writes: 2})
	w.Arrive(tracefmt.Arrival{Kind: tracefmt.ArriveAndWait, Barrier: 1, Warps: 2})
	w.Step(1, 0b1111)
	w.Transfer(tracefmt.Transfer{
		Instruction: 3, Blocks: 1, Barrier: 8, Bytes: 1024, TensorMap: 0x2000,
		Box: tracefmt.Box{Address: 0x1000, RowBytes: 64, Counts: [4]uint32{8, 1, 1, 1}, Strides: [4]uint64{256}},
	})
	w.Arrive(tracefmt.Arrival{Kind: tracefmt.WaitOnly, Barrier: tracefmt.ClusterBarrier})
}

func open(t *testing.T, file []byte) *tracefmt.Reader {
	r, err := tracefmt.NewReader(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	return r
}

const secondLaunch = `launch 1: demo
  code          demo.ptx, sm_80, 4 instructions in 2 basic blocks
  grid          2x1x1 blocks of 32x2x1 threads
  resident      2 blocks wait for each other
  shared        1,024 static and 0 dynamic bytes a block
  registers     12 a thread
  executed      16 warp instructions, 3.8 lanes each
  buffer        x, 4.0 KiB at 0x1000
`

func TestInfo(t *testing.T) {
	var out strings.Builder
	must(t, Info(&out, open(t, sample(t, "")), All))
	const first = "trace format 1: 2 launches of 1 kernel, 24 warp instructions\n"
	if got := out.String(); !strings.HasPrefix(got, first) || !strings.HasSuffix(got, secondLaunch) {
		t.Errorf("got\n%s", got)
	}
}

func TestDump(t *testing.T) {
	const want = `kernel demo
  B0 -> B1
      0  ld.global.u32 %r1, [%rd1];  // demo.ptx:10
      1  @%p1 ld.u32 %r2, [%rd2];  // demo.ptx:11
      2  bar.sync 1, 64;  // demo.ptx:12, demo.cu:7
  B1 in tail
      3  ret;  // demo.ptx:13
` + secondLaunch + `launch 1 block 1 warp 0
  B0  0000000f
      0  0000000f  ld.global.u32 %r1, [%rd1];  at 0x1000 stride 4
      1  0000000e  @%p1 ld.u32 %r2, [%rd2];  at 0x1100 offsets 0 -8 40  after write 2 to global 0x1100
      2  0000000f  bar.sync 1, 64;
  waits at barrier 1, which counts to 2
  B1  0000000f
      3  0000000f  ret;
                   loads 1024 bytes  at 0x1000 row 64 x 8 stride 256  map 0x2000  signals 0x8 in blocks 0001
  waits at the cluster's barrier
`
	var out strings.Builder
	must(t, Dump(&out, open(t, sample(t, "")), Selection{1, 1, 0}))
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func TestSelection(t *testing.T) {
	r := open(t, sample(t, ""))
	heading := regexp.MustCompile(`(?m)^launch (\d) block (\d) warp (\d)$`)
	for selection, want := range map[Selection]string{
		{All, All, All}: "000 001 100 101 110 111",
		{All, 1, All}:   "110 111",
		{0, All, 1}:     "001",
		{2, All, All}:   "no launch 2: the trace has 2, counted from 0",
		{0, 1, All}:     "no block 1: launch 0 has 1, counted from 0",
		{All, All, -2}:  "no warp -2: a block of launch 1 has 2, counted from 0",
	} {
		var out strings.Builder
		var got []string
		if err := Dump(&out, r, selection); err != nil {
			got = append(got, err.Error())
		} else if n := strings.Count(out.String(), "kernel demo"); n != 1 {
			t.Errorf("%v lists the code %d times", selection, n)
		}
		for _, match := range heading.FindAllStringSubmatch(out.String(), -1) {
			got = append(got, strings.Join(match[1:], ""))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v gives %q, want %q", selection, got, want)
		}
	}
}

func TestNamesCannotControlTheTerminal(t *testing.T) {
	r := open(t, sample(t, "\x1b[2J\r\nforged\u009b\x9b\u202e"))
	var out bytes.Buffer
	must(t, Info(&out, r, All))
	must(t, Dump(&out, r, Selection{All, All, All}))
	control := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	if text := out.String(); strings.ContainsFunc(text, control) || strings.Contains(text, "\nforged") ||
		slices.Contains(out.Bytes(), 0x9b) {
		t.Errorf("got %q", text)
	}
}

func TestErrorsAreReported(t *testing.T) {
	file := sample(t, "")
	reader, closed := io.Pipe()
	must(t, reader.Close())
	for _, err := range []error{
		Info(closed, open(t, file), All), Dump(closed, open(t, file), Selection{All, All, All}),
	} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("writing to a closed pipe gives %v", err)
		}
	}
	r := open(t, file)
	clear(file)
	if err := Dump(io.Discard, r, Selection{All, All, All}); !errors.Is(err, tracefmt.ErrDamaged) {
		t.Errorf("dumping a wiped trace gives %v", err)
	}
}
