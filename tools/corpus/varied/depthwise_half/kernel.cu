// A depthwise 3x3 convolution over channels-last half2, with run-time divisions to find each pixel.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

#include <cuda_fp16.h>

extern "C" __global__ void depthwise(int size, int pairs, const half2 *__restrict__ in, const half2 *__restrict__ filter, half2 *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  int channel = t % pairs, x = t / pairs % size, y = t / pairs / size;
  half2 sum = __float2half2_rn(0);
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      if (x + dx >= 0 && x + dx < size && y + dy >= 0 && y + dy < size)
        sum = __hfma2(in[((y + dy) * size + x + dx) * pairs + channel], filter[(3 * dy + dx + 4) * pairs + channel], sum);
  out[t] = __hmax2(sum, __float2half2_rn(0));
}
