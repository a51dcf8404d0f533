package diff

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

type eventKind uint8

const (
	entered eventKind = iota // a basic block starts
	guarded
	accessed
	transferred
	arrived
	ended
)

// event is one thing that a warp does. What it points to is valid until the walker's next step.
type event struct {
	kind        eventKind
	instruction int32
	mask        uint32
	use         *tracefmt.MemoryUse
	access      *tracefmt.Access
	// data is the access's values, and awaited the writes that it waits for.
	data     string
	awaited  uint64
	transfer *tracefmt.Transfer
	arrival  tracefmt.Arrival
}

func (e *event) laneData(lane int) string {
	return e.data[bits.OnesCount32(e.mask&(1<<lane-1))*e.use.Bytes:][:e.use.Bytes]
}

func word(data string) uint64 { return binary.LittleEndian.Uint64([]byte(data[:8])) }

// walker reads a warp as steps or as events.
type walker struct {
	launch *tracefmt.Launch
	// flow adds basic blocks, guards and empty accesses to the events, and values adds data.
	flow, values bool

	cursor      tracefmt.Cursor
	valueCursor tracefmt.ValueCursor
	step        tracefmt.Step
	data        []string
	// previous is the last instruction of the step before this one, and last that of this one.
	previous, last int32
	barriers       int
	events         []event
	at             int
	err            error
}

func (w *walker) start(trace *tracefmt.Reader, launch, block, warp int) {
	w.launch, w.data, w.events, w.at, w.last, w.barriers = trace.Launches()[launch], nil, w.events[:0], 0, 0, 0
	if w.err = trace.Warp(launch, block, warp, &w.cursor); w.err == nil && w.values {
		w.err = trace.Values(launch, block, warp, &w.valueCursor)
	}
}

// read moves to the next step, and reports whether there is one.
func (w *walker) read() bool {
	if w.err != nil {
		return false
	}
	if !w.cursor.Next(&w.step) {
		w.err = w.cursor.Err()
		return false
	}
	w.previous, w.last = w.last, w.launch.Kernel.Blocks[w.step.Block].End-1
	if w.values {
		w.data, w.err = w.valueCursor.Next(&w.step)
	}
	return w.err == nil
}

// finish reads the rest of the warp, so that damage in it is not missed.
func (w *walker) finish() error {
	for w.read() {
	}
	return w.err
}

func (w *walker) drained() bool { return w.at == len(w.events) }

// peek returns the next event, which is ended for ever after the warp's end.
func (w *walker) peek() *event {
	for w.drained() {
		w.expand(w.read())
	}
	return &w.events[w.at]
}

func (w *walker) skip() {
	if w.events[w.at].kind == arrived {
		w.barriers++
	}
	w.at++
}

// expand lists the events of the step that was read, or the end if none was.
func (w *walker) expand(read bool) {
	w.events, w.at = w.events[:0], 0
	if !read {
		w.events = append(w.events, event{kind: ended, instruction: w.last})
		return
	}
	kernel, step := w.launch.Kernel, &w.step
	block, guards, transfers, access := &kernel.Blocks[step.Block], step.Guards, step.Transfers, 0
	if w.flow {
		w.events = append(w.events, event{kind: entered, instruction: w.previous, mask: step.Mask})
	}
	for i := block.First; i < block.End; i++ {
		in := &kernel.Instructions[i]
		if in.Guard.Kind != tracefmt.NoOperand && w.flow {
			w.events, guards = append(w.events, event{kind: guarded, instruction: i, mask: guards[0]}), guards[1:]
		}
		for use := range in.Memory {
			w.addAccess(i, &in.Memory[use], access)
			access++
		}
		for ; len(transfers) > 0 && transfers[0].Instruction <= i; transfers = transfers[1:] {
			w.events = append(w.events, event{kind: transferred, instruction: i, transfer: &transfers[0]})
		}
	}
	if step.Arrival.Kind != tracefmt.NoArrival {
		w.events = append(w.events, event{kind: arrived, instruction: w.last, arrival: step.Arrival})
	}
}

func (w *walker) addAccess(instruction int32, use *tracefmt.MemoryUse, index int) {
	access := &w.step.Accesses[index]
	if access.Mask == 0 && !w.flow {
		return
	}
	e := event{kind: accessed, instruction: instruction, mask: access.Mask, use: use, access: access}
	if w.values {
		e.data = w.data[index]
	}
	for _, wait := range w.step.Waits {
		if int(wait.Access) == index {
			e.awaited += uint64(wait.Writes)
		}
	}
	w.events = append(w.events, e)
}

// locate returns the space and address of a lane of an access.
func locate(launch *tracefmt.Launch, use *tracefmt.MemoryUse, address uint64) (tracefmt.Space, uint64) {
	if use.Space == tracefmt.Generic {
		return launch.Windows.Locate(address)
	}
	return use.Space, address
}

func placeOf(kernel *tracefmt.Kernel, instruction int32) Place {
	path, line, text := kernel.Place(int(instruction))
	return Place{tracetext.Printable(path), line, tracetext.Printable(text)}
}

// action describes an event, or one of its lanes unless lane is -1.
func (w *walker) action(e *event, lane int, buffers *bufferTable) Action {
	kernel := w.launch.Kernel
	in := &kernel.Instructions[e.instruction]
	action := Action{Place: placeOf(kernel, e.instruction), Instruction: tracetext.Printable(in.Text)}
	switch e.kind {
	case entered:
		next := placeOf(kernel, kernel.Blocks[w.step.Block].First)
		action.Does = fmt.Sprintf("goes on to %s in lanes %08x", next, e.mask)
	case guarded:
		action.Does = fmt.Sprintf("executes it in lanes %08x", e.mask)
	case accessed:
		action.Does = w.describeAccess(e, in, lane, buffers)
	case transferred:
		action.Does = tracetext.Transfer(e.transfer, buffers.describe)
	case arrived:
		action.Does = tracetext.Arrival(e.arrival)
	case ended:
		action.Does = "ends"
	}
	return action
}

var verbs = [...][2]string{
	tracefmt.Load: {"loads", "from"}, tracefmt.Store: {"stores", "to"}, tracefmt.Atomic: {"atomically reads", "from"},
	tracefmt.Reduction: {"reduces", "into"}, tracefmt.Prefetch: {"prefetches", "from"},
}

func (w *walker) describeAccess(e *event, in *tracefmt.Instruction, lane int, buffers *bufferTable) string {
	if e.mask == 0 {
		return "accesses nothing"
	}
	what, lanes := fmt.Sprintf("%d bytes", e.use.Bytes), ""
	if lane < 0 {
		lane, lanes = bits.TrailingZeros32(e.mask), fmt.Sprintf(" in lanes %08x", e.mask)
	} else if e.data != "" {
		what = tracetext.Number(in, e.laneData(lane))
	}
	space, address := locate(w.launch, e.use, e.access.Address(lane))
	where := fmt.Sprintf("%s %#x", tracetext.SpaceNames[space], address)
	if space == tracefmt.Global {
		where = buffers.describe(address)
	}
	if e.awaited > 0 {
		lanes += fmt.Sprintf(" after write %d", e.awaited)
	}
	verb := verbs[e.use.Direction]
	return fmt.Sprintf("%s %s %s %s%s", verb[0], what, verb[1], where, lanes)
}
