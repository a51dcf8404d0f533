package lower

import (
	"math"
	"slices"
)

// widenForLoads raises a budget that would make a thread wait for global memory over three times as often as it has to.
// The assembler gives up a step or two of occupancy for that.
func (l *lowering) widenForLoads(plans []regionPlan, budget int) int {
	const steps, tolerated = 2, 3
	if l.target.Registers > 0 || budget >= l.registerLimit() {
		return budget
	}
	plans = slices.DeleteFunc(slices.Clone(plans), func(plan regionPlan) bool {
		return plan.isFallback || plan.copies > 1 || l.countLoads(plan) <= 2
	})
	if len(plans) == 0 {
		return budget
	}
	least := l.roundTrips(plans, l.registerLimit())
	for range steps {
		if budget == l.registerLimit() || l.roundTrips(plans, budget) <= least*tolerated {
			break
		}
		budget = l.registerBudget(budget + 1 - reservedRegisters)
	}
	return budget
}

func (l *lowering) countLoads(plan regionPlan) (loads int) {
	for _, b := range plan.blocks {
		for i := range l.blocks[b].body {
			if l.blocks[b].body[i].loadsGlobal() {
				loads++
			}
		}
	}
	return loads
}

// frequency guesses how often a block runs.
func (l *lowering) frequency(b int32) float64 { return math.Pow(8, float64(min(l.depth[b], 8))) }

// roundTrips estimates how often a thread waits for global memory, one time after another, within a budget.
func (l *lowering) roundTrips(plans []regionPlan, budget int) (trips float64) {
	s := newScheduler(l, budget-reservedRegisters-spareRegisters)
	var arrivals []int32
	for _, plan := range plans {
		s.order(plan)
		arrivals = append(arrivals[:0], make([]int32, len(s.nodes))...)
		var now, last int32
		for _, n := range s.sequence {
			this := &s.nodes[n]
			for _, e := range s.edges[this.firstEdge:this.endEdge] {
				if e.latency > 0 {
					now = max(now, arrivals[e.from])
				}
			}
			if this.loadsGlobal() {
				arrivals[n], last = now+1, now+1
			}
		}
		trips += float64(last) * l.frequency(plan.blocks[0])
	}
	return trips
}
