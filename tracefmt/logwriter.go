package tracefmt

import (
	"errors"
	"fmt"
	"slices"
)

// logEntries is how many operations may wait for the next launch's record before they get their own.
const logEntries = 4096

// logWriter is what a Writer keeps of the program around its launches.
type logWriter struct {
	pending    storedLog
	operations int
	// latest holds the last operation of each stream, and hostWait the last HostWait, or -1.
	latest   map[int]int
	hostWait int
	answered map[Answer]bool
	// buffers are those of the last launch that was written, and nextBuffers those of the next.
	buffers, nextBuffers []Buffer
}

// SetGPU names the GPU whose answers the program is given.
func (w *Writer) SetGPU(name string) { w.log.pending.GPU = name }

// Answer records what the program was told, unless it has been told the same before.
func (w *Writer) Answer(answer Answer) {
	if !w.log.answered[answer] {
		w.log.answered[answer] = true
		w.log.pending.Answers = append(w.log.pending.Answers, answer)
	}
}

// Operations returns the number of operations so far, which is the index of the next.
func (w *Writer) Operations() int { return w.log.operations }

// Add records an operation other than a KernelLaunch, between launches, and returns its index.
func (w *Writer) Add(operation Operation) (int, error) {
	if err := w.idle(); err != nil {
		return 0, err
	}
	if operation.Kind == KernelLaunch {
		return 0, errors.New("a kernel launch is recorded by Begin")
	}
	if err := operation.validate(w.log.operations); err != nil {
		return 0, fmt.Errorf("operation %d %w", w.log.operations, err)
	}
	index := w.log.add(operation)
	if len(w.log.pending.Operations) >= logEntries {
		return index, w.writeLog()
	}
	return index, nil
}

// add completes a valid operation's dependencies. They are stored as distances, which repeat.
func (l *logWriter) add(operation Operation) int {
	index, after := l.operations, slices.Clone(operation.After)
	if previous, ok := l.latest[operation.Stream]; ok && operation.Stream != NoStream {
		after = append(after, previous)
	}
	// An operation that follows anything later than the host's wait follows that too.
	if l.hostWait >= 0 && !slices.ContainsFunc(after, func(other int) bool { return other >= l.hostWait }) {
		after = append(after, l.hostWait)
	}
	slices.Sort(after)
	operation.After = slices.Compact(after)
	for i, other := range operation.After {
		operation.After[i] = index - other
	}
	l.latest[operation.Stream] = index
	if operation.Kind == HostWait {
		l.hostWait = index
	}
	l.pending.Operations = append(l.pending.Operations, operation)
	l.operations++
	return index
}

// writeLog writes whatever is pending.
func (w *Writer) writeLog() error {
	pending := &w.log.pending
	if pending.GPU == "" && len(pending.Answers)+len(pending.Operations) == 0 {
		return nil
	}
	if len(w.index.Logs) == maxElements {
		return fmt.Errorf("the trace is too long: the limit is %d launches", maxElements)
	}
	offset, err := writeMetadata(w, logRecord, pending)
	if err != nil {
		return err
	}
	w.index.Logs = append(w.index.Logs, offset)
	*pending = storedLog{Operations: pending.Operations[:0]}
	return nil
}

func (w *Writer) writeLaunch(launch *storedLaunch, order Order) error {
	launch.Buffers = changeBetween(w.log.buffers, w.log.nextBuffers)
	w.log.buffers = w.log.nextBuffers
	w.repeats.shorten(launch)
	w.log.add(Operation{Kind: KernelLaunch, Order: order})
	w.log.pending.Launch = launch
	return w.writeLog()
}
