package tracetext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tracefmt"
)

var directionNames = [...]string{
	tracefmt.HostToDevice: "to the device", tracefmt.DeviceToHost: "to the host",
	tracefmt.DeviceToDevice: "within the device", tracefmt.HostToHost: "within the host",
}

// kindNames holds the singular and the plural.
var kindNames = [...][2]string{
	tracefmt.KernelLaunch: {"launch", "launches"}, tracefmt.SkippedLaunch: {"skipped launch", "skipped launches"},
	tracefmt.Copy: {"copy", "copies"}, tracefmt.Memset: {"memset", "memsets"}, tracefmt.EventRecord: {"event", "events"},
	tracefmt.HostWait: {"host wait", "host waits"}, tracefmt.Marker: {"marker", "markers"},
}

// Operation says what an operation of r does, without its addresses or its place in the order.
func Operation(r *tracefmt.Reader, o *tracefmt.Operation) string {
	size := figures.Count(o.Bytes) + " bytes"
	if o.Rows > 1 {
		size = figures.Count(o.Rows) + " rows of " + size
	}
	switch o.Kind {
	case tracefmt.KernelLaunch:
		return fmt.Sprintf("launch %d of %s", o.Launch, Printable(r.Launches()[o.Launch].Kernel.DisplayName()))
	case tracefmt.Copy:
		return fmt.Sprintf("copy of %s %s", size, directionNames[o.Direction])
	case tracefmt.Memset:
		return "memset of " + size
	}
	return kindNames[o.Kind][0]
}

// onlyLaunches reports whether the operations say no more than the launches do.
func onlyLaunches(r *tracefmt.Reader) bool {
	return !slices.ContainsFunc(r.Operations(), func(o tracefmt.Operation) bool {
		return o.Kind != tracefmt.KernelLaunch || o.Stream != 0
	})
}

// program sums up what happened around the launches.
func (p printer) program(r *tracefmt.Reader) {
	if r.GPU() != "" {
		p.printf("the program ran on %s, and was given %s about it\n",
			Printable(r.GPU()), english.Plural(len(r.Answers()), "answer", ""))
	}
	if onlyLaunches(r) {
		return
	}
	var counts [len(kindNames)]int
	var bytes [len(kindNames)]uint64
	streams := map[int]bool{}
	for _, o := range r.Operations() {
		counts[o.Kind]++
		bytes[o.Kind] += o.TotalBytes()
		streams[o.Stream] = true
	}
	delete(streams, tracefmt.NoStream)
	var parts []string
	for kind, name := range kindNames {
		if part := english.Plural(counts[kind], name[0], name[1]); bytes[kind] > 0 {
			parts = append(parts, part+" of "+humanize.IBytes(bytes[kind]))
		} else if counts[kind] > 0 {
			parts = append(parts, part)
		}
	}
	p.printf("%s: %s\n", english.Plural(len(streams), "stream", ""), strings.Join(parts, ", "))
}

// operations lists the answers that the program was given, and all that it did.
func (p printer) operations(r *tracefmt.Reader) {
	for _, a := range r.Answers() {
		p.printf("answer %s", Printable(a.Query))
		if a.Kernel != "" {
			p.printf(" of %s with %d threads, %d shared bytes, %d registers and clusters of %d",
				Printable(a.Kernel), a.Threads, a.SharedBytes, a.Registers, max(a.ClusterBlocks, 1))
		}
		p.printf(": %d\n", a.Value)
	}
	if onlyLaunches(r) {
		return
	}
	for i, o := range r.Operations() {
		p.printf("operation %d: %s", i, Operation(r, &o))
		p.end("from", o.From, o.FromPitch)
		p.end("to", o.To, o.ToPitch)
		if o.Stream != tracefmt.NoStream {
			p.printf("  stream %d", o.Stream)
		}
		if len(o.After) > 0 {
			p.printf("  after %s", strings.Trim(fmt.Sprint(o.After), "[]"))
		}
		p.printf("\n")
	}
}

func (p printer) end(label string, address, pitch uint64) {
	if address != 0 {
		p.printf("  %s %#x", label, address)
	}
	if address != 0 && pitch != 0 {
		p.printf(" pitch %d", pitch)
	}
}
