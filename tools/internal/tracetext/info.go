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

	"github.com/warpsim/warpsim/tracefmt"
)

// printer buffers output. The first error is kept for Flush.
type printer struct{ *bufio.Writer }

func (p printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

// printable makes text from a trace safe for one line of a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.Join(strings.Fields(text), " "))
}

func dimensions(d tracefmt.Dim) string { return fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2]) }

func count[T int | uint64](n T) string { return humanize.Comma(int64(n)) }

// Info writes a summary of a trace and each of its launches. It reads no warps.
func Info(w io.Writer, r *tracefmt.Reader) error {
	p := printer{bufio.NewWriter(w)}
	kernels, instructions := map[*tracefmt.Kernel]bool{}, uint64(0)
	for _, launch := range r.Launches() {
		kernels[launch.Kernel] = true
		instructions += launch.WarpInstructions
	}
	p.printf("trace format %d: %s of %s, %s warp instructions\n", tracefmt.Version,
		english.Plural(len(r.Launches()), "launch", "launches"), english.Plural(len(kernels), "kernel", ""),
		count(instructions))
	p.printf("size %s", humanize.IBytes(uint64(r.Size())))
	if instructions > 0 {
		p.printf(", %.3g bytes a warp instruction", float64(r.Size())/float64(instructions))
	}
	p.printf("\n")
	for i, launch := range r.Launches() {
		p.printf("\nlaunch %d: %s\n", i, printable(launch.Kernel.Name))
		p.summary(launch, r.Buffers(i))
	}
	return p.Flush()
}

func (p printer) row(label, format string, args ...any) {
	p.printf("  %-14s%s\n", label, fmt.Sprintf(format, args...))
}

func (p printer) summary(launch *tracefmt.Launch, buffers []tracefmt.Buffer) {
	kernel := launch.Kernel
	p.row("code", "%s, %s, %s in %s", printable(kernel.File), printable(kernel.Target),
		english.Plural(len(kernel.Instructions), "instruction", ""),
		english.Plural(len(kernel.Blocks), "basic block", ""))
	p.row("grid", "%s blocks of %s threads", dimensions(launch.Grid), dimensions(launch.Block))
	if launch.Cluster.Count() > 1 {
		p.row("cluster", "%s blocks", dimensions(launch.Cluster))
	}
	if launch.ResidentBlocks > 1 {
		p.row("resident", "%s blocks wait for each other", count(launch.ResidentBlocks))
	}
	if kernel.SharedBytes+launch.SharedBytes > 0 {
		p.row("shared", "%s static and %s dynamic bytes a block", count(kernel.SharedBytes), count(launch.SharedBytes))
	}
	if kernel.LocalBytes > 0 {
		p.row("local", "%s bytes a thread", count(kernel.LocalBytes))
	}
	if launch.Registers > 0 {
		p.row("registers", "%d a thread", launch.Registers)
	}
	if launch.WarpInstructions > 0 {
		p.row("executed", "%s warp instructions, %.1f lanes each", count(launch.WarpInstructions),
			float64(launch.ThreadInstructions)/float64(launch.WarpInstructions))
	}
	for _, buffer := range buffers {
		p.row("buffer", "%s, %s at %#x", printable(buffer.Name), humanize.IBytes(buffer.Bytes), buffer.Address)
	}
}
