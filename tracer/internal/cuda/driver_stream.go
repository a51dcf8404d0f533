package cuda

func init() {
	addContextCalls(calls{
		"cuStreamCreate":             func(c *call, out ptr[handle], flags uint32) { createDriverStream(c, out, flags, 0) },
		"cuStreamCreateWithPriority": createDriverStream,
		"cuEventCreate":              sameAs("cudaEventCreateWithFlags"),
	})
	driverAPI.add(calls{
		"cuStreamDestroy cuStreamDestroy_v2":       sameAs("cudaStreamDestroy"),
		"cuEventDestroy cuEventDestroy_v2":         sameAs("cudaEventDestroy"),
		"cuEventElapsedTime cuEventElapsedTime_v2": sameAs("cudaEventElapsedTime"),
		"cuStreamGetCtx":                           getStreamContext,
		"cuStreamGetCtx_v2": func(c *call, s handle, out, green ptr[handle]) {
			getStreamContext(c, s, out)
			green.setIfGiven(c, 0)
		},
		"cuStreamGetGreenCtx": func(c *call, s handle, green ptr[handle]) {
			c.stream(s)
			green.set(c, 0)
		},
	})
	addTwins("StreamSynchronize", "StreamQuery", "StreamGetFlags", "StreamGetPriority", "StreamGetId", "StreamGetDevice",
		"StreamSetAttribute", "StreamGetAttribute", "StreamCopyAttributes", "StreamWaitEvent", "StreamAddCallback",
		"StreamAttachMemAsync", "LaunchHostFunc", "EventRecord", "EventRecordWithFlags", "EventSynchronize", "EventQuery")
}

// streamOwners has the contexts of the streams that the driver has made.
type streamOwners struct{ handles[driverContext] }

func createDriverStream(c *call, out ptr[handle], flags uint32, priority int32) {
	createStream(c, out, flags, priority)
	stateOf[streamOwners](c.process).put(out.get(c), c.currentContext())
}

func getStreamContext(c *call, s handle, out ptr[handle]) {
	c.stream(s)
	owner := stateOf[streamOwners](c.process).objects[s]
	if owner == nil {
		owner = c.liveContext()
	}
	out.set(c, owner.handle)
}
