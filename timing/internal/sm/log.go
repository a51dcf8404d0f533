package sm

import (
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/lower"
)

// WarpName is a warp of a launch.
type WarpName struct{ Block, Warp int }

// Span is some cycles of a warp: the issue of one machine instruction, or a stall before one.
type Span struct {
	Start, Cycles int64
	// Instruction indexes the traced kernel's instructions.
	Instruction int32
	Issued      bool
	// Stall is the reason, unless Issued.
	Stall count.Stall
}

// mostSpans is where a warp's log ends.
const mostSpans = 1 << 18

func (w *warp) note(span Span) {
	if span.Cycles > 0 && len(*w.log) < mostSpans {
		*w.log = append(*w.log, span)
	}
}

// noteIssue logs the cycles from a warp's being ready to the end of its instruction's fixed stall.
func (w *warp) noteIssue(t *seat, throttled, now int64) {
	in := t.in
	waiter := in.Source
	if in.next != nil && in.Unit != lower.Fence {
		waiter = in.next.Source
	}
	w.note(Span{Start: t.since, Cycles: throttled, Instruction: in.Source, Stall: in.throttle})
	w.note(Span{
		Start: t.since + throttled, Cycles: now - t.since - throttled, Instruction: in.Source, Stall: count.NotSelected,
	})
	w.note(Span{Start: now, Cycles: 1, Instruction: in.Source, Issued: in.Flags&lower.Free == 0})
	w.note(Span{Start: now + 1, Cycles: int64(in.Stall) - 1, Instruction: waiter, Stall: count.Wait})
}
