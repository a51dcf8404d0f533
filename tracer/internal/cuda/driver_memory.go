package cuda

func init() {
	addContextCalls(calls{
		"cuMemAlloc_v2": func(c *call, out ptr[uint64], size uint64) {
			require(size > 0, errInvalidValue)
			out.set(c, c.allocate(size))
		},
		"cuMemAllocPitch_v2": func(c *call, out, pitch ptr[uint64], width, height uint64, element uint32) {
			require(width > 0 && height > 0 && (element == 4 || element == 8 || element == 16), errInvalidValue)
			allocatePitched(c, out, pitch, width, height)
		},
		"cuMemAllocManaged": func(c *call, out ptr[uint64], size uint64, flags uint32) {
			require(size > 0, errInvalidValue)
			allocateManaged(c, out, size, flags)
		},
		"cuMemAllocHost_v2":                      sameAs("cudaMallocHost"),
		"cuMemHostAlloc":                         sameAs("cudaHostAlloc"),
		"cuMemHostRegister cuMemHostRegister_v2": sameAs("cudaHostRegister"),
		"cuMemGetInfo_v2":                        sameAs("cudaMemGetInfo"),
	})
	driverAPI.add(calls{
		"cuMemFree_v2":                 sameAs("cudaFree"),
		"cuMemFreeHost":                sameAs("cudaFreeHost"),
		"cuMemHostUnregister":          sameAs("cudaHostUnregister"),
		"cuMemHostGetDevicePointer_v2": sameAs("cudaHostGetDevicePointer"),
		"cuMemHostGetFlags":            sameAs("cudaHostGetFlags"),
		"cuMemAllocAsync":              sameAs("cudaMallocAsync"),
		"cuMemAllocFromPoolAsync":      sameAs("cudaMallocFromPoolAsync"),
		"cuMemFreeAsync":               sameAs("cudaFreeAsync"),
		"cuMemAdvise":                  sameAs("cudaMemAdvise@12"),
		"cuMemPrefetchAsync":           sameAs("cudaMemPrefetchAsync@12"),

		"cuMemGetAddressRange_v2": func(c *call, base, size ptr[uint64], address uint64) {
			a := c.allocations.find(address)
			if base == 0 && size == 0 {
				return
			}
			require(a != nil, errSymbolNotFound)
			base.setIfGiven(c, a.address)
			size.setIfGiven(c, a.size)
		},
		"cuPointerGetAttribute": func(c *call, out ptr[byte], id pointerAttribute, address uint64) {
			value, known := c.pointerAttribute(id, address)
			require(known, errInvalidValue)
			out.set(c, value...)
		},
		"cuPointerGetAttributes": func(c *call, count uint32, ids ptr[pointerAttribute], outs ptr[ptr[byte]], address uint64) {
			for i, out := range outs.list(c, uint64(count)) {
				value, _ := c.pointerAttribute(ids.list(c, uint64(count))[i], address)
				out.set(c, value...)
			}
		},
		"cuPointerSetAttribute": setPointerAttribute,
	})
	addTwins("MemAdvise_v2", "MemPrefetchAsync_v2", "MemRangeGetAttribute", "MemRangeGetAttributes",
		"MemPoolCreate", "MemPoolDestroy", "MemPoolGetAttribute", "MemPoolSetAttribute", "MemPoolTrimTo",
		"MemPoolGetAccess", "MemPoolSetAccess", "DeviceGetDefaultMemPool", "DeviceGetMemPool", "DeviceSetMemPool",
		"MemGetDefaultMemPool", "MemGetMemPool", "MemSetMemPool",
		"MemPrefetchBatchAsync", "MemDiscardBatchAsync", "MemDiscardAndPrefetchBatchAsync")
}

// pointerAttribute is a CUpointer_attribute.
type pointerAttribute uint32

const (
	pointerContext pointerAttribute = 1 + iota
	pointerMemoryType
	pointerOnDevice
	pointerOnHost
	_ // tokens for peers, which only kernel modules use
	pointerSyncsCopies
	pointerBufferID
	pointerIsManaged
	pointerDevice
	pointerSuitsIPC
	pointerRangeStart
	pointerRangeSize
	pointerIsMapped
	pointerHandleTypes
	pointerSuitsRDMA
	pointerAccess
	pointerPool
	pointerMappingSize
	pointerMappingStart
	pointerBlockID
	pointerSuitsDecompression
)

// syncedMemory has the allocations with CU_POINTER_ATTRIBUTE_SYNC_MEMOPS. Our copies are synchronous without it.
type syncedMemory struct{ handles[allocation] }

// pointerAttribute returns an attribute's bytes. If the pointer has no such attribute they are the default value.
func (c *call) pointerAttribute(id pointerAttribute, address uint64) (value []byte, known bool) {
	a := c.allocations.find(address)
	if known = a != nil; !known {
		a, address = &allocation{}, 0
	}
	word := func(v uint64) ([]byte, bool) { return bytesOf([]uint64{v}), known }
	number := func(v int32) ([]byte, bool) { return bytesOf([]int32{v}), known }
	switch id {
	case pointerContext:
		return word(uint64(a.owner.handleOrNull()))
	case pointerMemoryType:
		return number(int32(min(a.kind, deviceMemory)))
	case pointerOnDevice:
		if a.registered && a.buffer == nil {
			c.idleDevice()
			c.mirror(a)
		}
		return word(address)
	case pointerOnHost:
		if a.kind == deviceMemory {
			address, known = 0, false
		}
		return word(address)
	case pointerSyncsCopies:
		return number(oneIf(a.kind == managedMemory || known && stateOf[syncedMemory](c.process).objects[handle(a.address)] == a))
	case pointerBufferID, pointerBlockID:
		return word(uint64(a.id))
	case pointerIsManaged:
		return number(oneIf(a.kind == managedMemory))
	case pointerDevice:
		return number(noDevice * oneIf(!known))
	case pointerSuitsIPC, pointerSuitsRDMA, pointerSuitsDecompression:
		return number(0)
	case pointerRangeStart, pointerMappingStart:
		return word(a.address)
	case pointerRangeSize, pointerMappingSize:
		return word(a.size)
	case pointerIsMapped:
		return number(oneIf(known))
	case pointerHandleTypes:
		return word(0)
	case pointerAccess:
		return number(readWriteAccess * oneIf(known))
	case pointerPool:
		return word(uint64(c.pools().keyOf(a.pool)))
	}
	fail(errInvalidValue)
	return nil, false
}

func setPointerAttribute(c *call, value ptr[int32], id pointerAttribute, address uint64) {
	a := c.allocations.find(address)
	require(a != nil, errInvalidValue)
	require(id == pointerSyncsCopies, errInvalidValue)
	synced := stateOf[syncedMemory](c.process)
	if delete(synced.objects, handle(a.address)); value.get(c) != 0 {
		synced.put(handle(a.address), a)
	}
}
