// A network of 16, 32 and 4 units for each thread, unrolled in registers, with weights in shared memory.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void __launch_bounds__(128) infer(int n, const float *weights, const float *in, float4 *out) {
  __shared__ float w[16 * 32 + 32 * 4];
  for (int i = threadIdx.x; i < 640; i += 128) w[i] = weights[i];
  __syncthreads();
  int i = blockIdx.x * 128 + threadIdx.x;
  float x[16], y[4] = {};
#pragma unroll
  for (int k = 0; k < 16; k++) x[k] = in[k * n + i];
#pragma unroll
  for (int h = 0; h < 32; h++) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 16; k++) sum += w[h * 16 + k] * x[k];
#pragma unroll
    for (int k = 0; k < 4; k++) y[k] += w[512 + h * 4 + k] * fmaxf(sum, 0);
  }
  out[i] = make_float4(y[0], y[1], y[2], y[3]);
}
