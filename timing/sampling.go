package timing

import (
	"context"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/sm"
)

const (
	// lightLoad is the share of DRAM's peak below which it matters little whether the L2 is full and writes back.
	lightLoad = 0.25
	// fullTurnovers is when even those of the L2's sets are full that get less than their share.
	fullTurnovers = 1.15
)

// sampler is the state of a launch that may be sampled. It runs its first blocks until the caches are warm, and then
// follows a plan. Wherever no plan would be sound, it goes on in full.
type sampler struct {
	// firstTurnovers are the L2's before the launch, which is next looked at when nextLook blocks have ended.
	firstTurnovers float64
	nextLook       int
	// filled is set once the launch has filled the L2.
	filled bool
	// These are when it was last looked at, when it was planned, when it first skipped blocks and when the last left.
	look, warm, jumped, dealt moment
	// plan is nil until warm. The next block to leave is in stretches[at], or before them all.
	*plan
	at int
	// stays are the blocks that have ended since warm.
	stays []sm.Stay
}

func newSampler(turnovers float64, wave int) *sampler {
	return &sampler{firstTurnovers: turnovers, nextLook: (wave + 1) / 2, look: moment{turnovers: turnovers}}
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
	switch {
	case !s.filled && turnovers-s.firstTurnovers >= fullTurnovers:
		s.filled, s.nextLook = true, f.sent+f.capacity/2 // until then, DRAM's queues grow with the write-backs
		return false
	case f.ended < s.nextLook || s.filled:
		return f.ended >= s.nextLook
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

// steer plans a launch once it is warm, and notes how far it has come.
func (e *engine) steer(ctx context.Context, f *flight) error {
	s := f.sampler
	if s.plan != nil {
		if s.at >= s.unbroken && s.jumped.costs == nil {
			s.jumped = e.moment(f)
		}
		if f.sent == f.wanted && s.dealt.costs == nil {
			s.dealt = e.moment(f)
		}
		return nil
	}
	if f.wanted-f.sent < leastLeft*f.capacity {
		f.sampler = nil
		return nil
	} else if !e.isWarm(f) {
		return nil
	}
	survey, err := newSurvey(ctx, e.crew, f.Trace, f.Index)
	if err != nil {
		return f.Blame(err)
	}
	if s.plan = newPlan(survey, f.sent, f.capacity); s.plan == nil {
		f.sampler = nil
		return nil
	}
	s.warm, f.wanted = e.moment(f), int(s.replayed.blocks)
	return nil
}

// after returns the block that leaves after this one.
func (s *sampler) after(block int) int {
	if s.plan != nil && s.at+1 < len(s.stretches) && block+1 == s.stretches[s.at].end() {
		s.at++
		return s.stretches[s.at].first
	}
	return block + 1
}
