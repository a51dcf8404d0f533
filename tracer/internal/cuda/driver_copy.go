package cuda

func init() {
	linear := func(kind copyKind) handler {
		return func(c *call, to, from, count uint64, s handle) {
			c.copyAsNamed(c.newLinearCopy(to, from, count, kind), s)
		}
	}
	addContextCalls(calls{
		"cuMemcpy cuMemcpyAsync":               linear(inferredKind),
		"cuMemcpyHtoD_v2 cuMemcpyHtoDAsync_v2": linear(hostToDevice),
		"cuMemcpyDtoH_v2 cuMemcpyDtoHAsync_v2": linear(deviceToHost),
		"cuMemcpyDtoD_v2 cuMemcpyDtoDAsync_v2": linear(deviceToDevice),
		"cuMemcpyPeer cuMemcpyPeerAsync": func(c *call, to uint64, a handle, from uint64, b handle, n uint64, s handle) {
			c.contextOrCurrent(a)
			c.contextOrCurrent(b)
			c.copyAsNamed(c.newLinearCopy(to, from, n, deviceToDevice), s)
		},
		"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2 cuMemcpy2DAsync_v2": func(c *call, params ptr[driverCopy2D], s handle) {
			p := params.get(c)
			c.copyAsNamed(c.newDriverCopy(driverCopy{p.from.deepen(), p.to.deepen(), extent{p.width, p.height, 1}}), s)
		},
		"cuMemcpy3D_v2 cuMemcpy3DAsync_v2 cuMemcpy3DPeer cuMemcpy3DPeerAsync": func(c *call, p ptr[driverCopy], s handle) {
			c.copyAsNamed(c.newDriverCopy(p.get(c)), s)
		},
		"cuMemcpyBatchAsync":      sameAs("cudaMemcpyBatchAsync@12"),
		"cuMemcpy3DBatchAsync":    sameAs("cudaMemcpy3DBatchAsync@12"),
		"cuMemcpy3DBatchAsync_v2": sameAs("cudaMemcpy3DBatchAsync"),
		"cuMemcpyBatchAsync_v2":   sameAs("cudaMemcpyBatchAsync"),
	})
	for bits, element := range map[string]uint32{"8": 1, "16": 2, "32": 4} {
		addContextCalls(calls{
			"cuMemsetD" + bits + "_v2 cuMemsetD" + bits + "Async": func(c *call, to uint64, value uint32, n uint64, s handle) {
				c.fillAsNamed(c.newElementFill(fillParams{to, 0, value, element, n, 1}), s)
			},
			"cuMemsetD2D" + bits + "_v2 cuMemsetD2D" + bits + "Async": func(c *call, to, pitch uint64, value uint32,
				width, height uint64, s handle,
			) {
				c.fillAsNamed(c.newElementFill(fillParams{to, pitch, value, element, width, height}), s)
			},
		})
	}
}

// fillParams is a cudaMemsetParams, whose width counts elements.
type fillParams struct {
	to, pitch      uint64
	value, element uint32
	width, height  uint64
}

func (c *call) newElementFill(p fillParams) *fillWork {
	element := uint64(p.element)
	require((element == 1 || element == 2 || element == 4) && p.to%element == 0, errInvalidValue)
	size := extent{product(errInvalidValue, p.width, element), p.height, 1}
	require(p.height <= 1 || p.pitch >= size.width && p.pitch%element == 0, errInvalidValue)
	return c.newFill(place{p.to, p.pitch, 0}, size, bytesOf([]uint32{p.value})[:element]...)
}

// driverMemory is a CUmemorytype with the three fields that it chooses from.
type driverMemory struct {
	kind         uint32
	host, device uint64
	array        handle
}

const (
	inHostMemory = 1 + iota
	inDeviceMemory
	inArray
	inAnyMemory
)

// driverCopy is a CUDA_MEMCPY3D or a CUDA_MEMCPY3D_PEER. Its x and width count bytes, in an array too.
type driverCopy struct {
	from, to driverCopyEnd
	size     extent
}

type driverCopyEnd struct {
	at               position
	level            uint64
	memory           driverMemory
	_, pitch, height uint64
}

type driverCopy2D struct {
	from, to      driverCopyEnd2D
	width, height uint64
}

type driverCopyEnd2D struct {
	x, y   uint64
	memory driverMemory
	pitch  uint64
}

func (e driverCopyEnd2D) deepen() driverCopyEnd {
	return driverCopyEnd{at: position{e.x, e.y, 0}, memory: e.memory, pitch: e.pitch}
}

func (c *call) newDriverCopy(p driverCopy) *copyWork {
	if p.size.empty() {
		return &copyWork{size: p.size}
	}
	return c.newCopy(p.to.place(c, p.size), p.from.place(c, p.size), p.size, inferredKind)
}

func (e driverCopyEnd) place(c *call, size extent) place {
	require(e.level == 0 && e.memory.kind >= inHostMemory && e.memory.kind <= inAnyMemory, errInvalidValue)
	if e.memory.kind == inArray {
		return c.arrayBox(e.memory.array, e.at, size)
	}
	pointer := pitchedPointer{address: e.memory.device, pitch: e.pitch, height: e.height}
	if e.memory.kind == inHostMemory {
		pointer.address = e.memory.host
	}
	if pointer.pitch == 0 {
		pointer.pitch = size.width
	}
	if pointer.height == 0 {
		pointer.height = size.height
	}
	start := pointer.place(e.at, size, errInvalidValue)
	require(e.memory.kind != inDeviceMemory || c.holder(start, size) != nil, errInvalidValue)
	return start
}
