package sm

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/l1"
	"github.com/warpsim/warpsim/timing/internal/lower"
	"github.com/warpsim/warpsim/tracefmt"
)

// Launch is what all SMs know of a launch. It does not change while they run.
type Launch struct {
	trace   *tracefmt.Reader
	index   int
	traced  *tracefmt.Launch
	program *lower.Program
	// carveout is the shared memory that each SM sets aside.
	carveout int
	sites    []site
	// spans has, for each basic block, the pieces of code that it lies in.
	spans []span
	// fences is set if warps have to know when their writes land.
	fences bool
}

// site is what issuing needs to know of a traced instruction.
type site struct {
	l1.Site
	// pipe is where its memory accesses queue.
	pipe lower.Unit
	// narrow marks a fence that orders writes within the thread block only.
	narrow bool
}

type span struct{ first, last int32 }

// instructionBytes is the size of a machine instruction. Code is laid out as one for each traced instruction.
const instructionBytes = 16

// NewLaunch prepares one launch of a trace.
func NewLaunch(g *config.GPU, trace *tracefmt.Reader, index int, program *lower.Program, carveout int) *Launch {
	traced := trace.Launches()[index]
	l := &Launch{trace: trace, index: index, traced: traced, program: program, carveout: carveout}
	for i := range traced.Kernel.Instructions {
		in := &traced.Kernel.Instructions[i]
		s := site{Site: l1.SiteOf(in, 0), pipe: lower.Memory, narrow: slices.Contains(in.Modifiers, "cta")}
		if s.Space == tracefmt.Shared {
			s.pipe = lower.Shuffle
		}
		l.sites = append(l.sites, s)
	}
	piece := int32(g.Fetch.Prefetch / instructionBytes)
	for _, b := range traced.Kernel.Blocks {
		l.spans = append(l.spans, span{b.First / piece, b.End / piece})
	}
	for _, region := range program.Regions {
		l.fences = l.fences || slices.ContainsFunc(region.Code, func(in lower.Instruction) bool {
			return in.Unit == lower.Fence
		})
	}
	return l
}

// Worker holds what one thread needs to run SMs, and the costs that it has charged. Which thread runs which SM changes
// no sum.
type Worker struct {
	// Costs has an entry for each traced instruction.
	Costs  []count.Cost
	shapes *l1.Shapes
}

// NewWorker returns a worker for this launch.
func (l *Launch) NewWorker(g *config.GPU) *Worker {
	return &Worker{make([]count.Cost, len(l.sites)), l1.NewShapes(g, len(l.sites))}
}

// Target describes a GPU to lowering. registers is the launch's count, or 0.
func Target(g *config.GPU, registers int) lower.Target {
	t := lower.Target{
		UniformDatapath: g.SM.UniformDatapath, ConstantOperands: g.SM.ConstantOperands,
		MaxRegisters: g.SM.ThreadRegisters, Registers: registers,
	}
	for unit, p := range [lower.UnitCount]config.Pipe{
		lower.ALU: g.Pipe.ALU, lower.FMA: g.Pipe.FMA, lower.FMAHeavy: g.Pipe.IMAD, lower.FP16: g.Pipe.FP16,
		lower.FP64: g.Pipe.FP64, lower.XU: g.Pipe.XU, lower.Uniform: g.Pipe.Uniform, lower.Special: g.Pipe.Special,
		lower.Memory:   {Latency: g.L1.Latency, Interval: g.LSU.Interval},
		lower.Constant: {Latency: g.Constant.Latency, Interval: g.Constant.Interval},
		lower.Shuffle:  {Latency: g.LSU.ShuffleLatency, Interval: g.LSU.ShuffleInterval},
		lower.Branch:   {Latency: g.Control.BranchLatency, Interval: g.Control.BranchInterval},
		lower.Barrier:  {Latency: 1, Interval: 1},
		lower.Fence:    {Latency: 1, Interval: 1},
	} {
		t.Latency[unit], t.Interval[unit] = p.Latency, p.Interval
	}
	return t
}
