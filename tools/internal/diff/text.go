package diff

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/tracetext"
)

// page lines up cells that are separated by tabs.
type page struct {
	*tabwriter.Writer
	// rows bounds each list of lines or kernels.
	rows int
}

func (p page) line(format string, args ...any) { _, _ = fmt.Fprintf(p, format+"\n", args...) }

// String gives the file's base name and the line's number.
func (p Place) String() string {
	return fmt.Sprintf("%s:%d", p.File[strings.LastIndexAny(p.File, `/\`)+1:], p.Line)
}

// percent writes the change from a to b.
func percent[T uint64 | float64](p Pair[T]) string {
	switch ratio := float64(p.B) / float64(p.A); {
	case p.A == p.B:
		return "same"
	case p.A == 0:
		return "new"
	case ratio >= 10:
		return fmt.Sprintf("x%.0f", ratio)
	case math.Abs(ratio-1) < 0.0005:
		return fmt.Sprintf("%+.1g%%", 100*(ratio-1))
	default:
		return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
	}
}

func arrow[T uint64 | float64](p Pair[T]) string {
	return fmt.Sprintf("%s -> %s (%s)", figures.Count(p.A), figures.Count(p.B), percent(p))
}

// Text writes a result for a terminal. It names the traces by paths, and lists at most rows lines or kernels.
func Text(r *Result, paths Pair[string], rows int) string {
	var out strings.Builder
	p := page{tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0), rows}
	for side, label := range "AB" {
		p.line("%c\t%s\t%s, %s warp instructions", label, tracetext.Printable(*paths.at(side)),
			english.Plural(*r.Launches.at(side), "launch", "launches"), figures.Count(*r.Instructions.at(side)))
	}
	p.line("\n%s", verdict(r))
	if r.Cycles != nil {
		p.line("Cycles on %s: %s", tracetext.Printable(r.GPU), arrow(*r.Cycles))
	}
	for _, note := range r.Notes {
		p.line("Note: %s.", note)
	}
	if o := r.Operation; o != nil {
		p.line("\nThe work differs from operation %d on:\n  A  %s\n  B  %s", o.Index, o.Does.A, o.Does.B)
	}
	// A kernel that is the same can still take longer, after what the ones before it leave in the caches.
	shown := slices.DeleteFunc(slices.Clone(r.Kernels), func(k *Kernel) bool {
		return k.Same && (k.Time == nil || k.Time.Cycles.A == k.Time.Cycles.B)
	})
	if r.Cycles != nil {
		rank(shown, func(k *Kernel) float64 { return math.Abs(k.Time.Cycles.B - k.Time.Cycles.A) })
	}
	for _, kernel := range shown[:min(len(shown), rows)] {
		p.kernel(kernel)
	}
	if len(shown) > rows {
		p.line("\nAnd %s; --all lists them.", english.Plural(len(shown)-rows, "more kernel", ""))
	}
	_ = p.Flush() // a builder takes everything
	return out.String()
}

func verdict(r *Result) string {
	differing := 0
	for _, kernel := range r.Kernels {
		if !kernel.Same {
			differing++
		}
	}
	switch {
	case r.Same && r.Values:
		return "The traces are the same in code, paths, masks, addresses and values."
	case r.Same:
		return "The traces are the same in code, paths, masks and addresses."
	case differing == len(r.Kernels):
		return "The traces differ."
	case differing == 0:
		return "The traces differ, though each kernel is the same."
	}
	return fmt.Sprintf("The traces differ in %d of %d kernels.", differing, len(r.Kernels))
}

func (p page) kernel(k *Kernel) {
	p.line("\n== %s", heading(k))
	for _, setting := range k.Settings {
		p.line("%s: %s -> %s", setting.Name, setting.A, setting.B)
	}
	if k.Time != nil {
		p.line("cycles: %s", arrow(k.Time.Cycles))
		if limiter := k.Time.Limiter; limiter.A != limiter.B && limiter.A != "" && limiter.B != "" {
			p.line("occupancy is limited by: %s -> %s", limiter.A, limiter.B)
		}
	}
	if k.Same || k.Launches.A == 0 || k.Launches.B == 0 {
		return
	}
	p.findings(k)
	p.stalls(k)
	p.divergence("First difference", k.First)
	p.divergence("First different value", k.FirstValue)
	p.output(k)
	p.totals(k)
	p.lines(k)
}

func heading(k *Kernel) string {
	launches := func(n int) string { return english.Plural(n, "launch", "launches") }
	switch {
	case k.Launches.B == 0:
		return fmt.Sprintf("%s: only in A, with %s", k.Name.A, launches(k.Launches.A))
	case k.Launches.A == 0:
		return fmt.Sprintf("%s: only in B, with %s", k.Name.B, launches(k.Launches.B))
	case k.Same:
		return k.Name.A + ": the same work"
	}
	name, parts := k.Name.A, []string{"the same code"}
	if k.Name.A != k.Name.B {
		name += " -> " + k.Name.B
	}
	if k.CodeChanged {
		parts[0] = "the code changed"
	}
	if k.Launches.A != k.Launches.B {
		parts = append(parts, fmt.Sprintf("%d -> %s", k.Launches.A, launches(k.Launches.B)))
	}
	if paired := min(k.Launches.A, k.Launches.B); paired > 1 {
		parts = append(parts, fmt.Sprintf("differences in %d of %d pairs of launches", k.Differing, paired))
	}
	return name + ": " + strings.Join(parts, "; ")
}

func launchName(launch Pair[int]) string {
	if launch.A == launch.B {
		return fmt.Sprint("launch ", launch.A)
	}
	return fmt.Sprintf("launch %d of A and %d of B", launch.A, launch.B)
}

func (p page) divergence(title string, d *Divergence) {
	if d == nil {
		return
	}
	if d.Kind != Value {
		title += fmt.Sprintf(" (%s)", d.Kind)
	}
	lane := ""
	if d.Lane >= 0 {
		lane = fmt.Sprint(", lane ", d.Lane)
	}
	p.line("\n%s: %s, block %d, warp %d%s", title, launchName(d.Launch), d.Block, d.Warp, lane)
	if a, b := d.Actions.A.Place, d.Actions.B.Place; a.Text == b.Text && a.Text != d.Actions.A.Instruction && a.Text != "" {
		p.line("  %s", a.Text)
	}
	for side, label := range "AB" {
		action := d.Actions.at(side)
		p.line("  %c\t%s\t%s\t%s", label, action.Place, action.Instruction, action.Does)
	}
}

func (p page) output(k *Kernel) {
	o := k.Output
	if o == nil {
		if k.OutputCompared {
			p.line("\nOutput: no difference in what the launches store in global memory.")
		}
		return
	}
	var parts []string
	if o.Bytes > 0 {
		parts = append(parts, figures.Count(o.Bytes)+" stored bytes differ")
	}
	for side, label := range "AB" {
		if only := *o.Only.at(side); only > 0 {
			parts = append(parts, fmt.Sprintf("%s bytes are stored only by %c", figures.Count(only), label))
		}
	}
	p.line("\nOutput of %s: %s, the first at %s", launchName(o.Launch), english.WordSeries(parts, "and"), o.At)
	for side, label := range "AB" {
		if s := *o.Stores.at(side); s != nil {
			p.line("  %c\t%s\tblock %d, warp %d, lane %d\t%s", label, s.Place, s.Block, s.Warp, s.Lane, s.Does)
		} else {
			p.line("  %c\tstores nothing there", label)
		}
	}
}
