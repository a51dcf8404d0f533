// A matrix of 4-bit weights with a scale for each group, times a vector of halves.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu
#include <cuda_fp16.h>

extern "C" __global__ void multiply(int groups, const uint4 *weights, const __half *scales, const __half2 *x, float *y) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int g = threadIdx.x; g < groups; g += 32) {
    uint4 packed = weights[row * groups + g];
    unsigned words[4] = {packed.x, packed.y, packed.z, packed.w};
    float part = 0;
    for (int pair = 0; pair < 16; pair++) {
      int byte = words[pair / 4] >> 8 * (pair % 4);
      float2 v = __half22float2(x[pair * groups + g]);
      part += ((byte & 15) - 8) * v.x + ((byte >> 4 & 15) - 8) * v.y;
    }
    sum += part * __half2float(scales[row * groups + g]);
  }
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x == 0) y[row] = sum;
}
