package cuda

import (
	"slices"
	"strings"
)

// What a capture forbids. Such a call fails, and spoils the capture.

const (
	errCaptureUnsupported status = 900 + iota
	errCaptureInvalidated
	errCaptureMerge
	errCaptureUnmatched
	errCaptureUnjoined
	errCaptureIsolation
	errCaptureImplicit
	errCapturedEvent
	errCaptureWrongThread
)

// invalidate fails the call if there are captures to spoil. The program often learns of that only at their end, so
// the user is told which call it was.
func (c *call) invalidate(code status, captures ...*capture) {
	for _, k := range captures {
		if !k.invalid {
			_, reason := code.describe()
			c.warn("%s invalidates a stream capture: %s", c.name, reason)
		}
		k.invalid = true
	}
	require(len(captures) == 0, code)
}

func (p *process) capturesWhere(holds func(*capture) bool) (found []*capture) {
	for _, k := range stateOf[openCaptures](p).list {
		if holds(k) {
			found = append(found, k)
		}
	}
	return found
}

// blockingCaptures are those with a stream that the legacy stream would have to wait for.
func (p *process) blockingCaptures() []*capture {
	return p.capturesWhere(func(k *capture) bool {
		return slices.ContainsFunc(k.streams, func(s *stream) bool { return s.flags&nonBlocking == 0 })
	})
}

// admitUncaptured sees work for a stream that is in no capture.
func (c *call) admitUncaptured(s *stream, w work) {
	if s == c.legacy {
		c.invalidate(errCaptureImplicit, c.blockingCaptures()...)
	}
	switch w := w.(type) {
	case eventRecord:
		require(!w.external, errIllegalState)
		w.event.captured = nil
	case eventWait:
		require(!w.external, errIllegalState)
	case *plan:
		for _, step := range w.steps {
			if record, ok := step.work.(eventRecord); ok {
				record.event.captured = nil
			}
		}
	}
}

// refuseWaitInCapture sees the host's wait for a stream, or for the whole device if that is nil.
func (c *call) refuseWaitInCapture(s *stream) {
	switch {
	case s == nil && strings.Contains(c.name, "Synchronize"):
		c.invalidate(errCaptureUnsupported, stateOf[openCaptures](c.process).list...)
	case s == c.legacy:
		c.invalidate(errCaptureImplicit, c.blockingCaptures()...)
	case s != nil && s.capturing != nil:
		c.invalidate(errCaptureUnsupported, s.capturing.capture)
	}
}

func (e *event) refuseIfCaptured() {
	if at := e.captured; at != nil {
		require(!at.ended, errInvalidValue)
		at.invalid = true
		fail(errCapturedEvent)
	}
}

// unsafeCalls have an effect that a launch of the graph would not repeat.
var unsafeCalls = strings.Fields(`
	cudaMalloc cudaMallocPitch cudaMalloc3D cudaMallocManaged cudaMallocHost cudaHostAlloc cudaFree cudaFreeHost
	cudaMallocArray cudaMalloc3DArray cudaFreeArray cudaHostRegister cudaHostUnregister
	cudaStreamSynchronize cudaStreamQuery cudaEventSynchronize cudaEventQuery
	cuMemAlloc_v2 cuMemAllocPitch_v2 cuMemAllocManaged cuMemAllocHost_v2 cuMemHostAlloc cuMemFree_v2 cuMemFreeHost
	cuMemHostRegister_v2 cuMemHostUnregister cuStreamSynchronize cuStreamQuery cuEventSynchronize cuEventQuery`)

// refuseIfUnsafe applies the capture modes.
func (c *call) refuseIfUnsafe() {
	if c.captureMode == relaxedCapture || len(stateOf[openCaptures](c.process).list) == 0 ||
		!slices.Contains(unsafeCalls, c.plainName()) {
		return
	}
	c.invalidate(errCaptureUnsupported, c.capturesWhere(func(k *capture) bool {
		return k.thread == c.thread && k.mode != relaxedCapture || k.mode == globalCapture && c.captureMode == globalCapture
	})...)
}
