package diff

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/warpsim/warpsim/tracefmt"
)

// program records a launch for each word, such as "gemm:1", which reads the buffer with that number, or a copy for
// the word "copy". The buffers start at base, and are named by their addresses.
func program(t *testing.T, base uint64, words string) *tracefmt.Reader {
	var file bytes.Buffer
	w, kernels := tracefmt.NewWriter(&file), map[string]*tracefmt.Kernel{}
	w.SetGPU("h100")
	w.SetBuffers([]tracefmt.Buffer{
		{Name: fmt.Sprint(base), Address: base, Bytes: 64}, {Name: fmt.Sprint(base + 512), Address: base + 512, Bytes: 64},
	})
	for word := range strings.SplitSeq(words, " ") {
		name, buffer, _ := strings.Cut(word, ":")
		address := base + 512*uint64(strings.Count(buffer, "1"))
		if name == "copy" {
			_, err := w.Add(tracefmt.Operation{Kind: tracefmt.Copy, To: address, Bytes: 64})
			must(t, err)
			continue
		}
		if kernels[name] == nil {
			load := []tracefmt.MemoryUse{{Space: tracefmt.Global, Bytes: 4}}
			kernels[name] = &tracefmt.Kernel{
				Name: name, File: name, Blocks: []tracefmt.BasicBlock{{End: 1}},
				Instructions: []tracefmt.Instruction{{Op: "ld", Text: name, Memory: load}},
			}
		}
		one := tracefmt.Dim{1, 1, 1}
		l, err := w.Begin(&tracefmt.Launch{Kernel: kernels[name], Grid: one, Block: one})
		must(t, err)
		b := l.Block(0)
		b.Warp(0).Step(0, 1)
		b.Warp(0).Access(1, address, &[32]int32{})
		must(t, errors.Join(b.End(), l.End(tracefmt.Outcome{})))
	}
	must(t, w.Close())
	return open(t, file.Bytes())
}

func TestLaunchesArePairedByKernelAndOccurrence(t *testing.T) {
	for _, c := range [][3]string{
		{"copy a b a", "copy a b a", "are the same"},
		{"a b a", "a a b", "each kernel is the same"},
		{"a b a", "b a a:1", "== a: the same code; differences in 1 of 2 pairs of launches"},
		{"a b a", "a a:1 b", "First difference (address): launch 2 of A and 1 of B"},
		{"a a", "a a a", "from operation 2 on:\n  A  nothing more\n  B  launch 2 of a, after operation 1"},
		{"a b", "a", "== b: only in A, with 1 launch"},
		{"a", "b a", "== b: only in B"},
		{"a b<1> c", "a d b<2>", "== b<1> -> b<2>: the same code\n\n== c -> d: the same code"},
		{"copy a", "a", "A  copy of 64 bytes to the device, to offset 0x0\n  B  launch 0 of a"},
	} {
		result := compare(t, program(t, 0x1000, c[0]), program(t, 0x1000, c[1]), c[2])
		expect(t, c[1]+" being the same", result.Same, c[0] == c[1])
	}
}

func TestBuffersOfProgramsCorrespondByUse(t *testing.T) {
	base := program(t, 0x1000, "copy a a:1 a")
	expect(t, "moved", compare(t, base, program(t, 0x9000, "copy:1 a:1 a a:1")).Same, true)
	expect(t, "moved and mixed up", compare(t, base, program(t, 0x9000, "copy a a:1 a:1")).Same, false)
}

func TestNamesCannotControlTheTerminal(t *testing.T) {
	const name = "\x1b[2J\r\t\u202e%s"
	result := compare(t, program(t, 0x1000, name), program(t, 0x1000, name+":1 "+name+"x"))
	control := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	if text := Text(result, Pair[string]{name, name}, 8); strings.ContainsFunc(text, control) || strings.Contains(text, "%!") {
		t.Errorf("got %q", text)
	}
}

func TestLinesAreAlignedByText(t *testing.T) {
	code := func(lines ...string) []*tracefmt.Kernel {
		kernel := &tracefmt.Kernel{SourceFiles: []tracefmt.SourceFile{{Path: "k.cu", Lines: map[int]string{}}}}
		for i, text := range lines {
			kernel.SourceFiles[0].Lines[i+1] = text
			kernel.Instructions = append(kernel.Instructions, tracefmt.Instruction{Source: []tracefmt.SourceLine{{Line: i + 1}}})
		}
		return []*tracefmt.Kernel{kernel}
	}
	var got []string
	for _, line := range alignLines([...][]*tracefmt.Kernel{
		code("int i = id();", "y[i] = a * x[i];", "sync();", "return;"),
		code("check();", "int i = id();", "prefetch();", "y[i] = b * x[i];", "wait();", "return;"),
	}).lines {
		got = append(got, fmt.Sprint(line.Place.A, line.Place.B, line.Edited))
	}
	expect(t, "the lines", got, []string{
		"<nil> k.cu:1 true", "k.cu:1 k.cu:2 false", "<nil> k.cu:3 true", "k.cu:2 k.cu:4 true", "k.cu:3 k.cu:5 true",
		"k.cu:4 k.cu:6 false",
	})
}
