// Rotary position embedding in place, over pairs of bf16, with exact sines and cosines.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu
#include <cuda_bf16.h>

extern "C" __global__ void turn(int heads, __nv_bfloat162 *x) {
  int pair = threadIdx.x, token = blockIdx.x;
  float sine, cosine;
  sincosf(token * powf(10000, pair / -64.0f), &sine, &cosine);
  for (int head = threadIdx.y; head < heads; head += blockDim.y) {
    __nv_bfloat162 *at = x + ((size_t)token * heads + head) * 64 + pair;
    float2 v = __bfloat1622float2(*at);
    *at = __floats2bfloat162_rn(v.x * cosine - v.y * sine, v.x * sine + v.y * cosine);
  }
}
