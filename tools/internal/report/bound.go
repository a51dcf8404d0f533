package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
)

const (
	cyclesMetric   = "gpc__cycles_elapsed.max"
	timeMetric     = "gpu__time_duration.sum"
	overheadMetric = "warpsim__launch_overhead.sum"
	tensorMetric   = "sm__pipe_tensor_cycles_active" + ofElapsed
	activeMetric   = "sm__cycles_active.avg"
	ofActive       = ".avg.pct_of_peak_sustained_active"
	ofElapsed      = ".avg.pct_of_peak_sustained_elapsed"
	pipePrefix     = "sm__inst_executed_pipe_"

	// A unit that is this busy on average is full for much of a launch, whose start and end leave it idle.
	saturatedPercent = 60
)

// use is how busy a unit is, as a percentage of its peak over the whole GPU while the kernel runs.
type use struct {
	label, name string
	percent     float64
}

func byPercent(a, b use) int { return cmp.Compare(b.percent, a.percent) }

func runningCycles(launch *replay.Launch) float64 {
	return launch.Metrics[cyclesMetric] - launch.Metrics[overheadMetric]
}

// pipeUses returns the use of the issue slots, and then of each pipe, busiest first.
func pipeUses(launch *replay.Launch) []use {
	active := ratio(launch.Metrics[activeMetric], runningCycles(launch))
	uses := []use{{"issue", "instruction issue", launch.Metrics["smsp__issue_active"+ofActive] * active}}
	for _, metric := range replay.Metrics() {
		if strings.HasPrefix(metric.Name, pipePrefix) && strings.HasSuffix(metric.Name, ofActive) {
			pipe := strings.TrimSuffix(strings.TrimPrefix(metric.Name, pipePrefix), ofActive)
			uses = append(uses, use{pipe, "the " + pipe + " pipe", launch.Metrics[metric.Name] * active})
		}
	}
	slices.SortStableFunc(uses[1:], byPercent)
	return uses
}

func memoryUses(launch *replay.Launch) []use {
	stretch := ratio(launch.Metrics[cyclesMetric], runningCycles(launch))
	return []use{
		{"L1/shared", "L1/shared bandwidth", launch.Metrics["l1tex__throughput"+ofElapsed] * stretch},
		{"network", "network bandwidth", launch.Metrics["warpsim__network_throughput.pct"] * stretch},
		{"L2", "L2 bandwidth", launch.Metrics["lts__throughput"+ofElapsed] * stretch},
		{"DRAM", "DRAM bandwidth", launch.Metrics["dram__throughput"+ofElapsed] * stretch},
	}
}

// bound names what limits a launch, and gives the evidence.
func bound(launch *replay.Launch) (name, evidence string) {
	overhead := percent(launch.Metrics[overheadMetric], launch.Metrics[cyclesMetric])
	idle := 100 - percent(launch.Metrics[activeMetric], runningCycles(launch))
	busiest := slices.MinFunc(append(pipeUses(launch), memoryUses(launch)...), byPercent)
	switch {
	case overhead > 50:
		return "launch overhead", fmt.Sprintf("the kernel runs for only %s cycles", count(runningCycles(launch)))
	case busiest.percent >= saturatedPercent:
		return busiest.name, fmt.Sprintf("%.0f%% of its peak", busiest.percent)
	case idle > 50:
		return "too few blocks", fmt.Sprintf("SMs have no block for %.0f%% of the time", idle)
	}
	total := totalCost(launch)
	return "latency", fmt.Sprintf("no unit is over %.0f%% busy; the main stall is %s",
		busiest.percent, rankStalls(&total)[0])
}

func totalCost(launch *replay.Launch) (total timing.Cost) {
	for i := range launch.Instructions {
		total.Add(&launch.Instructions[i])
	}
	return total
}

// rankStalls returns every reason, the costliest first.
func rankStalls(cost *timing.Cost) []timing.Stall {
	var reasons []timing.Stall
	for reason := range timing.Stalls {
		reasons = append(reasons, reason)
	}
	slices.SortStableFunc(reasons, func(a, b timing.Stall) int { return cmp.Compare(cost.Stalled[b], cost.Stalled[a]) })
	return reasons
}
