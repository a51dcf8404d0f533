package page

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/diff"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/tracetext"
)

// How many kernels are compared in full, and how many lines of each.
const mostCompared, mostComparedLines = 4, 12

type diffView struct {
	Title, Text string
	Notes       []string
	Tiles       []tile
	Kernels     []barRow
	// Findings are the main changes in the work of the kernel whose cycles change most.
	Findings []tile
	Roofline *plot.Chart
	Changes  []changeView
}

// changeView is one kernel in both traces.
type changeView struct {
	Name          string
	Stalls, Lines []barRow
	Launches      []*launchView
}

// WriteDiff draws a comparison of two traces that were replayed on a GPU.
func WriteDiff(out io.Writer, r *diff.Result, paths diff.Pair[string], replays diff.Pair[*replay.Report], gpu *timing.GPU) error {
	cycles := cmp.Or(r.Cycles, &diff.Pair[float64]{})
	v := diffView{
		Title: paths.A + " against " + paths.B + " on " + gpu.Name, Text: diff.Text(r, paths, mostKernels), Notes: replays.B.Notes,
		Tiles: []tile{
			{"A", figures.Count(cycles.A) + " cycles", paths.A}, {"B", figures.Count(cycles.B) + " cycles", paths.B},
			{"from A to B", change(cycles.A, cycles.B), "in cycles"},
			{"from A to B", change(float64(r.Instructions.A), float64(r.Instructions.B)), "in PTX instructions"},
		},
	}
	kernels, longest := slices.Clone(r.Kernels), 0.0
	slices.SortStableFunc(kernels, func(a, b *diff.Kernel) int {
		return cmp.Compare(math.Abs(b.Time.Cycles.B-b.Time.Cycles.A), math.Abs(a.Time.Cycles.B-a.Time.Cycles.A))
	})
	for _, k := range kernels {
		longest = max(longest, k.Time.Cycles.A, k.Time.Cycles.B)
	}
	groups, dots := [2][]launchGroup{byKernel(replays.A.Launches), byKernel(replays.B.Launches)}, []launchGroup{{name: "A"}, {name: "B"}}
	for _, k := range kernels[:min(len(kernels), mostLaunches)] {
		v.Kernels = append(v.Kernels, pairRow(kernelName(k), "", k.Time.Cycles.A, k.Time.Cycles.B, longest))
		compared := changeView{Name: kernelName(k)}
		inFull := len(v.Changes) < mostCompared && (!k.Same || k.Time.Cycles.A != k.Time.Cycles.B)
		for side, name := range []string{k.Name.A, k.Name.B} {
			at := slices.IndexFunc(groups[side], func(g launchGroup) bool { return tracetext.Printable(g.name) == name })
			if at < 0 {
				continue
			}
			launch := groups[side][at].launches[0]
			if dots[side].launches = append(dots[side].launches, launch); inFull {
				view := viewLaunch(launch, gpu)
				view.Side, compared.Launches = dots[side].name, append(compared.Launches, view)
			}
		}
		if inFull {
			compared.Stalls, compared.Lines = stallPairs(k.Time.Cost), linePairs(k.Lines)
			v.Changes = append(v.Changes, compared)
		}
	}
	if len(kernels) > 0 {
		v.Findings = findings(kernels[0])
	}
	v.Roofline = roofline(gpu, halfWidth, dots...)
	return write(out, "diff", v)
}

func findings(k *diff.Kernel) (tiles []tile) {
	for _, f := range k.Findings {
		place := cmp.Or(k.Lines[f.Line].Place.B, k.Lines[f.Line].Place.A)
		tiles = append(tiles, tile{
			fmt.Sprintf("in %s, most at %s", kernelName(k), place),
			fmt.Sprintf("%s %s → %s", f.Counter, figures.Short(float64(f.A)), figures.Short(float64(f.B))), place.Text,
		})
	}
	return tiles
}

func kernelName(k *diff.Kernel) string {
	if k.Name.A != k.Name.B && k.Name.A != "" && k.Name.B != "" {
		return k.Name.A + " → " + k.Name.B
	}
	return cmp.Or(k.Name.A, k.Name.B)
}

func change(a, b float64) string {
	switch a {
	case b:
		return "same"
	case 0:
		return "new"
	}
	return fmt.Sprintf("%+.1f%%", 100*(b/a-1))
}

func pairRow(label, note string, a, b, full float64) barRow {
	return barRow{label, note, []bar{
		plainBar(figures.Percent(a, full), plot.Color(0), figures.Short(a)), plainBar(figures.Percent(b, full), plot.Color(1), figures.Short(b)),
	}}
}

// pair is warp cycles in A and in B.
type pair struct {
	label, note string
	a, b        float64
}

// pairRows returns the pairs that change most, on one scale.
func pairRows(pairs []pair) (rows []barRow) {
	full := 0.0
	for _, p := range pairs {
		full = max(full, p.a, p.b)
	}
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(math.Abs(q.b-q.a), math.Abs(p.b-p.a)) })
	for _, p := range pairs {
		if figures.Percent(max(p.a, p.b), full) >= leastPercent && len(rows) < mostComparedLines {
			rows = append(rows, pairRow(p.label, p.note, p.a, p.b, full))
		}
	}
	return rows
}

func stallPairs(cost diff.Pair[diff.Cost]) []barRow {
	var pairs []pair
	for _, s := range states() {
		pairs = append(pairs, pair{s.name, s.meaning, float64(cost.A[s.name]), float64(cost.B[s.name])})
	}
	return pairRows(pairs)
}

func linePairs(lines []*diff.Line) []barRow {
	var pairs []pair
	for _, line := range lines {
		place := cmp.Or(line.Place.B, line.Place.A)
		label := place.String()
		if a, b := line.Counts.A.BankConflicts, line.Counts.B.BankConflicts; a != b {
			label += fmt.Sprintf(", bank conflicts %s → %s", figures.Short(float64(a)), figures.Short(float64(b)))
		}
		pairs = append(pairs, pair{label, place.Text, float64(line.Cost.A.Total()), float64(line.Cost.B.Total())})
	}
	return pairRows(pairs)
}
