// A sum in one launch: each block stores its part and takes a ticket, and the one with the last ticket adds the parts.
// nvcc -O3 -arch=sm_90 -lineinfo -ptx kernel.cu

constexpr int THREADS = 256;

// The result is valid in thread 0.
__device__ unsigned block_sum(unsigned v) {
  __shared__ unsigned warp_sums[THREADS / 32];
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffff, v, d);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = v;
  __syncthreads();
  if (threadIdx.x == 0)
    for (int warp = 1; warp < THREADS / 32; warp++) v += warp_sums[warp];
  return v;
}

// Which block gets which ticket is open, so `taken` records only that each number was handed out once.
extern "C" __global__ void ticket_sum(int n, const unsigned *__restrict__ x, volatile unsigned *parts,
                                      unsigned *tickets, unsigned *taken, unsigned *total) {
  __shared__ bool last;
  unsigned sum = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) sum += x[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    parts[blockIdx.x] = sum;
    __threadfence();
    unsigned ticket = atomicAdd(tickets, 1);
    taken[ticket] += ticket + 1;
    last = ticket == gridDim.x - 1;
  }
  __syncthreads();
  if (!last) return;
  __threadfence();
  sum = 0;
  for (int i = threadIdx.x; i < gridDim.x; i += THREADS) sum += parts[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) *total = sum;
}
