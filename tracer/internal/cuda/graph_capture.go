package cuda

import (
	"slices"
	"strings"
)

// capture is a graph that streams are adding their work to.
type capture struct {
	id     handle
	graph  *graph
	mode   captureMode
	thread *thread
	// streams starts with the one that began the capture. The others have waited for an event in it.
	streams []*stream
	// ownsGraph is false if the program gave the graph.
	ownsGraph, invalid, ended bool
}

// capturePoint is a place in a capture: the nodes that the next one will depend on. It is never changed.
type capturePoint struct {
	*capture
	tips []dependency
}

// captureMode is a cudaStreamCaptureMode: whose captures forbid a thread's unsafe calls.
type captureMode uint32

const (
	globalCapture captureMode = iota
	threadCapture
	relaxedCapture
)

// captureState is a cudaStreamCaptureStatus.
type captureState uint32

const (
	notCapturing captureState = iota
	captureActive
	captureInvalid
)

// openCaptures are a context's.
type openCaptures struct {
	list []*capture
	// lists are buffers in the program for the answers of cudaStreamGetCaptureInfo.
	lists map[*stream]keptList
}

type keptList struct {
	address uint64
	room    int
}

func init() {
	addToBoth(calls{
		"StreamBeginCaptureToGraph": func(c *call, s, h handle, after ptr[handle], data ptr[edgeData], n uint64, mode captureMode) {
			g := c.graph(h)
			require(g.capture == nil, errIllegalState)
			c.beginCapture(c.stream(s), mode, g, c.distinctDependencies(g, after, data, n))
		},
		"StreamEndCapture":  endCapture,
		"StreamIsCapturing": func(c *call, s handle, out ptr[captureState]) { getCaptureInfo(c, s, out, 0, 0, 0, 0, 0) },
		"ThreadExchangeStreamCaptureMode": anytime{func(c *call, mode ptr[captureMode]) {
			wanted := mode.get(c)
			require(wanted <= relaxedCapture, errInvalidValue)
			mode.set(c, c.captureMode)
			c.captureMode = wanted
		}},
		"StreamGetCaptureInfo_v3": getCaptureInfo,
		"StreamGetCaptureInfo_v2": func(c *call, s handle, state ptr[captureState], id, g ptr[handle], tips, n ptr[uint64]) {
			getCaptureInfo(c, s, state, id, g, tips, 0, n)
		},
	})
	begin := func(c *call, s handle, mode captureMode) { c.beginCapture(c.stream(s), mode, nil, nil) }
	firstInfo := func(c *call, s handle, state ptr[captureState], id ptr[handle]) {
		getCaptureInfo(c, s, state, id, 0, 0, 0, 0)
	}
	runtimeAPI.add(calls{
		"cudaStreamBeginCapture": begin, "cudaStreamGetCaptureInfo": getCaptureInfo, "cudaStreamGetCaptureInfo@12": firstInfo,
	})
	driverAPI.add(calls{
		"cuStreamBeginCapture_v2": begin, "cuStreamGetCaptureInfo": firstInfo,
		"cuStreamBeginCapture": func(c *call, s handle) { begin(c, s, globalCapture) },
	})
	addEdgeCall("StreamUpdateCaptureDependencies", updateTips,
		func(c *call, s handle, nodes ptr[handle], n uint64, flags uint32) {
			updateTips(c, s, nodes, 0, n, flags)
		})
}

func (c *call) beginCapture(s *stream, mode captureMode, g *graph, tips []dependency) {
	require(mode <= relaxedCapture, errInvalidValue)
	require(s != c.legacy, errCaptureUnsupported)
	require(s.capturing == nil, errIllegalState)
	c.lastHandle += 16
	k := &capture{id: c.lastHandle, graph: g, mode: mode, thread: c.thread, streams: []*stream{s}, ownsGraph: g == nil}
	if k.ownsGraph {
		k.graph = c.publish(&graph{})
	}
	open := stateOf[openCaptures](c.process)
	k.graph.capture, s.capturing, open.list = k, &capturePoint{k, tips}, append(open.list, k)
}

func endCapture(c *call, h handle, out ptr[handle]) {
	s := c.stream(h)
	out.setIfGiven(c, 0)
	require(s.capturing != nil, errIllegalState)
	k := s.capturing.capture
	if s != k.streams[0] {
		c.invalidate(errCaptureUnmatched, k)
	}
	var outcome status
	switch {
	case k.mode != relaxedCapture && k.thread != c.thread:
		outcome = errCaptureWrongThread
	case k.invalid:
		outcome = errCaptureInvalidated
	case !k.joined():
		outcome = errCaptureUnjoined
	}
	c.closeCapture(k, outcome == 0)
	require(outcome == 0, outcome)
	out.setIfGiven(c, k.graph.handle)
}

func (c *call) closeCapture(k *capture, succeeded bool) {
	open := stateOf[openCaptures](c.process)
	open.list = slices.DeleteFunc(open.list, func(other *capture) bool { return other == k })
	for _, member := range k.streams {
		member.capturing = nil
	}
	if k.ended, k.graph.capture = true, nil; !succeeded && k.ownsGraph {
		c.discard(k.graph)
	}
}

// abandonCapture ends the capture that a destroyed stream began, as the program no longer can.
func (c *call) abandonCapture(s *stream) {
	if at := s.capturing; at != nil && at.streams[0] == s {
		c.closeCapture(at.capture, false)
	}
}

