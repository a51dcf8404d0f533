package cuda

import "maps"

func init() {
	runtimeAPI.add(calls{
		"cudaDeviceSynchronize cudaThreadSynchronize": synchronizeDevice,

		"cudaStreamCreate":             func(c *call, out ptr[handle]) { createStream(c, out, 0, 0) },
		"cudaStreamCreateWithFlags":    func(c *call, out ptr[handle], flags uint32) { createStream(c, out, flags, 0) },
		"cudaStreamCreateWithPriority": createStream,
		"cudaStreamDestroy":            func(c *call, s handle) { c.abandonCapture(c.streams.remove(s)) },
		"cudaStreamSynchronize":        func(c *call, s handle) { c.synchronize(c.stream(s)) },
		"cudaStreamQuery":              queryStream,

		"cudaStreamGetFlags":    func(c *call, s handle, out ptr[uint32]) { out.set(c, c.stream(s).flags) },
		"cudaStreamGetPriority": func(c *call, s handle, out ptr[int32]) { out.set(c, c.stream(s).priority) },
		"cudaStreamGetId":       func(c *call, s handle, out ptr[uint64]) { out.set(c, uint64(c.stream(s).id)+1) },
		"cudaStreamGetDevice": func(c *call, s handle, out ptr[int32]) {
			c.stream(s)
			out.set(c, 0)
		},
		"cudaDeviceGetStreamPriorityRange": func(c *call, least, greatest ptr[int32]) {
			least.setIfGiven(c, 0)
			greatest.setIfGiven(c, greatestPriority)
		},

		"cudaStreamSetAttribute": setStreamAttribute,
		"cudaStreamGetAttribute": getStreamAttribute,
		"cudaStreamCopyAttributes": func(c *call, to, from handle) {
			c.stream(to).attributes, c.stream(to).priority = maps.Clone(c.stream(from).attributes), c.stream(from).priority
		},
	})
}

func createStream(c *call, out ptr[handle], flags uint32, priority int32) {
	require(flags&^nonBlocking == 0, errInvalidValue)
	out.set(c, c.streams.add(c, c.newStream(flags, clampPriority(priority))))
}

func clampPriority(priority int32) int32 { return min(max(priority, greatestPriority), 0) }

// queryStream counts as a wait when it succeeds: the program may now rely on the stream's results.
func queryStream(c *call, h handle) {
	require(!c.busy(c.stream(h)), errNotReady)
	c.synchronize(c.stream(h))
}

func requireStreamAttribute(id int32) {
	switch id {
	case accessPolicyAttribute, synchronizationAttribute, priorityAttribute, domainMapAttribute, domainAttribute:
	default:
		fail(errInvalidValue)
	}
}

func setStreamAttribute(c *call, h handle, id int32, value ptr[attributeValue]) {
	requireStreamAttribute(id)
	s := c.stream(h)
	if s.attributes == nil {
		s.attributes = map[int32]attributeValue{}
	}
	switch s.attributes[id] = value.get(c); id {
	case priorityAttribute:
		s.priority = clampPriority(int32(s.attributes[id][0]))
	case accessPolicyAttribute:
		c.warnOfAccessPolicy()
	}
}

func getStreamAttribute(c *call, h handle, id int32, out ptr[attributeValue]) {
	requireStreamAttribute(id)
	value := c.stream(h).attributes[id]
	if id == priorityAttribute {
		value[0] = uint32(c.stream(h).priority)
	}
	out.set(c, value)
}

func (c *call) warnOfAccessPolicy() {
	if c.recorder != nil {
		c.warn("the program sets an L2 access policy window, which the timing model ignores")
	}
}
