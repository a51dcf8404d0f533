package timing

import (
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/sm"
)

// Watch asks for timelines.
type Watch struct {
	// Warps are those whose every cycle is listed, in each launch that has them.
	Warps []WarpName
}

// WarpName is a warp of a thread block.
type WarpName struct{ Block, Warp int }

// Span is some cycles of a warp: the issue of one machine instruction, or a stall before one.
type Span struct {
	Start, Cycles int64
	// Instruction indexes the traced kernel's instructions.
	Instruction int32
	Issued      bool
	// Stall is the reason, unless Issued.
	Stall Stall
}

// Timeline is what a launch did when. Its cycles count from the launch's start, at sm__cycles_elapsed.avg.per_second.
type Timeline struct {
	// Blocks has an entry for each thread block.
	Blocks []BlockStay
	// Warps has the first 262,144 spans of each watched warp.
	Warps map[WarpName][]Span
	// Samples cut the launch into at most 512 stretches.
	Samples []Sample
}

// BlockStay is a thread block's time on an SM.
type BlockStay struct {
	SM         int
	Start, End int64
}

// Sample is what a launch did from the previous sample's End up to its own. Issues are counted when their warp enters
// their region, and stalls once their end is known, so a little of either can belong to a neighbour.
type Sample struct {
	End int64
	// Cost is that of all instructions. Its Cycles over the stretch's are the resident warps.
	Cost
	L2Sectors, DRAMBytes uint64
}

const (
	mostSamples = 512
	firstPeriod = 256
)

// recorder builds a timeline. Until it finishes, samples hold running totals.
type recorder struct {
	Timeline
	logs               map[sm.WarpName]*[]sm.Span
	start, due, period int64
}

func newRecorder(f *flight) *recorder {
	r := &recorder{logs: map[sm.WarpName]*[]sm.Span{}, start: f.start, due: f.ready, period: firstPeriod}
	r.Blocks = make([]BlockStay, f.Traced.Grid.Count())
	for _, name := range f.watch.Warps {
		r.logs[sm.WarpName(name)] = new([]sm.Span)
	}
	f.Logs = r.logs
	return r
}

func (r *recorder) blockEnds(stay sm.Stay) {
	r.Blocks[stay.Block] = BlockStay{stay.SM, stay.Start - r.start, stay.End - r.start}
}

// sample takes a launch's totals. When there are too many samples, it drops every other and takes them half as often.
func (e *engine) sample(f *flight, cycle int64) {
	r := f.recorder
	for n := len(r.Samples); n > 0 && r.Samples[n-1].End >= cycle-r.start; n-- { // a window can pass the launch's end
		r.Samples = r.Samples[:n-1]
	}
	if len(r.Samples) == mostSamples {
		for i := range mostSamples / 2 {
			r.Samples[i] = r.Samples[2*i+1]
		}
		r.Samples, r.period = r.Samples[:mostSamples/2], r.Samples[mostSamples/2-1].End/(mostSamples/2)
	}
	events, costs := e.counts(f)
	s := Sample{
		End:       cycle - r.start,
		L2Sectors: events[count.L2ReadSectors] + events[count.L2WriteSectors] + events[count.L2AtomicSectors],
		DRAMBytes: events[count.DRAMReadBytes] + events[count.DRAMWriteBytes],
	}
	for i := range costs {
		s.Add(&costs[i])
	}
	r.Samples, r.due = append(r.Samples, s), cycle+r.period
}

func (r *recorder) finish() *Timeline {
	for i := len(r.Samples) - 1; i > 0; i-- {
		s, before := &r.Samples[i], &r.Samples[i-1]
		s.Issued, s.Sectors = s.Issued-before.Issued, s.Sectors-before.Sectors
		s.BankConflicts, s.TensorCycles = s.BankConflicts-before.BankConflicts, s.TensorCycles-before.TensorCycles
		s.L2Sectors, s.DRAMBytes = s.L2Sectors-before.L2Sectors, s.DRAMBytes-before.DRAMBytes
		for reason := range s.Stalled {
			s.Stalled[reason] -= before.Stalled[reason]
		}
	}
	r.Warps = map[WarpName][]Span{}
	for name, log := range r.logs {
		var spans []Span
		for _, s := range *log {
			spans = append(spans, Span{s.Start - r.start, s.Cycles, s.Instruction, s.Issued, Stall(s.Stall)})
		}
		if len(spans) > 0 {
			r.Warps[WarpName(name)] = spans
		}
	}
	return &r.Timeline
}
