package timing

import (
	"math"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
)

// Estimate marks a result that was extrapolated from a part of the work.
type Estimate struct {
	// Spread is how far a full replay's time is likely to be from this one's at most, as a share of it.
	Spread float64 `json:"spread"`
	// Blocks counts the thread blocks that were replayed.
	Blocks int64 `json:"replayed_blocks"`
}

// leastDoubt allows for what no sample shows.
const leastDoubt = 0.02

// timed is some stretches with the cycles that each took.
type timed struct {
	work
	cycles         float64
	weights, times []float64
}

func (p *plan) timed(role role, times []float64) (t timed) {
	for i, s := range p.stretches {
		if s.role == role {
			t.add(s.work)
			t.cycles, t.weights, t.times = t.cycles+times[i], append(t.weights, float64(s.weight)), append(t.times, times[i])
		}
	}
	return t
}

// rate returns the cycles for each unit of weight.
func (t *timed) rate() float64 { return t.cycles / float64(t.weight) }

// extrapolate adds the blocks that were skipped to a launch that has ended.
func (f *flight) extrapolate(t *tally, costs []Cost) *Estimate {
	s, shares := f.sampler, f.shareTime(t.gpu)
	sample := s.timed(measured, shares.stretches)
	added := sample.rate() * float64(s.skipped.weight)

	// Each doubt is a share of what is added. What was late was timed on a GPU that was running empty.
	doubt := leastDoubt + sample.scatter(!s.even) + sample.differsBy(s.skipped) + shares.late/sample.cycles
	steady := &s.dealt
	if s.even {
		probed := s.timed(probe, shares.stretches)
		doubt, steady = doubt+math.Abs(probed.rate()/sample.rate()-1), &s.jumped
	} else {
		doubt += s.lostReuse(t.gpu)
	}
	doubt += s.unpaidWrites(t.gpu, steady, added)
	// A block that is longer than any seen might have held up the end, and others would have been the last to end.
	doubt += float64(s.skipped.longest-s.replayed.longest) * float64(f.capacity) / float64(s.skipped.chains)
	spread := added*doubt + float64(f.last) - shares.meanEnd

	s.scaleCounts(&t.events, costs, steady, added)
	t.events[count.ActiveCycles] += uint64(added) * uint64(shares.sms)
	f.last, t.cycles = f.last+int64(added), t.cycles+int64(added)
	return &Estimate{Spread: spread / float64(t.cycles), Blocks: s.replayed.blocks}
}

// dramEfficiency is the least of DRAM's peak that is expected of it.
const dramEfficiency = 2.0 / 3

// lostReuse returns the share of the time after the first gap that may be due to reads that the L2 had before it.
func (s *sampler) lostReuse(g *config.GPU) float64 {
	issued := func(m *moment) float64 { return float64(totalOf(m.costs).Issued) }
	before, after := trafficBetween(g, &s.warm.events, &s.jumped.events), trafficBetween(g, &s.jumped.events, &s.dealt.events)
	expected := before.read * (issued(&s.dealt) - issued(&s.jumped)) / max(issued(&s.jumped)-issued(&s.warm), 1)
	return max(after.read-expected, 0) / dramEfficiency / float64(max(s.dealt.cycle-s.jumped.cycle, 1))
}

// unpaidWrites returns the share of the time up to a moment that DRAM would have needed for what the L2 kept back, if
// it would have filled only later and DRAM is busy enough for that to matter.
func (s *sampler) unpaidWrites(g *config.GPU, until *moment, added float64) float64 {
	t, cycles := trafficBetween(g, &s.warm.events, &until.events), float64(until.cycle-s.warm.cycle)
	turnovers := until.turnovers - s.firstTurnovers + (until.turnovers-s.warm.turnovers)*added/cycles
	if s.filled || turnovers < 1 || t.read+t.written < lightLoad*cycles {
		return 0
	}
	return max(t.owed, 0) / cycles
}

// scatter returns the half width of a 95% interval for the stretches' mean time, as a share of it. If they were
// balanced to weigh like the whole, what their weights explain does not count.
func (t *timed) scatter(balanced bool) float64 {
	n := float64(len(t.times))
	var weights, both, residue float64
	for i := range t.times {
		weight, time := t.weights[i]-float64(t.weight)/n, t.times[i]-t.cycles/n
		weights, both, residue = weights+weight*weight, both+weight*time, residue+time*time
	}
	freedom := n - 1
	if balanced && weights > 0 {
		residue, freedom = max(residue-both*both/weights, 0), freedom-1
	}
	student := 1.96 + 2.4/freedom + 3.8/(freedom*freedom) // within 1% from three degrees of freedom on
	return student * math.Sqrt(residue/freedom*n) / t.cycles
}

// scaleCounts adds what the skipped blocks would have counted, at the rates from warm until a moment. Stalls go by
// the cycles that were added, and all else by instructions.
func (s *sampler) scaleCounts(events *count.Events, costs []Cost, until *moment, added float64) {
	warm, later := totalOf(s.warm.costs), totalOf(until.costs)
	issued := float64(totalOf(costs).Issued) * float64(s.skipped.instructions) / float64(s.replayed.instructions)
	byWork, byTime := issued/float64(max(later.Issued-warm.Issued, 1)), added/float64(until.cycle-s.warm.cycle)
	grow := func(total *uint64, from, to uint64, times float64) {
		*total += uint64(math.Round(float64(to-min(from, to)) * times))
	}
	for event := range events {
		if count.Event(event) != count.ActiveCycles {
			grow(&events[event], s.warm.events[event], until.events[event], byWork)
		}
	}
	for i := range costs {
		c, from, to := &costs[i], &s.warm.costs[i], &until.costs[i]
		grow(&c.Issued, from.Issued, to.Issued, byWork)
		grow(&c.Sectors, from.Sectors, to.Sectors, byWork)
		grow(&c.BankConflicts, from.BankConflicts, to.BankConflicts, byWork)
		grow(&c.TensorCycles, from.TensorCycles, to.TensorCycles, byWork)
		for reason := range c.Stalled {
			grow(&c.Stalled[reason], from.Stalled[reason], to.Stalled[reason], byTime)
		}
	}
	total := totalOf(costs)
	events[count.WarpCycles] = total.Cycles()
}

func totalOf(costs []Cost) (total Cost) {
	for i := range costs {
		total.Add(&costs[i])
	}
	return total
}
