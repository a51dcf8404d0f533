// Runge-Kutta steps of 40 coupled equations under a bound of 96 registers, so that ptxas spills.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

constexpr int N = 40;

__device__ __forceinline__ void slope(const float *x, float *out) {
#pragma unroll
  for (int k = 0; k < N; k++) out[k] = (x[(k + 1) % N] - x[(k + N - 2) % N]) * x[(k + N - 1) % N] - x[k] + 8;
}

extern "C" __global__ void __maxnreg__(96) advance(int steps, float h, float *states) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  float x[N], sum[N], trial[N], d[N];
#pragma unroll
  for (int k = 0; k < N; k++) x[k] = states[k * n + i];
#pragma unroll 1
  for (int step = 0; step < steps; step++) {
#pragma unroll
    for (int k = 0; k < N; k++) trial[k] = x[k], sum[k] = 0;
#pragma unroll 1
    for (int stage = 0; stage < 4; stage++) {
      slope(trial, d);
      float weight = stage == 1 || stage == 2 ? 2 : 1, ahead = stage == 2 ? h : h / 2;
#pragma unroll
      for (int k = 0; k < N; k++) sum[k] += weight * d[k], trial[k] = x[k] + ahead * d[k];
    }
#pragma unroll
    for (int k = 0; k < N; k++) x[k] += h / 6 * sum[k];
  }
#pragma unroll
  for (int k = 0; k < N; k++) states[k * n + i] = x[k];
}
