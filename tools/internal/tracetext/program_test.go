package tracetext

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

// program copies, skips a launch, and then records so many launches with values.
func program(t *testing.T, launches int) []byte {
	kernel := &tracefmt.Kernel{
		Name: "_Z1kv", Demangled: "k()", Short: "k", Blocks: []tracefmt.BasicBlock{{End: 1}},
		Instructions: []tracefmt.Instruction{
			{Text: "ld.s16", Types: []string{"s16"}, Memory: []tracefmt.MemoryUse{{Bytes: 2}}},
		},
	}
	var file bytes.Buffer
	w := tracefmt.NewWriter(&file)
	w.SetGPU("h100")
	w.Answer(tracefmt.Answer{Query: "MultiProcessorCount", Value: 132})
	_, copyErr := w.Add(tracefmt.Operation{Kind: tracefmt.Copy, To: 0x100, Bytes: 2048})
	_, skipErr := w.Add(tracefmt.Operation{Kind: tracefmt.SkippedLaunch, Order: tracefmt.Order{Stream: 1}})
	must(t, errors.Join(copyErr, skipErr))
	for range launches {
		l, err := w.Begin(&tracefmt.Launch{
			Kernel: kernel, Grid: tracefmt.Dim{1, 1, 1}, Block: tracefmt.Dim{2, 1, 1}, Values: true,
		})
		must(t, err)
		b := l.Block(0)
		b.Warp(0).Step(0, 3)
		b.Warp(0).Access(3, 0x100, &[32]int32{0, 2})
		b.Warp(0).Values([]byte{7, 0, 0xfe, 0xff})
		must(t, errors.Join(b.End(), l.End(tracefmt.Outcome{WarpInstructions: 1})))
	}
	must(t, w.Close())
	return file.Bytes()
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(text, line+"\n") {
			t.Errorf("%q is missing from\n%s", line, text)
		}
	}
}

func TestProgramsAreDescribed(t *testing.T) {
	var out strings.Builder
	must(t, Dump(&out, open(t, program(t, 1)), Selection{All, All, All}))
	wantLines(t, out.String(), "answer MultiProcessorCount: 132",
		"operation 0: copy of 2,048 bytes to the device  to 0x100  stream 0", "operation 1: skipped launch  stream 1",
		"operation 2: launch 0 of k  stream 0  after 0", "declaration   k()", "1 among the program's launches",
		"ld.s16  at 0x100 stride 2  values 7 -2")
	out.Reset()
	must(t, Info(&out, open(t, program(t, 30)), All))
	wantLines(t, out.String(), "2 streams: 30 launches, 1 skipped launch, 1 copy of 2.0 KiB",
		"       30          0                 30  k")
}

func TestInfoNamesTheWholeLaunches(t *testing.T) {
	file := program(t, 3)
	cut := file[:len(file)-100] // within the last launch's record
	r, err := tracefmt.NewPartialReader(bytes.NewReader(cut), int64(len(cut)))
	must(t, err)
	var out strings.Builder
	must(t, Info(&out, r, All))
	wantLines(t, out.String(), "launches 0 to 1 are whole, and warpsim replay --partial times them", "launch 1: k")
}

func TestValue(t *testing.T) {
	for want, c := range map[string][2]string{
		"1.5":                 {"f32", "\x00\x00\xc0\x3f"},
		"{0,NaN(0x7fffffff)}": {"f32", "\x00\x00\x00\x00\xff\xff\xff\x7f"},
		"-2":                  {"f64", "\x00\x00\x00\x00\x00\x00\x00\xc0"},
		"255":                 {"u8", "\xff"},
		"-1":                  {"s8", "\xff"},
		"0x3c00":              {"f16", "\x00\x3c"},
		"0x00003c00":          {"bf16x2", "\x00\x3c\x00\x00"},
		"{0x01,0x02}":         {"u64", "\x01\x02"},
	} {
		if got := Value(&tracefmt.Instruction{Types: c[:1]}, c[1]); got != want {
			t.Errorf("%s gives %s, want %s", c[0], got, want)
		}
	}
}
