package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
)

// sourceLine is a line of source or of PTX.
type sourceLine struct {
	path   string
	number int
}

// place is the line's file name and number, in at most room columns.
func (l sourceLine) place(room int) string {
	number := fmt.Sprintf(":%d", l.number)
	name := l.path[strings.LastIndexAny(l.path, `/\`)+1:]
	return strings.TrimRight(fit(name, max(room-len(number), 1)), " ") + number
}

type lineCost struct {
	sourceLine
	text string
	timing.Cost
}

// rankLines returns the lines that a launch spends warp cycles on, the costliest first.
func rankLines(launch *replay.Launch) []*lineCost {
	var ranked []*lineCost
	found := map[sourceLine]*lineCost{}
	for i := range launch.Instructions {
		if launch.Instructions[i].Cycles() == 0 {
			continue
		}
		path, number, text := launch.Traced.Kernel.Place(i)
		line := sourceLine{path, number}
		if found[line] == nil {
			found[line] = &lineCost{sourceLine: line, text: strings.Join(strings.Fields(text), " ")}
			ranked = append(ranked, found[line])
		}
		found[line].Add(&launch.Instructions[i])
	}
	slices.SortStableFunc(ranked, func(a, b *lineCost) int { return cmp.Compare(b.Cycles(), a.Cycles()) })
	return ranked
}

// Lines lists every line that each launch spends warp cycles on, in the order of their files.
func Lines(report *replay.Report) string {
	var tables []string
	for i := range report.Launches {
		tables = append(tables, lineTable(&report.Launches[i]))
	}
	return strings.Join(tables, "\n")
}

func lineTable(launch *replay.Launch) string {
	const layout, placeColumns = "%s  %6s  %13s  %-18s  %13s  %13s  %6s  %s\n", 24
	lines, total := rankLines(launch), TotalCost(launch)
	slices.SortFunc(lines, func(a, b *lineCost) int { return cmp.Or(cmp.Compare(a.path, b.path), a.number-b.number) })
	var text page
	text.line("launch %d: %s", launch.Index, nameOf(launch))
	_, _ = fmt.Fprintf(&text, layout, fit("line", placeColumns), "cycles", "issued", "main stall", "sectors", "conflicts", "tensor", "source")
	for _, line := range lines {
		busy := figures.Ratio(float64(line.TensorCycles), float64(total.TensorCycles)) * launch.Metrics[tensorMetric]
		_, _ = fmt.Fprintf(&text, layout, fit(line.place(placeColumns), placeColumns),
			fmt.Sprintf("%.1f%%", figures.Percent(line.Cycles(), total.Cycles())), figures.Count(line.Issued),
			rankStalls(&line.Cost)[0], figures.Count(line.Sectors), figures.Count(line.BankConflicts),
			fmt.Sprintf("%.1f%%", busy), strings.TrimRight(fit(line.text, sourceColumns), " "))
	}
	return text.String()
}

const sourceColumns = 100
