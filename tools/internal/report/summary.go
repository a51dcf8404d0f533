package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
)

const shownRows = 16

// group is a row of the summary: one launch, or all those of a kernel.
type group struct {
	longest, launches int
	nanoseconds       float64
}

// Summary describes a replay: a single launch in full, and several in a table.
func Summary(report *replay.Report) string {
	if len(report.Launches) == 1 {
		return Launch(report.GPU, &report.Launches[0])
	}
	var p page
	var nanoseconds, cycles float64
	for _, launch := range report.Launches {
		nanoseconds += launch.Metrics[metricname.Time]
		cycles += launch.Metrics[metricname.Cycles]
	}
	p.line("%d launches on %s: %s, %s cycles", len(report.Launches), report.GPU, figures.Duration(nanoseconds), figures.Count(cycles))
	if e := report.Estimate; e != nil {
		p.line("an estimate: %s", spread(e))
	}
	if slices.ContainsFunc(report.Operations, isOtherWork) {
		p.line("%s from first to last, with copies and the overlap of streams", figures.Duration(report.Nanoseconds))
	}
	if len(report.Launches) > 0 {
		p.table(report.Launches, nanoseconds)
	}
	return p.String()
}

// isOtherWork reports whether an operation makes the launches' sum differ from the whole: a copy, or another stream's.
func isOtherWork(o replay.Operation) bool {
	return o.Kind == "copy" || o.Kind == "memset" || o.Kind == "launch" && o.Stream > 0
}

func (p *page) table(launches []replay.Launch, nanoseconds float64) {
	const layout, kernelColumns = "%6s  %s  %5s  %9s  %5s  %s", 26
	groups := groupLaunches(launches)
	p.line("")
	p.line(layout, "launch", fit("kernel", kernelColumns), "count", "time", "share", "bound by")
	for _, g := range groups[:min(len(groups), shownRows)] {
		limit, _ := Bound(&launches[g.longest])
		p.line(layout, strconv.Itoa(launches[g.longest].Index), fit(nameOf(&launches[g.longest]), kernelColumns),
			strconv.Itoa(g.launches), figures.Duration(g.nanoseconds), figures.Count(figures.Percent(g.nanoseconds, nanoseconds))+"%", limit)
	}
	if len(groups) > shownRows {
		p.line("%6s  and %s", "", english.Plural(len(groups)-shownRows, "shorter kernel", ""))
	}
	p.line("")
	if len(groups) < len(launches) {
		p.line("A row adds up a kernel's launches, and names the longest.")
	}
	p.line("--launch N shows one launch in full.")
}

// groupLaunches keeps launches apart and in order if they fit the screen, and otherwise ranks the kernels.
func groupLaunches(launches []replay.Launch) []*group {
	var groups []*group
	byKernel := map[string]*group{}
	few := len(launches) <= shownRows
	for i, launch := range launches {
		g := byKernel[launch.Kernel]
		if g == nil || few {
			g = &group{longest: i}
			groups, byKernel[launch.Kernel] = append(groups, g), g
		}
		g.launches++
		g.nanoseconds += launch.Metrics[metricname.Time]
		if launch.Metrics[metricname.Time] > launches[g.longest].Metrics[metricname.Time] {
			g.longest = i
		}
	}
	if !few {
		slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.nanoseconds, a.nanoseconds) })
	}
	return groups
}
