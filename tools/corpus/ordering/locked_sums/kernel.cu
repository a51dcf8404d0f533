// Each block adds its row to one of 32 partial sums under a spin lock, as the backward pass of a layer norm does.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void add_rows(const unsigned *rows, int *locks, unsigned *sums) {
  int group = blockIdx.x % 32;
  unsigned mine = rows[blockIdx.x * blockDim.x + threadIdx.x];
  if (threadIdx.x == 0) {
    while (atomicCAS(&locks[group], 0, 1)) {}
    __threadfence();
  }
  __syncthreads();
  unsigned *sum = &sums[group * blockDim.x + threadIdx.x];
  __stcg(sum, __ldcg(sum) + mine);
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(&locks[group], 0);
  }
}
