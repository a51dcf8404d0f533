package cuda

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
)

// propertyFields are the fields of a cudaDeviceProp after its name and identifiers, in order, by the attribute that
// each holds. A field has 32 bits, or 64 if marked with *. One marked with @12 or @13 is in that version alone.
const propertyFields = `
TotalGlobalMemory* MaxSharedMemoryPerBlock* MaxRegistersPerBlock WarpSize MaxPitch* MaxThreadsPerBlock
MaxBlockDimX MaxBlockDimY MaxBlockDimZ MaxGridDimX MaxGridDimY MaxGridDimZ ClockRate@12 TotalConstantMemory*
ComputeCapabilityMajor ComputeCapabilityMinor TextureAlignment* TexturePitchAlignment* GpuOverlap@12
MultiProcessorCount KernelExecTimeout@12 Integrated CanMapHostMemory ComputeMode@12
MaxTexture1DWidth MaxTexture1DMipmappedWidth MaxTexture1DLinearWidth@12 MaxTexture2DWidth MaxTexture2DHeight
MaxTexture2DMipmappedWidth MaxTexture2DMipmappedHeight
MaxTexture2DLinearWidth MaxTexture2DLinearHeight MaxTexture2DLinearPitch
MaxTexture2DGatherWidth MaxTexture2DGatherHeight MaxTexture3DWidth MaxTexture3DHeight MaxTexture3DDepth
MaxTexture3DWidthAlt MaxTexture3DHeightAlt MaxTexture3DDepthAlt MaxTextureCubemapWidth
MaxTexture1DLayeredWidth MaxTexture1DLayeredLayers
MaxTexture2DLayeredWidth MaxTexture2DLayeredHeight MaxTexture2DLayeredLayers
MaxTextureCubemapLayeredWidth MaxTextureCubemapLayeredLayers
MaxSurface1DWidth MaxSurface2DWidth MaxSurface2DHeight MaxSurface3DWidth MaxSurface3DHeight MaxSurface3DDepth
MaxSurface1DLayeredWidth MaxSurface1DLayeredLayers
MaxSurface2DLayeredWidth MaxSurface2DLayeredHeight MaxSurface2DLayeredLayers
MaxSurfaceCubemapWidth MaxSurfaceCubemapLayeredWidth MaxSurfaceCubemapLayeredLayers SurfaceAlignment*
ConcurrentKernels EccEnabled PciBusId PciDeviceId PciDomainId TccDriver AsyncEngineCount UnifiedAddressing
MemoryClockRate@12 GlobalMemoryBusWidth L2CacheSize MaxPersistingL2CacheSize MaxThreadsPerMultiProcessor
StreamPrioritiesSupported GlobalL1CacheSupported LocalL1CacheSupported MaxSharedMemoryPerMultiprocessor*
MaxRegistersPerMultiprocessor ManagedMemory IsMultiGpuBoard MultiGpuBoardGroupID HostNativeAtomicSupported
SingleToDoublePrecisionPerfRatio@12 PageableMemoryAccess ConcurrentManagedAccess ComputePreemptionSupported
CanUseHostPointerForRegisteredMem CooperativeLaunch CooperativeMultiDeviceLaunch@12 MaxSharedMemoryPerBlockOptin*
PageableMemoryAccessUsesHostPageTables DirectManagedMemAccessFromHost MaxBlocksPerMultiprocessor
MaxAccessPolicyWindowSize ReservedSharedMemoryPerBlock* HostRegisterSupported SparseCudaArraySupported
HostRegisterReadOnlySupported TimelineSemaphoreInteropSupported MemoryPoolsSupported GPUDirectRDMASupported
GPUDirectRDMAFlushWritesOptions GPUDirectRDMAWritesOrdering MemoryPoolSupportedHandleTypes
DeferredMappingCudaArraySupported IpcEventSupport ClusterLaunch UnifiedFunctionPointers
NumaConfig@13 NumaId@13 MpsEnabled@13 HostNumaId@13 GpuPciDeviceId@13 GpuPciSubsystemId@13
HostNumaMultinodeIpcSupported@13`

// propertyBytes is the whole structure's size in each version. The end is reserved.
var propertyBytes = map[int]int{12: 1032, 13: 1008}

func init() {
	runtimeAPI.add(calls{"cudaGetDeviceProperties cudaGetDeviceProperties_v2": anytime{getProperties}})
}

func (s *server) uuid() [16]byte {
	hash := sha256.Sum256([]byte("warpsim " + s.options.GPU.ProductName()))
	return [16]byte(hash[:16])
}

func getProperties(c *call, out ptr[byte], d device) {
	const nameBytes, fieldsStart = 256, 288
	requireDevices(d)
	data, uuid := make([]byte, propertyBytes[c.library.major]), c.uuid()
	copy(data[:nameBytes-1], c.options.GPU.ProductName())
	copy(data[nameBytes:], uuid[:])
	offset := uint64(fieldsStart)
	for field := range strings.FieldsSeq(propertyFields) {
		field, version, _ := strings.Cut(field, "@")
		if version != "" && version != strconv.Itoa(c.library.major) {
			continue
		}
		name, wide := strings.CutSuffix(field, "*")
		if value := c.attribute(attributeName(name)); wide {
			offset = alignUp(offset, 8) + 8
			binary.LittleEndian.PutUint64(data[offset-8:], uint64(value))
		} else {
			offset += 4
			binary.LittleEndian.PutUint32(data[offset-4:], uint32(value))
		}
	}
	out.set(c, data...)
}