// joined reports whether the first stream has waited for all the work of the others.
func (k *capture) joined() bool {
	reached := ancestors(k.streams[0].capturing.tips)
	return !slices.ContainsFunc(k.streams, func(s *stream) bool {
		return slices.ContainsFunc(s.capturing.tips, func(tip dependency) bool { return !reached[tip.node] })
	})
}

// ancestors returns some nodes and all that they depend on.
func ancestors(tips []dependency) map[*node]bool {
	reached := map[*node]bool{}
	var pending []*node
	for _, tip := range tips {
		pending = append(pending, tip.node)
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !reached[n] {
			reached[n] = true
			for _, e := range n.before {
				pending = append(pending, e.from)
			}
		}
	}
	return reached
}

func (at *capturePoint) with(more []dependency) *capturePoint {
	tips := slices.Clone(at.tips)
	for _, tip := range more {
		if !slices.ContainsFunc(tips, func(other dependency) bool { return other.node == tip.node }) {
			tips = append(tips, tip)
		}
	}
	return &capturePoint{at.capture, tips}
}

// captures reports whether a capture has taken some work, which then does not run.
func (c *call) captures(s *stream, w work) bool {
	if wait, ok := w.(eventWait); ok && !wait.external && wait.event.captured != nil {
		c.joinCapture(s, wait.event.captured)
		return true
	}
	at := s.capturing
	if at == nil {
		c.admitUncaptured(s, w)
		return false
	}
	require(!at.invalid, errCaptureInvalidated)
	switch w := w.(type) {
	case eventRecord:
		if !w.external {
			w.event.captured = at
			return true
		}
	case eventWait:
		if !w.external {
			if w.event.recorded || w.event.pending() {
				c.invalidate(errCaptureIsolation, at.capture)
			}
			return true
		}
	case *copyWork, *fillWork:
		if !strings.Contains(c.name, "Async") {
			c.invalidate(errCaptureUnsupported, at.capture)
		}
	case hostWork:
		if strings.Contains(c.name, "AddCallback") {
			c.invalidate(errCaptureUnsupported, at.capture)
		}
	case freeWork:
		require(w.allocation.ofGraph != nil, errInvalidValue)
	case markerWork, *plan:
		c.invalidate(errCaptureUnsupported, at.capture)
	}
	s.capturing = &capturePoint{at.capture, []dependency{{node: c.insert(at.graph, content{work: w}, at.tips)}}}
	return true
}

// joinCapture makes a stream wait for an event that was recorded in a capture.
func (c *call) joinCapture(s *stream, event *capturePoint) {
	require(!event.ended, errInvalidValue)
	switch {
	case s == c.legacy:
		c.invalidate(errCaptureImplicit, event.capture)
	case s.capturing == nil:
		require(!event.invalid, errCaptureInvalidated)
		s.capturing, event.streams = event, append(event.streams, s)
	case s.capturing.capture != event.capture:
		c.invalidate(errCaptureMerge, event.capture, s.capturing.capture)
	default:
		require(!event.invalid, errCaptureInvalidated)
		s.capturing = s.capturing.with(event.tips)
	}
}

func updateTips(c *call, h handle, nodes ptr[handle], data ptr[edgeData], count uint64, flags uint32) {
	const replace = 1
	s := c.stream(h)
	require(flags <= replace, errInvalidValue)
	require(s.capturing != nil, errIllegalState)
	at := s.capturing
	require(!at.invalid, errCaptureInvalidated)
	if flags == replace {
		at = &capturePoint{capture: at.capture}
	}
	s.capturing = at.with(c.readDependencies(at.graph, nodes, data, count))
}

func getCaptureInfo(c *call, h handle, state ptr[captureState], id, g ptr[handle], tips, data, count ptr[uint64]) {
	s := c.stream(h)
	require(s != c.legacy || len(c.blockingCaptures()) == 0, errCaptureImplicit)
	at := s.capturing
	switch {
	case at == nil:
		state.set(c, notCapturing)
		return
	case at.invalid:
		state.set(c, captureInvalid)
		return
	}
	state.set(c, captureActive)
	id.setIfGiven(c, at.id)
	g.setIfGiven(c, at.graph.handle)
	count.setIfGiven(c, uint64(len(at.tips)))
	if tips == 0 {
		require(data == 0, errInvalidValue)
		return
	}
	var nodes []handle
	var details []edgeData
	for _, tip := range at.tips {
		require(data != 0 || tip.data == edgeData{}, errLossyQuery)
		nodes, details = append(nodes, tip.node.handle), append(details, tip.data)
	}
	list := c.keepList(s, slices.Concat(bytesOf(nodes), bytesOf(details)))
	tips.set(c, list)
	data.setIfGiven(c, list+uint64(len(bytesOf(nodes))))
}

// keepList puts bytes in the program, where they stay until the next query of the stream.
func (c *call) keepList(s *stream, data []byte) uint64 {
	open := stateOf[openCaptures](c.process)
	if open.lists == nil {
		open.lists = map[*stream]keptList{}
	}
	if open.lists[s].room <= len(data) {
		room := 2*len(data) + 16
		address, err := c.connection.Keep(make([]byte, room))
		must(err)
		open.lists[s] = keptList{address, room}
	}
	ptr[byte](open.lists[s].address).set(c, data...)
	return open.lists[s].address
}
