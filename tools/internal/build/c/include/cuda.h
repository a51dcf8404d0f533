/* Stands in front of the toolkit's header under `warpsim build`. */
#pragma GCC system_header
#include_next <cuda.h>

#if CUDA_VERSION >= 13000 && !defined(WARPSIM_CUDA_H) && defined(__cplusplus)
#define WARPSIM_CUDA_H
extern "C++" {
static inline CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, (CUctxCreateParams *)0, flags, device);
}
}
#endif
