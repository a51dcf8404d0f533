// An Adam update with bf16 gradients and weights: four streams in and four out, with an exact root.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu
#include <cuda_bf16.h>

extern "C" __global__ void adam(int n, float rate, const __nv_bfloat16 *gradients, float *weights, float *means,
                                float *squares, __nv_bfloat16 *rounded) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float g = __bfloat162float(gradients[i]);
    float m = means[i] = 0.9f * means[i] + 0.1f * g, v = squares[i] = 0.999f * squares[i] + 0.001f * g * g;
    float w = weights[i] -= rate * m / (sqrtf(v) + 1e-8f);
    rounded[i] = __float2bfloat16(w);
  }
}
