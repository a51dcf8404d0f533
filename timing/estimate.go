package timing

import (
	"math"

	"github.com/warpsim/warpsim/timing/internal/count"
)

// Estimate marks a result that was extrapolated from a part of the work.
type Estimate struct {
	// Spread is how far a full replay's time is likely to be from this one's at most, as a share of it.
	Spread float64 `json:"spread"`
	// Blocks counts the thread blocks that were replayed.
	Blocks int64 `json:"replayed_blocks"`
}

// seamError allows for what differs where stretches meet, which their scatter does not show.
const seamError = 0.015

// extrapolate adds the blocks that were skipped to a launch that has ended.
func (f *flight) extrapolate(t *tally, costs []Cost) *Estimate {
	s := f.sampler
	measured := s.stretches[:len(s.stretches)-1]
	shares := f.shareTime(t.gpu)
	var sample work
	var time float64
	for i := range measured {
		sample.add(measured[i].work)
		time += shares.stretches[i]
	}
	added := time / float64(sample.weight) * float64(s.skipped.weight)

	doubt := seamError + scatter(measured, shares.stretches) + math.Abs(sample.meanWeight()/s.skipped.meanWeight()-1)
	doubt += shares.late / time // which was taken on a GPU that was running empty
	traffic := trafficBetween(t.gpu, &s.warm.events, &s.dealt.events)
	load := (traffic.read + traffic.written) / float64(s.dealt.cycle-s.warm.cycle)
	turnovers := s.dealt.turnovers - s.warm.turnovers
	turnovers *= float64(s.skipped.weight+s.replayed.weight) / float64(sample.weight+s.stretches[len(measured)].weight)
	if s.warm.turnovers-s.firstTurnovers < 1 && turnovers > settledTurnovers && load > lightLoad { // the first blocks were misleading
		doubt += min(load, 1) / 2
	}
	// Other blocks would have been the last to end, and one that is longer than any seen might have held up the end.
	ending := float64(f.last) - shares.meanEnd
	unseen := float64(s.skipped.longest-s.replayed.longest) * float64(f.capacity) / float64(s.skipped.chains)
	spread := added*(doubt+unseen) + ending

	s.scaleCounts(&t.events, costs, added)
	t.events[count.ActiveCycles] += uint64(added) * uint64(shares.sms)
	f.last, t.cycles = f.last+int64(added), t.cycles+int64(added)
	return &Estimate{Spread: spread / float64(t.cycles), Blocks: s.replayed.blocks}
}

// scatter returns the half width of a 95% interval for the stretches' mean time, as a share of it. What their weights
// explain does not count, as the sample was chosen to weigh like the whole.
func scatter(stretches []stretch, times []float64) float64 {
	n := float64(len(stretches))
	var meanWeight, meanTime, weights, both, residue float64
	for i := range stretches {
		meanWeight, meanTime = meanWeight+float64(stretches[i].weight)/n, meanTime+times[i]/n
	}
	for i := range stretches {
		weight, time := float64(stretches[i].weight)-meanWeight, times[i]-meanTime
		weights, both, residue = weights+weight*weight, both+weight*time, residue+time*time
	}
	freedom := n - 1
	if len(stretches) > evenStretches && weights > 0 {
		residue, freedom = max(residue-both*both/weights, 0), freedom-1
	}
	student := 1.96 + 2.4/freedom + 3.8/(freedom*freedom) // within 1% from three degrees of freedom on
	return student * math.Sqrt(residue/freedom/n) / meanTime
}

// scaleCounts adds what the skipped blocks would have counted, at the rates between warm and dealt. Stalls go by the
// cycles that were added, and all else by instructions.
func (s *sampler) scaleCounts(events *count.Events, costs []Cost, added float64) {
	warm, dealt := totalOf(s.warm.costs), totalOf(s.dealt.costs)
	issued := float64(totalOf(costs).Issued) * float64(s.skipped.instructions) / float64(s.replayed.instructions)
	byWork, byTime := issued/float64(max(dealt.Issued-warm.Issued, 1)), added/float64(s.dealt.cycle-s.warm.cycle)
	grow := func(total *uint64, from, to uint64, times float64) {
		*total += uint64(math.Round(float64(to-min(from, to)) * times))
	}
	for event := range events {
		if count.Event(event) != count.ActiveCycles {
			grow(&events[event], s.warm.events[event], s.dealt.events[event], byWork)
		}
	}
	for i := range costs {
		c, from, to := &costs[i], &s.warm.costs[i], &s.dealt.costs[i]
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
