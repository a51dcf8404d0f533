package diff

import (
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tracefmt"
)

// addTime adds up a kernel's replays, by line too unless the table is empty.
func (c *comparer) addTime(g *group, lines lineTable) {
	if c.result.Cycles == nil {
		c.result.GPU, c.result.Cycles = c.Replays.A.GPU, &Pair[float64]{}
	}
	time := &Time{Cost: Pair[Cost]{Cost{}, Cost{}}}
	for _, line := range lines.lines {
		line.Cost = &Pair[Cost]{Cost{}, Cost{}}
	}
	for side := range sides {
		costs := map[*tracefmt.Kernel][]timing.Cost{}
		for _, kernel := range g.code[side] {
			costs[kernel] = make([]timing.Cost, len(kernel.Instructions))
		}
		for n, index := range g.launches[side] {
			launch := &(*c.Replays.at(side)).Launches[index]
			if n == 0 {
				*time.Limiter.at(side) = launch.Limiter
			}
			*time.Cycles.at(side) += launch.Metrics[metricname.Cycles]
			for i := range launch.Instructions {
				costs[launch.Traced.Kernel][i].Add(&launch.Instructions[i])
			}
		}
		*c.result.Cycles.at(side) += *time.Cycles.at(side)
		for kernel, instructions := range costs {
			for i := range instructions {
				time.Cost.at(side).add(&instructions[i])
				if lines.lines != nil {
					lines.of(side, kernel, int32(i)).Cost.at(side).add(&instructions[i])
				}
			}
		}
	}
	g.result.Time = time
}

const issuing = "issue"

func (c Cost) add(cost *timing.Cost) {
	if cost.Issued > 0 {
		c[issuing] += cost.Issued
	}
	for reason, cycles := range cost.Stalled {
		if cycles > 0 {
			c[timing.Stall(reason).String()] += cycles
		}
	}
}

func meaning(reason string) string {
	for stall := range len(timing.Cost{}.Stalled) {
		if timing.Stall(stall).String() == reason {
			return timing.Stall(stall).Meaning()
		}
	}
	return "issuing an instruction"
}
