package timing

import (
	"context"
	"math"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/sm"
)

// A sampled launch runs its first blocks until the caches are warm, then some stretches from all over the grid, and
// then its last wave. What the stretches took is extrapolated to the blocks between them. Wherever that would not be
// sound, the launch goes on in full.
const (
	// The stretches together are a share of the grid, within these waves. An uneven grid gets twice the fewest.
	measuredShare          = 1.0 / 24
	fewestWaves, mostWaves = 2, 64
	// An even grid gets few stretches, since each starts without what its neighbours would have left in the caches.
	evenStretches, unevenStretches = 4, 12
	// evenWithin is how far from the mean the parts of an even grid weigh, and balancedWithin how far a sample may.
	evenWithin, balancedWithin = 0.02, 0.05
	// lightLoad is the share of DRAM's peak below which it matters little whether the L2 is full and writes back.
	lightLoad = 0.25
	// settledTurnovers is how often the L2 has to fill for its write-backs to be steady.
	settledTurnovers = 1.25
	// dominant is the share of the launch beyond which one warp's length may decide when it ends.
	dominant = 1.0 / 6
)

// sampler is the state of a launch that may be sampled.
type sampler struct {
	// firstTurnovers are the L2's before the launch, which is next looked at when nextLook blocks have ended.
	firstTurnovers float64
	nextLook       int
	// These are when it was last looked at, when its stretches were chosen, and when its last block left.
	look, warm, dealt moment
	// stretches is nil until warm. The last is the grid's end, which is replayed but not measured.
	stretches []stretch
	// The next block to leave is in stretches[at], unless it lies before the first gap, which is at head.
	at, head          int
	replayed, skipped work
	// stays are the blocks that have ended since warm.
	stays []sm.Stay
}

func newSampler(turnovers float64, wave int) *sampler {
	return &sampler{firstTurnovers: turnovers, nextLook: (wave + 1) / 2, look: moment{turnovers: turnovers}}
}

// stretch is consecutive blocks from first on.
type stretch struct {
	first int
	work
}

// moment is how far a launch had come by a cycle.
type moment struct {
	cycle int64
	ended int
	// turnovers counts how often the L2 has taken in as many lines as it holds.
	turnovers float64
	events    count.Events
	costs     []Cost
}

func (e *engine) moment(f *flight) moment {
	events, costs := e.counts(f)
	return moment{e.now, f.ended, e.memory.Turnovers(), events, costs}
}

// traffic is what passes the L2, in cycles of DRAM at its peak.
type traffic struct {
	// written is what the L2 has been given to write back, and owed how much of that it has not.
	read, written, owed float64
}

// trafficBetween returns the traffic from one count of events to a later one.
func trafficBetween(g *config.GPU, from, to *count.Events) traffic {
	cycles := func(event count.Event, bytes float64) float64 {
		return float64(to[event]-from[event]) * bytes / (g.ChannelBandwidth() * float64(g.DRAM.Channels))
	}
	written := cycles(count.L2WriteSectors, config.SectorBytes) + cycles(count.L2AtomicSectors, config.SectorBytes)
	return traffic{cycles(count.DRAMReadBytes, 1), written, written - cycles(count.DRAMWriteBytes, 1)}
}

// isWarm reports whether the rest of a launch will find the L2 as it has been since the last look, or does not depend
// on that. It looks once in a wave.
func (e *engine) isWarm(f *flight) bool {
	s := f.sampler
	last, turnovers := &s.look, e.memory.Turnovers()
	if turnovers-s.firstTurnovers >= settledTurnovers && f.sent >= f.capacity {
		return true
	} else if f.ended < s.nextLook {
		return false
	}
	now := moment{cycle: e.now, turnovers: turnovers, events: e.memory.Counts(f.Tag)}
	// These blocks may have less to compute than the others.
	done := float64(f.ended-last.ended) / float64(f.wanted)
	issuing := done * float64(f.Traced.WarpInstructions) / float64(e.gpu.SM.Count*e.gpu.SM.SubCores)
	cycles, t := max(float64(e.now-max(last.cycle, f.opens)), issuing), trafficBetween(e.clocked, &last.events, &now.events)
	fills := turnovers-s.firstTurnovers+(turnovers-last.turnovers)/done*float64(f.wanted-f.ended)/float64(f.wanted) > 1
	now.ended = f.ended
	s.look, s.nextLook = now, f.ended+f.capacity
	return t.read+t.written < lightLoad*cycles || !fills && t.owed <= t.written/8
}

