#include <cstdio>
#include <cuda_runtime_api.h>

void launch(int *out);

int main() {
  cudaDeviceProp properties;
  int clockRate, *out;
  cudaGetDeviceProperties(&properties, 0);
  cudaDeviceGetAttribute(&clockRate, cudaDevAttrClockRate, 0);
  cudaMallocManaged((void **)&out, 8, cudaMemAttachGlobal);
  launch(out);
  if (cudaMemPrefetchAsync(out, 8, cudaCpuDeviceId, 0) || cudaThreadSynchronize()) return 1;
  printf("sum %d, odd %x, clock %s\n", out[0], out[1], clockRate > 0 && properties.clockRate == clockRate ? "right" : "wrong");
  return cudaThreadExit();
}
