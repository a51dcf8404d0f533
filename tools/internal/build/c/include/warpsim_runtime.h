/* What CUDA 13 removed from the runtime API, in terms of what remains. */
#if CUDART_VERSION >= 13000 && !defined(WARPSIM_RUNTIME_H)
#define WARPSIM_RUNTIME_H

#define WARPSIM_CALL static __inline__ __attribute__((unused)) cudaError_t

WARPSIM_CALL cudaThreadSynchronize(void) { return cudaDeviceSynchronize(); }
WARPSIM_CALL cudaThreadExit(void) { return cudaDeviceReset(); }
WARPSIM_CALL cudaThreadSetLimit(enum cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
WARPSIM_CALL cudaThreadGetLimit(size_t *value, enum cudaLimit limit) { return cudaDeviceGetLimit(value, limit); }
WARPSIM_CALL cudaThreadSetCacheConfig(enum cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }
WARPSIM_CALL cudaThreadGetCacheConfig(enum cudaFuncCache *config) { return cudaDeviceGetCacheConfig(config); }

/* Our copy of driver_types.h defines this, and has the fields. */
#ifdef WARPSIM_OLD_PROPERTIES
WARPSIM_CALL warpsimGetDeviceProperties(struct cudaDeviceProp *p, int device) {
  cudaError_t error = cudaGetDeviceProperties(p, device);
#define WARPSIM_ASK(field, name) if (error == cudaSuccess) error = cudaDeviceGetAttribute(&p->field, name, device)
  WARPSIM_ASK(clockRate, cudaDevAttrClockRate);
  WARPSIM_ASK(memoryClockRate, cudaDevAttrMemoryClockRate);
  WARPSIM_ASK(deviceOverlap, cudaDevAttrGpuOverlap);
  WARPSIM_ASK(kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
  WARPSIM_ASK(computeMode, cudaDevAttrComputeMode);
  WARPSIM_ASK(maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
  WARPSIM_ASK(singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#undef WARPSIM_ASK
  if (error == cudaSuccess) p->cooperativeMultiDeviceLaunch = 0;
  return error;
}
#define cudaGetDeviceProperties warpsimGetDeviceProperties
#endif

#ifdef __cplusplus
extern "C++" {
static inline cudaMemLocation warpsimLocation(int device) {
  cudaMemLocation location = cudaMemLocation();
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}
WARPSIM_CALL cudaMemPrefetchAsync(const void *memory, size_t bytes, int device, cudaStream_t stream = 0) {
  return cudaMemPrefetchAsync(memory, bytes, warpsimLocation(device), 0, stream);
}
WARPSIM_CALL cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(memory, bytes, advice, warpsimLocation(device));
}

/* The graph calls gained a parameter for the data of edges. */
WARPSIM_CALL cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                      size_t count) {
  return cudaGraphAddDependencies(graph, from, to, 0, count);
}
WARPSIM_CALL cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                         size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, 0, count);
}
WARPSIM_CALL cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count) {
  return cudaGraphGetEdges(graph, from, to, 0, count);
}
WARPSIM_CALL cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
  return cudaGraphNodeGetDependencies(node, nodes, 0, count);
}
WARPSIM_CALL cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count) {
  return cudaGraphNodeGetDependentNodes(node, nodes, 0, count);
}
WARPSIM_CALL cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
                              cudaGraphNodeParams *parameters) {
  return cudaGraphAddNode(node, graph, after, 0, count, parameters);
}
}
#endif

#undef WARPSIM_CALL
#endif