// steer chooses a launch's stretches once it is warm, and notes when all have been handed out.
func (e *engine) steer(ctx context.Context, f *flight) error {
	s := f.sampler
	if s.stretches != nil {
		if f.sent == f.wanted && s.dealt.costs == nil {
			s.dealt = e.moment(f)
		}
		return nil
	}
	measured := min(max(int(float64(f.wanted)*measuredShare), fewestWaves*f.capacity), mostWaves*f.capacity)
	if f.wanted-f.sent < 2*(measured+f.capacity) {
		f.sampler = nil
		return nil
	}
	if !e.isWarm(f) {
		return nil
	}
	survey, err := newSurvey(ctx, e.crew, f.Trace, f.Index)
	if err != nil {
		return f.Blame(err)
	}
	if !s.choose(survey, f.sent, measured, f.capacity) {
		f.sampler = nil
		return nil
	}
	s.warm, f.wanted = e.moment(f), int(s.replayed.blocks)
	return nil
}

// choose places stretches of that many blocks in all behind those that were sent, and reports whether they can stand
// for the rest.
func (s *sampler) choose(grid *survey, sent, measured, wave int) bool {
	cells := len(grid.cells)
	first, end := sent/grid.cellBlocks+1, cells-ceilDiv(wave, grid.cellBlocks)
	all := grid.of(0, cells)
	// A light end must still give the heavy blocks before it their time to finish.
	for last := grid.of(end, cells); end > first && float64(last.weight) < (1-evenWithin)*all.meanWeight()*float64(wave); end-- {
		last.add(grid.cells[end-1])
	}
	middle, parts := grid.of(first, end), evenStretches
	// While the longest block runs, this many others do.
	outlasted := float64(all.longest) * float64(wave) / float64(all.chains) * float64(all.blocks)
	measured = max(measured, int(outlasted/2))
	if all.polls || middle.blocks < 2*int64(measured) || outlasted > dominant*float64(all.blocks) {
		return false
	}
	for i := range unevenStretches {
		part := grid.of(first+i*(end-first)/unevenStretches, first+(i+1)*(end-first)/unevenStretches)
		if math.Abs(part.meanWeight()/middle.meanWeight()-1) > evenWithin {
			parts, measured = unevenStretches, max(measured, 2*fewestWaves*wave)
		}
	}
	length, pitch := ceilDiv(measured, parts*grid.cellBlocks), (end-first)/parts
	if 2*length > pitch+1 {
		return false
	}
	// The stretches lie a pitch apart. Of all such samples, the one that weighs most like the whole is taken, and of
	// equals the one nearest to the centre.
	least := balancedWithin
	for try := range pitch - length + 1 {
		offset := ((pitch-length+1)/2 + try) % (pitch - length + 1)
		var stretches []stretch
		var sample work
		for i := range parts {
			at := first + i*pitch + offset
			stretches = append(stretches, stretch{at * grid.cellBlocks, grid.of(at, at+length)})
			sample.add(stretches[i].work)
		}
		if off := math.Abs(sample.meanWeight()/middle.meanWeight() - 1); off < least {
			least, s.stretches, s.replayed = off-evenWithin/10, stretches, sample
		}
	}
	if s.stretches == nil {
		return false
	}
	s.head, s.stretches = first*grid.cellBlocks, append(s.stretches, stretch{end * grid.cellBlocks, grid.of(end, cells)})
	s.replayed.add(grid.of(0, first))
	s.replayed.add(grid.of(end, cells))
	s.skipped = all
	s.skipped.blocks -= s.replayed.blocks
	s.skipped.instructions -= s.replayed.instructions
	s.skipped.weight -= s.replayed.weight
	s.skipped.chains -= s.replayed.chains
	return true
}

// after returns the block that leaves after this one.
func (s *sampler) after(block int) int {
	switch {
	case s.stretches == nil:
	case block+1 == s.head:
		return s.stretches[0].first
	case s.at+1 < len(s.stretches) && block+1 == s.stretches[s.at].end():
		s.at++
		return s.stretches[s.at].first
	}
	return block + 1
}

func (s *stretch) end() int { return s.first + int(s.blocks) }
