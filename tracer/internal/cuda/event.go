package cuda

import "github.com/warpsim/warpsim/tracefmt"

type event struct {
	flags uint32
	// latest is the job that ends with the latest record, or nil.
	latest             *job
	recorded, unwaited bool
	// operation is the latest record, and clock the server's at that time.
	operation int
	clock     float64
	// captured is set if the latest record was in a capture.
	captured *capturePoint
}

const (
	eventDisableTiming = 2
	eventInterprocess  = 4
	allEventFlags      = 7
)

func init() {
	runtimeAPI.add(calls{
		"cudaEventCreate":          func(c *call, out ptr[handle]) { createEvent(c, out, 0) },
		"cudaEventCreateWithFlags": createEvent,
		"cudaEventDestroy":         func(c *call, e handle) { c.events.remove(e) },
		"cudaEventRecord":          func(c *call, e, s handle) { recordEvent(c, e, s, 0) },
		"cudaEventRecordWithFlags": recordEvent,
		"cudaStreamWaitEvent":      waitForEvent,
		"cudaEventSynchronize":     synchronizeEvent,
		"cudaEventQuery":           queryEvent,

		"cudaEventElapsedTime cudaEventElapsedTime_v2": elapsedTime,
	})
}

func createEvent(c *call, out ptr[handle], flags uint32) {
	require(flags&^allEventFlags == 0 && (flags&eventInterprocess == 0 || flags&eventDisableTiming != 0), errInvalidValue)
	out.set(c, c.events.add(c, &event{flags: flags, operation: noOperation}))
}

// eventRecord and eventWait are external if a capture should make nodes of them rather than dependencies.
type eventRecord struct {
	event    *event
	external bool
}

func recordEvent(c *call, h, s handle, flags uint32) {
	require(flags <= 1, errInvalidValue)
	e, stream := c.events.get(h), c.stream(s)
	if c.submit(stream, eventRecord{e, flags == 1}) && c.busy(stream) {
		e.latest = c.schedule(&job{stream: stream, run: func() {}})
	}
}

func (e *event) pending() bool { return e.latest != nil && !e.latest.done }

func (w eventRecord) run(p *process, order tracefmt.Order) int {
	e := w.event
	e.operation = p.record(tracefmt.Operation{Kind: tracefmt.EventRecord, Order: order})
	e.clock, e.recorded, e.unwaited = p.clock, true, e.operation != noOperation
	return e.operation
}

type eventWait struct {
	event    *event
	external bool
}

func waitForEvent(c *call, s, h handle, flags uint32) {
	require(flags <= 1, errInvalidValue)
	c.submit(c.stream(s), eventWait{c.events.get(h), flags == 1})
}

func (w eventWait) run(p *process, order tracefmt.Order) int {
	if w.event.operation != noOperation {
		order.After = append(order.After, w.event.operation)
	}
	return p.mark(order)
}

func synchronizeEvent(c *call, h handle) {
	e := c.events.get(h)
	e.refuseIfCaptured()
	c.await(func() bool { return !e.pending() })
	operation, unwaited := e.operation, e.unwaited
	e.unwaited = false
	c.hostWait(nil, false, func() []int {
		if unwaited {
			return []int{operation}
		}
		return nil
	})
}

func queryEvent(c *call, h handle) {
	require(!c.events.get(h).pending(), errNotReady)
	synchronizeEvent(c, h)
}

func elapsedTime(c *call, milliseconds ptr[float32], from, to handle) {
	start, end := c.events.get(from), c.events.get(to)
	start.refuseIfCaptured()
	end.refuseIfCaptured()
	require((start.flags|end.flags)&eventDisableTiming == 0, errInvalidResourceHandle)
	require(!start.pending() && !end.pending(), errNotReady)
	c.hostWait(nil, false, func() []int { return nil })
	require(start.recorded && end.recorded, errInvalidResourceHandle)
	nanoseconds := end.clock - start.clock
	if c.options.Timer != nil {
		c.idleDevice() // a kernel that is running is writing the trace
		size, err := c.recorder.Flush()
		must(err)
		nanoseconds, err = c.options.Timer(c.alive, size, start.operation, end.operation)
		must(err)
	}
	milliseconds.set(c, float32(nanoseconds/1e6))
}
