package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/plot"
	"github.com/warpsim/warpsim/tools/internal/report"
)

const (
	sectorBytes = 32
	// leastPercent is the share below which a state or a pipe is left out of a list.
	leastPercent = 0.5
)

// launchView is every picture of one launch.
type launchView struct {
	// Side is "A" or "B" in a comparison. Open is set if the section starts unfolded.
	Side, Kernel  string
	Index         int
	Open          bool
	Tiles         []tile
	Roofline      *plot.Chart
	Units, Stalls []barRow
	Memory        []level
	Warps, Use    *plot.Chart
	Source        listing
	Metrics       [][]string
}

func viewLaunch(launch *replay.Launch, gpu *timing.GPU) *launchView {
	v := &launchView{
		Kernel: launch.Traced.Kernel.DisplayName(), Index: launch.Index, Tiles: launchTiles(launch),
		Roofline: roofline(gpu, halfWidth, launchGroup{launches: []*replay.Launch{launch}}),
		Units:    unitRows(launch), Stalls: stallRows(launch), Memory: hierarchy(launch), Source: listSource(launch),
	}
	if launch.Timeline != nil {
		v.Warps, v.Use = overTime(launch, gpu)
	}
	for _, metric := range replay.Metrics() {
		v.Metrics = append(v.Metrics, []string{metric.Name, figures.Value(launch.Metrics[metric.Name]), metric.Unit, metric.Meaning})
	}
	return v
}

func launchTiles(launch *replay.Launch) []tile {
	m := launch.Metrics
	limit, evidence := report.Bound(launch)
	return []tile{
		{"time", figures.Duration(m[metricname.Time]), fmt.Sprintf("%s cycles, %.0f%% overhead",
			figures.Count(m[metricname.Cycles]), figures.Percent(m[metricname.Overhead], m[metricname.Cycles]))},
		{"bound by", limit, evidence},
		{"occupancy", percentText(m["sm__warps_active.avg.pct_of_peak_sustained_active"]),
			fmt.Sprintf("%.0f%% possible (%s)", m["sm__maximum_warps_per_active_cycle_pct"], launch.Limiter)},
		{"blocks × threads", figures.Count(m["launch__grid_size"]) + " × " + figures.Count(m["launch__block_size"]),
			fmt.Sprintf("%.0f registers, %.1f waves",
				m["launch__registers_per_thread"], m["launch__waves_per_multiprocessor"])},
		{"warp instructions", figures.Short(m["smsp__inst_executed.sum"]),
			fmt.Sprintf("%.1f of 32 lanes active", m["smsp__thread_inst_executed_per_inst_executed.ratio"])},
	}
}

func unitRows(launch *replay.Launch) (rows []barRow) {
	pipes, memory := report.PipeUses(launch), report.MemoryUses(launch)
	pipes = slices.DeleteFunc(pipes, func(use report.Use) bool { return use.Percent < leastPercent })
	for i, uses := range [][]report.Use{pipes, memory} {
		for _, use := range uses {
			filled := plainBar(use.Percent, plot.Color(2-2*i), percentText(use.Percent))
			rows = append(rows, barRow{Label: use.Label, Bars: []bar{filled}})
		}
	}
	return rows
}

// mainStates returns those that a cost has a fair share of, the largest first.
func mainStates(cost *timing.Cost) []state {
	all := slices.DeleteFunc(states(), func(s state) bool { return figures.Percent(s.cycles(cost), cost.Cycles()) < leastPercent })
	slices.SortStableFunc(all, func(a, b state) int { return cmp.Compare(b.cycles(cost), a.cycles(cost)) })
	return all
}

func stallRows(launch *replay.Launch) (rows []barRow) {
	total := report.TotalCost(launch)
	for _, s := range mainStates(&total) {
		share := figures.Percent(s.cycles(&total), total.Cycles())
		rows = append(rows, barRow{s.name, s.meaning, []bar{plainBar(share, s.color, percentText(share))}})
	}
	return rows
}
