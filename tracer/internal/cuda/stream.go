package cuda

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// work is something that a stream does. It holds all that it needs, so it can run now, later, or many times.
type work interface {
	// run does the work and records it in the given order. It returns the operation that ends it, and may fail.
	run(p *process, order tracefmt.Order) (operation int)
}

type stream struct {
	id       int
	flags    uint32
	priority int32
	// attributes are kept for the program to read back. They are hints that change no result.
	attributes map[int32]attributeValue
	// last is the stream's latest operation.
	last int
	// unwaited says that the host has not waited for the stream since its latest work.
	unwaited bool
	// capturing is set while the stream adds its work to a graph.
	capturing *capturePoint
}

const (
	nonBlocking = 1

	legacyHandle, perThreadHandle handle = 1, 2
	greatestPriority                     = -5
)

// streamSet is a context's streams. The legacy default stream waits for all blocking streams, and they for it.
type streamSet struct {
	legacy        *stream
	streams       handles[stream]
	threadStreams map[*thread]*stream
	// sinceLegacy are the blocking streams with work since the legacy stream's latest, and sinceWait all streams with
	// work since the host last waited for the whole device.
	sinceLegacy, sinceWait []*stream
}

func (s *server) newStream(flags uint32, priority int32) *stream {
	s.streamCount++
	return &stream{id: s.streamCount - 1, flags: flags, priority: priority, last: noOperation}
}

// stream returns the stream that a handle means in this call.
func (c *call) stream(h handle) *stream {
	switch {
	case h == legacyHandle || h == 0 && !c.perThread:
		return c.legacy
	case h != 0 && h != perThreadHandle:
		return c.streams.get(h)
	case c.threadStreams == nil:
		c.threadStreams = map[*thread]*stream{}
	}
	if c.threadStreams[c.thread] == nil {
		c.threadStreams[c.thread] = c.newStream(0, 0)
	}
	return c.threadStreams[c.thread]
}

// submit puts work in a stream. It reports false if a capture has kept the work instead.
func (c *call) submit(s *stream, w work) (queued bool) {
	require(!c.inCallback, errNotPermitted)
	if c.captures(s, w) {
		return false
	}
	p := c.process
	j := &job{stream: s, run: func() {
		if p.working() {
			p.advance(s, w.run(p, p.orderIn(s)))
		}
	}}
	switch w := w.(type) {
	case *copyWork, *fillWork, markerWork, allocationWork, freeWork:
	case eventRecord:
		j.event = w.event
	case eventWait:
		j.event = w.event
	case *launchWork:
		j.mayPark = p.mayWaitForHost(w.function)
	case hostWork, valuesWork:
		j.mayPark = true
	case *plan:
		j.mayPark, j.opaque = true, w.usesEvents
	default:
		j.mayPark, j.opaque = true, true
	}
	c.schedule(j)
	return true
}

// ordered reports whether work in one stream waits for earlier work in the other.
func (p *process) ordered(a, b *stream) bool {
	return a == b || (a == p.legacy || b == p.legacy) && (a.flags|b.flags)&nonBlocking == 0
}

// working reports whether work still runs, which it does not after a fault or the end of the process.
func (p *process) working() bool { return p.fault == 0 && p.alive.Err() == nil }

// orderIn returns the place of a stream's next operation.
func (p *process) orderIn(s *stream) tracefmt.Order {
	order := tracefmt.Order{Stream: s.id}
	if s == p.legacy {
		order.After = lastOperations(p.sinceLegacy...)
	} else if s.flags&nonBlocking == 0 {
		order.After = lastOperations(p.legacy)
	}
	return order
}

func lastOperations(streams ...*stream) (operations []int) {
	for _, s := range streams {
		if s.last != noOperation {
			operations = append(operations, s.last)
		}
	}
	return operations
}

func (p *process) advance(s *stream, operation int) {
	if operation == noOperation {
		return
	}
	s.last, s.unwaited = operation, true
	if s == p.legacy {
		p.sinceLegacy = p.sinceLegacy[:0]
	} else if s.flags&nonBlocking == 0 && !slices.Contains(p.sinceLegacy, s) {
		p.sinceLegacy = append(p.sinceLegacy, s)
	}
	if !slices.Contains(p.sinceWait, s) {
		p.sinceWait = append(p.sinceWait, s)
	}
}

// hostWait records that the host has waited for the operations that awaited returns in its turn, which is that of a
// stream or else of the whole device. With block it waits for that turn. It then delivers what kernels have printed,
// and fails if one has faulted.
func (c *call) hostWait(s *stream, block bool, awaited func() []int) {
	require(!c.inCallback, errNotPermitted)
	j := c.schedule(&job{stream: s, run: func() {
		if after := awaited(); len(after) > 0 {
			c.record(tracefmt.Operation{
				Kind: tracefmt.HostWait, Order: tracefmt.Order{Stream: tracefmt.NoStream, After: after},
			})
		}
	}})
	c.await(func() bool { return j.done || !block })
	c.trimPools()
	c.flushOutput()
	if c.sticky = c.fault; c.sticky != 0 {
		fail(c.sticky)
	}
}

// unwaited returns the last operations of those streams that the host has not waited for, which it now has.
func unwaited(streams ...*stream) (operations []int) {
	for _, s := range streams {
		if s.unwaited {
			s.unwaited, operations = false, append(operations, s.last)
		}
	}
	return operations
}

// busy reports whether a stream has work that has not run, or waits for some.
func (c *call) busy(s *stream) bool {
	return slices.ContainsFunc(c.jobs, func(j *job) bool {
		return j.stream == s || s == c.legacy && j.process == c.process && j.stream != nil && c.ordered(s, j.stream)
	})
}

func (c *call) synchronize(s *stream) {
	c.refuseWaitInCapture(s)
	c.hostWait(s, c.busy(s), func() []int {
		if s == c.legacy {
			return unwaited(append([]*stream{s}, c.sinceLegacy...)...)
		}
		return unwaited(s)
	})
}

func synchronizeDevice(c *call) {
	c.refuseWaitInCapture(nil)
	c.hostWait(nil, true, func() []int {
		defer func() { c.sinceWait = c.sinceWait[:0] }()
		return unwaited(c.sinceWait...)
	})
}
