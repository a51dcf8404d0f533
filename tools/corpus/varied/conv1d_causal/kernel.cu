// A causal convolution of width 4 along time, with a SiLU, over halves.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu
#include <cuda_fp16.h>

extern "C" __global__ void convolve(int length, const __half *in, const float *weights, __half *out) {
  int channel = blockIdx.y, t = blockIdx.x * blockDim.x + threadIdx.x;
  const __half *row = in + (size_t)channel * length;
  float sum = 0;
  for (int k = 0; k < 4; k++)
    if (t >= k) sum += weights[channel * 4 + k] * __half2float(row[t - k]);
  out[(size_t)channel * length + t] = __float2half(sum / (1 + expf(-sum)));
}
