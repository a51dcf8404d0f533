// Package tracetext writes traces as text.
package tracetext

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tracefmt"
)

// printer buffers output. The first error is kept for Flush.
type printer struct{ *bufio.Writer }

func (p printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// Printable makes text from a trace safe for one line of a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(text), " "))
}

func dimensions(d tracefmt.Dim) string { return fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2]) }

// Beyond so many launches, Info sums them up by kernel, and it names so many buffers of a launch.
const (
	maxLaunchesShown = 20
	maxBuffersShown  = 20
)

// Info writes a summary of a trace, and of one of its launches or All. It reads no warps.
func Info(w io.Writer, r *tracefmt.Reader, launch int) error {
	numbers, err := Selection{launch, All, All}.launches(r.Launches())
	if err != nil {
		return err
	}
	p := printer{bufio.NewWriter(w)}
	kernels, instructions := map[*tracefmt.Kernel]bool{}, uint64(0)
	for _, launch := range r.Launches() {
		kernels[launch.Kernel] = true
		instructions += launch.WarpInstructions
	}
	p.printf("trace format %d: %s of %s, %s warp instructions\n", tracefmt.Version,
		english.Plural(len(r.Launches()), "launch", "launches"), english.Plural(len(kernels), "kernel", ""),
		figures.Count(instructions))
	p.printf("size %s", humanize.IBytes(uint64(r.Size())))
	if instructions > 0 {
		p.printf(", %.3g bytes a warp instruction", float64(r.Size())/float64(instructions))
	}
	p.printf("\n")
	p.program(r)
	if r.Damage() != nil {
		p.printf("%s\n", wholeLaunches(len(r.Launches())))
	}
	if len(numbers) > maxLaunchesShown {
		p.kernels(r.Launches())
		return p.Flush()
	}
	for _, i := range numbers {
		p.printf("\n")
		buffers := r.Buffers(i)
		p.summary(i, r.Launches()[i], buffers[:min(len(buffers), maxBuffersShown)])
		if len(buffers) > maxBuffersShown {
			p.row("buffer", "and %s more", figures.Count(len(buffers)-maxBuffersShown))
		}
	}
	return p.Flush()
}

func wholeLaunches(n int) string {
	switch n {
	case 0:
		return "the trace is damaged, and no launch is whole"
	case 1:
		return "the trace is damaged: launch 0 is whole, and warpsim replay --partial times it"
	}
	return fmt.Sprintf("the trace is damaged: launches 0 to %d are whole, and warpsim replay --partial times them", n-1)
}

// kernels writes a line for each kernel, in order of first launch.
func (p printer) kernels(launches []*tracefmt.Launch) {
	type total struct {
		first, launches int
		instructions    uint64
	}
	var order []*total
	totals := map[*tracefmt.Kernel]*total{}
	for i, launch := range launches {
		if totals[launch.Kernel] == nil {
			totals[launch.Kernel] = &total{first: i}
			order = append(order, totals[launch.Kernel])
		}
		totals[launch.Kernel].launches++
		totals[launch.Kernel].instructions += launch.WarpInstructions
	}
	const columns = "%9s  %9s  %17s  %s\n"
	p.printf("\n"+columns, "launches", "first", "warp instructions", "kernel")
	for _, t := range order {
		p.printf(columns, figures.Count(t.launches), fmt.Sprint(t.first), figures.Count(t.instructions),
			Printable(launches[t.first].Kernel.DisplayName()))
	}
	p.printf("\n--launch N describes one launch.\n")
}

func (p printer) row(label, format string, args ...any) {
	p.printf("  %-14s%s\n", label, fmt.Sprintf(format, args...))
}

func (p printer) summary(index int, launch *tracefmt.Launch, buffers []tracefmt.Buffer) {
	kernel := launch.Kernel
	p.printf("launch %d: %s\n", index, Printable(kernel.DisplayName()))
	if kernel.Demangled != "" {
		p.row("declaration", "%s", Printable(kernel.Demangled))
		p.row("entry", "%s", Printable(kernel.Name))
	}
	p.row("code", "%s, %s, %s in %s", Printable(kernel.File), Printable(kernel.Target),
		english.Plural(len(kernel.Instructions), "instruction", ""),
		english.Plural(len(kernel.Blocks), "basic block", ""))
	p.row("grid", "%s blocks of %s threads", dimensions(launch.Grid), dimensions(launch.Block))
	if launch.Number != index {
		p.row("number", "%s among the program's launches", figures.Count(launch.Number))
	}
	if launch.Values {
		p.row("values", "loaded and stored data is recorded")
	}
	if launch.Cluster.Count() > 1 {
		p.row("cluster", "%s blocks", dimensions(launch.Cluster))
	}
	if launch.ResidentBlocks > 1 {
		p.row("resident", "%s blocks wait for each other", figures.Count(launch.ResidentBlocks))
	}
	if kernel.SharedBytes+launch.SharedBytes > 0 {
		p.row("shared", "%s static and %s dynamic bytes a block", figures.Count(kernel.SharedBytes), figures.Count(launch.SharedBytes))
	}
	if kernel.LocalBytes > 0 {
		p.row("local", "%s bytes a thread", figures.Count(kernel.LocalBytes))
	}
	if launch.Registers > 0 {
		p.row("registers", "%d a thread", launch.Registers)
	}
	if launch.WarpInstructions > 0 {
		p.row("executed", "%s warp instructions, %.1f lanes each", figures.Count(launch.WarpInstructions),
			float64(launch.ThreadInstructions)/float64(launch.WarpInstructions))
	}
	for _, buffer := range buffers {
		p.row("buffer", "%s, %s at %#x", Printable(buffer.Name), humanize.IBytes(buffer.Bytes), buffer.Address)
	}
}
