package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/metricname"
)

const (
	tensorMetric = "sm__pipe_tensor_cycles_active" + ofElapsed
	activeMetric = "sm__cycles_active.avg"
	wavesMetric  = "launch__waves_per_multiprocessor"
	ofActive     = ".avg.pct_of_peak_sustained_active"
	ofElapsed    = ".avg.pct_of_peak_sustained_elapsed"
	pipePrefix   = "sm__inst_executed_pipe_"

	// A unit that is this busy on average is full for much of a launch, whose start and end leave it idle.
	saturatedPercent = 60
)

// Use is how busy a unit is, as a percentage of its peak over the whole GPU while the kernel runs.
type Use struct {
	Label, name string
	Percent     float64
}

func byPercent(a, b Use) int { return cmp.Compare(b.Percent, a.Percent) }

func runningCycles(launch *replay.Launch) float64 {
	return launch.Metrics[metricname.Cycles] - launch.Metrics[metricname.Overhead]
}

// PipeUses returns the use of the issue slots, and then of each pipe, busiest first.
func PipeUses(launch *replay.Launch) []Use {
	active := figures.Ratio(launch.Metrics[activeMetric], runningCycles(launch))
	uses := []Use{{"issue", "instruction issue", launch.Metrics["smsp__issue_active"+ofActive] * active}}
	for _, metric := range replay.Metrics() {
		if strings.HasPrefix(metric.Name, pipePrefix) && strings.HasSuffix(metric.Name, ofActive) {
			pipe := strings.TrimSuffix(strings.TrimPrefix(metric.Name, pipePrefix), ofActive)
			uses = append(uses, Use{pipe, "the " + pipe + " pipe", launch.Metrics[metric.Name] * active})
		}
	}
	slices.SortStableFunc(uses[1:], byPercent)
	return uses
}

// MemoryUses returns the use of each level of memory, from the L1 to DRAM.
func MemoryUses(launch *replay.Launch) []Use {
	stretch := figures.Ratio(launch.Metrics[metricname.Cycles], runningCycles(launch))
	return []Use{
		{"L1/shared", "L1/shared bandwidth", launch.Metrics["l1tex__throughput"+ofElapsed] * stretch},
		{"network", "network bandwidth", launch.Metrics["warpsim__network_throughput.pct"] * stretch},
		{"L2", "L2 bandwidth", launch.Metrics["lts__throughput"+ofElapsed] * stretch},
		{"DRAM", "DRAM bandwidth", launch.Metrics["dram__throughput"+ofElapsed] * stretch},
	}
}

// Bound names what limits a launch, and gives the evidence.
func Bound(launch *replay.Launch) (name, evidence string) {
	overhead := figures.Percent(launch.Metrics[metricname.Overhead], launch.Metrics[metricname.Cycles])
	idle := 100 - figures.Percent(launch.Metrics[activeMetric], runningCycles(launch))
	busiest := slices.MinFunc(append(PipeUses(launch), MemoryUses(launch)...), byPercent)
	switch {
	case overhead > 50:
		return "launch overhead", fmt.Sprintf("the kernel runs for only %s cycles", figures.Count(runningCycles(launch)))
	case busiest.Percent >= saturatedPercent:
		return busiest.name, fmt.Sprintf("%.0f%% of its peak", busiest.Percent)
	case idle > 50 && launch.Metrics[wavesMetric] > 2:
		return "starting blocks, or a few long ones", fmt.Sprintf("SMs have no block for %.0f%% of the time", idle)
	case idle > 50:
		return "too few blocks", fmt.Sprintf("SMs have no block for %.0f%% of the time", idle)
	}
	total := TotalCost(launch)
	return "latency", fmt.Sprintf("no unit is over %.0f%% busy; the main stall is %s",
		busiest.Percent, rankStalls(&total)[0])
}

// TotalCost adds up a launch's instructions.
func TotalCost(launch *replay.Launch) (total timing.Cost) {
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
