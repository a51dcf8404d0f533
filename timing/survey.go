package timing

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/crew"
	"github.com/warpsim/warpsim/tracefmt"
)

// work is what some thread blocks do, as far as the trace tells without timing them.
type work struct {
	blocks, instructions int64
	// weight is the instructions, and lineWeight more for each line of memory that an access may touch.
	weight int64
	// chains adds up the weight of each block's heaviest warp, and longest is the greatest of those.
	chains, longest int64
	// polls is set if a block waits for another's write.
	polls bool
}

// lineWeight lies between what a line costs an SM when it hits and when it comes from DRAM, in issue slots.
const lineWeight = 8

func (w *work) add(other work) {
	*w = work{
		w.blocks + other.blocks, w.instructions + other.instructions, w.weight + other.weight,
		w.chains + other.chains, max(w.longest, other.longest), w.polls || other.polls,
	}
}

func (w *work) meanWeight() float64 { return float64(w.weight) / float64(w.blocks) }

// differsBy returns how far the mean block's weight is from that of other work, as a share of that.
func (w *work) differsBy(other work) float64 { return math.Abs(w.meanWeight()/other.meanWeight() - 1) }

// without returns what is left of the sums beside a part.
func (w *work) without(part work) work {
	return work{
		w.blocks - part.blocks, w.instructions - part.instructions, w.weight - part.weight, w.chains - part.chains,
		w.longest, w.polls,
	}
}

// survey has the work of a whole launch, in cells of consecutive blocks.
type survey struct {
	cells      []work
	cellBlocks int
}

const (
	mostCells = 4096
	// A thread weighs cellsAtOnce cells in a row, and meanwhile remembers outlines of up to shortOutline bytes.
	cellsAtOnce  = 128
	shortOutline = 256
)

// newSurvey reads every warp of a launch. It decodes only one of those that are alike.
func newSurvey(ctx context.Context, threads *crew.Crew, trace *tracefmt.Reader, index int) (*survey, error) {
	launch := trace.Launches()[index]
	blocks, cluster := launch.Grid.Count(), launch.ClusterBlocks()
	s := &survey{cellBlocks: ceilDiv(blocks, mostCells*cluster) * cluster}
	s.cells = make([]work, ceilDiv(blocks, s.cellBlocks))
	errs := make([]error, ceilDiv(len(s.cells), cellsAtOnce))
	threads.Each(len(errs), true, func(_, task int) {
		scale := newScale(trace, index)
		first := task * cellsAtOnce * s.cellBlocks
		for block := first; block < min(first+cellsAtOnce*s.cellBlocks, blocks) && errs[task] == nil; block++ {
			w, err := scale.block(block)
			s.cells[block/s.cellBlocks].add(w)
			errs[task] = cmp.Or(err, ctx.Err())
		}
	})
	return s, cmp.Or(errs...)
}

// of returns the work of the cells from first up to end.
func (s *survey) of(first, end int) (total work) {
	for _, cell := range s.cells[first:end] {
		total.add(cell)
	}
	return total
}

// scale weighs the blocks of a launch.
type scale struct {
	trace  *tracefmt.Reader
	index  int
	launch *tracefmt.Launch
	cursor tracefmt.Cursor
	step   tracefmt.Step
	known  map[string]work
}

func newScale(trace *tracefmt.Reader, index int) *scale {
	return &scale{trace: trace, index: index, launch: trace.Launches()[index], known: map[string]work{}}
}

func (s *scale) block(block int) (work, error) {
	const mostKnown = 1024
	total := work{blocks: 1}
	for warp := range s.launch.Warps() {
		outline, whole, err := s.trace.Outline(s.index, block, warp)
		if err != nil {
			return work{}, err
		}
		w, found := work{}, false
		if whole = whole && len(outline) <= shortOutline; whole {
			w, found = s.known[outline]
		}
		if !found {
			if w, err = s.warp(block, warp); err != nil {
				return work{}, err
			}
			if len(s.known) == mostKnown {
				clear(s.known)
			}
			if whole {
				s.known[outline] = w
			}
		}
		total.add(w)
	}
	total.chains = total.longest
	return total, nil
}

func (s *scale) warp(block, warp int) (w work, _ error) {
	_ = s.trace.Warp(s.index, block, warp, &s.cursor) // the cursor keeps the error
	var lines int64
	for step := &s.step; s.cursor.Next(step); {
		code := &s.launch.Kernel.Blocks[step.Block]
		w.instructions += int64(code.End - code.First)
		for i := range step.Accesses {
			lines += linesOf(&step.Accesses[i])
		}
		for i := range step.Transfers {
			lines += int64(step.Transfers[i].Bytes / config.LineBytes)
		}
		w.polls = w.polls || slices.ContainsFunc(step.Waits, func(wait tracefmt.Wait) bool { return wait.Space != tracefmt.Shared })
	}
	w.instructions = max(w.instructions, 1) // even a warp without steps takes time
	w.weight = w.instructions + lineWeight*lines
	w.longest = w.weight
	return w, s.cursor.Err()
}

// linesOf guesses the lines of an access from how far its second lane and its last lie from the first.
func linesOf(a *tracefmt.Access) int64 {
	lanes := int64(bits.OnesCount32(a.Mask))
	if lanes <= 1 {
		return lanes
	}
	distance := func(lane int) int64 {
		offset := int64(a.Address(lane) - a.Base)
		return min(max(offset, -offset), lanes*config.LineBytes)
	}
	span := min(distance(bits.Len32(a.Mask)-1), lanes*distance(bits.TrailingZeros32(a.Mask&(a.Mask-1))))
	return min(span/config.LineBytes+1, lanes)
}
