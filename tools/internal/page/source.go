package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/report"
)

const (
	// mostInstructions bounds a listing, which keeps the costliest.
	mostInstructions = 3000
	// previewed is how many instructions stand beside a line that is folded, and mostPreviewedPTX beside a
	// listing's only line.
	previewed, mostPreviewedPTX = 3, 12
	// hotPercent is the share from which a line is marked.
	hotPercent = 10
)

// listing is a launch's lines of source, each beside its PTX. Without line information it has one nameless line.
type listing struct {
	Lines []*sourceLine
	// Omitted counts the instructions that cost something, and are not listed.
	Omitted int
}

type sourceLine struct {
	Path, Place, Text string
	Hot               bool
	Cost              bar
	// Notes give the line's sectors and bank conflicts.
	Notes string
	// All are in the code's order. Costliest is nil if they are few.
	All, Costliest []instruction

	number int
	cost   timing.Cost
}

type instruction struct {
	Line int
	Text string
	Cost bar

	cycles uint64
}

// costBar has a part for each state. It is full at so many cycles, and its figure is the share of all.
func costBar(kinds []state, cost *timing.Cost, full, all uint64) (b bar) {
	for _, s := range kinds {
		if length := round(figures.Percent(s.cycles(cost), full)); length > 0 {
			b.Parts = append(b.Parts, part{length, s.color, s.name + " " + percentText(figures.Percent(s.cycles(cost), all))})
		}
	}
	if share := figures.Percent(cost.Cycles(), all); share >= 0.05 {
		b.Figure = percentText(share)
	}
	return b
}

func listSource(launch *replay.Launch) (l listing) {
	kernel, total, kinds := launch.Traced.Kernel, report.TotalCost(launch), states()
	type place struct {
		path   string
		number int
	}
	lines, lineOf := map[place]*sourceLine{}, make([]*sourceLine, len(launch.Instructions))
	var costliestLine, costliestInstruction uint64
	for i := range launch.Instructions {
		path, number, text := kernel.Place(i)
		if path == kernel.File && number == kernel.Instructions[i].Line {
			path, number, text = "", 0, ""
		}
		line := lines[place{path, number}]
		if line == nil {
			line = &sourceLine{Path: path, Text: strings.TrimSpace(text), number: number}
			lines[place{path, number}], l.Lines = line, append(l.Lines, line)
		}
		line.cost.Add(&launch.Instructions[i])
		lineOf[i], costliestLine = line, max(costliestLine, line.cost.Cycles())
		costliestInstruction = max(costliestInstruction, launch.Instructions[i].Cycles())
	}
	var listed []int
	listed, l.Omitted = listedInstructions(launch.Instructions)
	for _, i := range listed {
		in, cost := &kernel.Instructions[i], &launch.Instructions[i]
		lineOf[i].All = append(lineOf[i].All, instruction{
			in.Line, strings.Join(strings.Fields(in.Text), " "),
			costBar(kinds, cost, costliestInstruction, total.Cycles()), cost.Cycles(),
		})
	}
	l.Lines = slices.DeleteFunc(l.Lines, func(line *sourceLine) bool { return line.cost.Cycles() == 0 || line.All == nil })
	slices.SortFunc(l.Lines, func(a, b *sourceLine) int { // with the nameless line last
		return cmp.Or(min(b.number, 1)-min(a.number, 1), cmp.Compare(a.Path, b.Path), a.number-b.number)
	})
	for _, line := range l.Lines {
		line.Cost = costBar(kinds, &line.cost, costliestLine, total.Cycles())
		line.finish(total.Cycles(), len(l.Lines) == 1)
	}
	return l
}

// listedInstructions returns the indexes of all of a short kernel's, and of the costliest of a long one's.
func listedInstructions(costs []timing.Cost) (indexes []int, omitted int) {
	for i := range costs {
		if len(costs) <= mostInstructions || costs[i].Cycles() > 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(costs[b].Cycles(), costs[a].Cycles()) })
	omitted = max(len(indexes)-mostInstructions, 0)
	return slices.Sorted(slices.Values(indexes[:len(indexes)-omitted])), omitted
}

func (line *sourceLine) finish(allCycles uint64, alone bool) {
	shown := previewed
	if alone {
		shown = mostPreviewedPTX
	}
	if line.number > 0 {
		line.Place = fmt.Sprintf("%s:%d", line.Path[strings.LastIndexAny(line.Path, `/\`)+1:], line.number)
		line.Hot = figures.Percent(line.cost.Cycles(), allCycles) >= hotPercent
	}
	var notes []string
	if line.cost.Sectors > 0 {
		notes = append(notes, figures.Short(float64(line.cost.Sectors))+" sectors")
	}
	if line.cost.BankConflicts > 0 {
		notes = append(notes, figures.Short(float64(line.cost.BankConflicts))+" bank conflicts")
	}
	line.Notes = strings.Join(notes, ", ")
	if len(line.All) > shown+1 {
		line.Costliest = slices.SortedStableFunc(slices.Values(line.All), func(a, b instruction) int {
			return cmp.Compare(b.cycles, a.cycles)
		})[:shown]
	}
}
