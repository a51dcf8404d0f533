package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
)

const (
	shownPipes  = 4
	shownStalls = 4
	shownLines  = 5
	leastShare  = 0.5 // percent
)

// Launch describes one launch in full.
func Launch(gpu string, launch *replay.Launch) string {
	var p page
	metrics := launch.Metrics
	p.line("%s on %s", strings.TrimRight(fit(nameOf(launch), 60), " "), gpu)
	p.row("time", "%s, %s cycles (%.0f%% is launch overhead)", figures.Duration(metrics[metricname.Time]),
		figures.Count(metrics[metricname.Cycles]), figures.Percent(metrics[metricname.Overhead], metrics[metricname.Cycles]))
	if launch.Estimate != nil {
		p.row("estimate", "%s", spread(launch.Estimate))
	}
	name, evidence := Bound(launch)
	p.row("bound by", "%s: %s", name, evidence)
	p.row("grid", "%s %s of %s threads, %.0f registers each, %.1f waves", shape(launch.Traced.Grid),
		english.PluralWord(launch.Traced.Grid.Count(), "block", ""), shape(launch.Traced.Block),
		metrics["launch__registers_per_thread"], metrics[wavesMetric])
	p.row("occupancy", "%.0f%% achieved, %.0f%% possible (limited by %s)",
		metrics["sm__warps_active"+ofActive], metrics["sm__maximum_warps_per_active_cycle_pct"], launch.Limiter)
	p.row("executed", "%s warp instructions, %.1f of 32 lanes active",
		figures.Count(metrics["smsp__inst_executed.sum"]), metrics["smsp__thread_inst_executed_per_inst_executed.ratio"])
	p.row("pipe use", "%s", listUses(PipeUses(launch)[:1+shownPipes]))
	p.row("memory use", "%s", listUses(MemoryUses(launch)))
	p.row("hit rates", "L1 %.0f%%, L2 %.0f%%; DRAM reads %s and writes %s",
		metrics["l1tex__t_sector_hit_rate.pct"], metrics["lts__t_sector_hit_rate.pct"],
		figures.Size(metrics["dram__bytes_read.sum"]), figures.Size(metrics["dram__bytes_write.sum"]))
	lines := rankLines(launch)
	p.conflicts(launch, lines)
	p.tensor(launch, lines)
	p.stalls(launch)
	p.lines(launch, lines)
	return p.String()
}

func spread(e *timing.Estimate) string {
	if e.Blocks == 0 {
		return fmt.Sprintf("±%.1f%%, from earlier launches of the same work", 100*e.Spread)
	}
	return fmt.Sprintf("±%.1f%%, from a replay of %s thread blocks", 100*e.Spread, figures.Count(float64(e.Blocks)))
}

func listUses(uses []Use) string {
	var items []string
	for _, u := range uses {
		items = append(items, fmt.Sprintf("%s %.0f%%", u.Label, u.Percent))
	}
	return strings.Join(items, ", ")
}

// SharedPasses counts the passes through the banks of shared memory, and those of them that conflicts add.
func SharedPasses(launch *replay.Launch) (passes, conflicts float64) {
	for _, operation := range []string{"ld.sum", "st.sum", "atom.sum"} {
		passes += launch.Metrics["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_"+operation]
		conflicts += launch.Metrics["l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_"+operation]
	}
	return passes, conflicts
}

func (p *page) conflicts(launch *replay.Launch, lines []*lineCost) {
	if passes, conflicts := SharedPasses(launch); passes > 0 {
		p.row("shared", "%s passes, %.0f%% of them bank conflicts%s", figures.Count(passes), figures.Percent(conflicts, passes),
			chiefly(lines, func(line *lineCost) uint64 { return line.BankConflicts }))
	}
}

func (p *page) tensor(launch *replay.Launch, lines []*lineCost) {
	if busy := TotalCost(launch).TensorCycles; busy > 0 {
		p.row("tensor", "%.0f TFLOP/s, busy for %.0f%% of the launch%s",
			figures.Ratio(launch.Metrics["warpsim__flops_tensor.sum"], launch.Metrics[metricname.Time])/1000, launch.Metrics[tensorMetric],
			chiefly(lines, func(line *lineCost) uint64 { return line.TensorCycles }))
	}
}

// chiefly names the line that has the most of something, if any has some.
func chiefly(lines []*lineCost, amount func(*lineCost) uint64) string {
	const placeColumns = 16
	var most *lineCost
	var total uint64
	for _, line := range lines {
		if total += amount(line); most == nil || amount(line) > amount(most) {
			most = line
		}
	}
	if total == 0 {
		return ""
	}
	return fmt.Sprintf("; %.0f%% at %s", figures.Percent(amount(most), total), most.place(placeColumns))
}

func nameOf(launch *replay.Launch) string {
	if launch.Traced == nil {
		return launch.Kernel
	}
	return launch.Traced.Kernel.DisplayName()
}

func (p *page) stalls(launch *replay.Launch) {
	total := TotalCost(launch)
	p.line("")
	p.line("stalls, by share of warp cycles")
	for _, reason := range rankStalls(&total)[:shownStalls] {
		if share := figures.Percent(total.Stalled[reason], total.Cycles()); share >= leastShare {
			p.line("%4.0f%%  %-18s  %s", share, reason, gloss(reason))
		}
	}
}

// gloss is a reason's meaning, short enough to stand beside its name.
func gloss(reason timing.Stall) string {
	switch reason.String() {
	case "short_scoreboard":
		return "for shared memory, constants, shuffles or the xu pipe"
	case "mio_throttle":
		return "for room in the queue for shared memory and shuffles"
	case "lg_throttle":
		return "for room in the queue for global and local memory"
	}
	return strings.TrimPrefix(reason.Meaning(), "waiting ")
}

func (p *page) lines(launch *replay.Launch, lines []*lineCost) {
	const placeColumns = 22
	total := TotalCost(launch)
	lines = slices.DeleteFunc(lines[:min(len(lines), shownLines)], func(line *lineCost) bool {
		return figures.Percent(line.Cycles(), total.Cycles()) < leastShare
	})
	placeWidth, stallWidth := 0, 0
	for _, line := range lines {
		placeWidth = max(placeWidth, len(line.place(placeColumns)))
		stallWidth = max(stallWidth, len(rankStalls(&line.Cost)[0].String()))
	}
	p.line("")
	p.line("costliest lines, with their main stalls")
	for _, line := range lines {
		p.line("%4.0f%%  %s  %-*s  %s", figures.Percent(line.Cycles(), total.Cycles()),
			fit(line.place(placeColumns), placeWidth), stallWidth, rankStalls(&line.Cost)[0], line.text)
	}
}
