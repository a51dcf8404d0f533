// A complex filter of 64 taps, with its window in shared memory and four outputs for each thread.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void filter(int taps, const float2 *in, const float2 *__restrict__ weights, float2 *out) {
  __shared__ float2 window[512 + 64];
  int start = blockIdx.x * 512;
  for (int i = threadIdx.x; i < 512 + taps; i += 128) window[i] = in[start + i];
  __syncthreads();
  float2 sums[4] = {};
  for (int t = 0; t < taps; t++) {
    float2 w = weights[t];
    for (int k = 0; k < 4; k++) {
      float2 v = window[threadIdx.x + 128 * k + t];
      sums[k].x += v.x * w.x - v.y * w.y, sums[k].y += v.x * w.y + v.y * w.x;
    }
  }
  for (int k = 0; k < 4; k++) out[start + threadIdx.x + 128 * k] = sums[k];
}
