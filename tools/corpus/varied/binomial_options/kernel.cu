// Binomial trees of 512 steps, one for each block: a shrinking loop between barriers.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void price(int steps, const float *spots, float *out) {
  __shared__ float values[2][513];
  float spot = spots[blockIdx.x];
  for (int i = threadIdx.x; i <= steps; i += blockDim.x) values[0][i] = fmaxf(spot * expf(0.01f * (2 * i - steps)) - 50, 0);
  for (int step = 0; step < steps; step++) {
    __syncthreads();
    const float *from = values[step & 1];
    for (int i = threadIdx.x; i < steps - step; i += blockDim.x) values[~step & 1][i] = 0.4995f * from[i] + 0.5004f * from[i + 1];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = values[steps & 1][0];
}
