// A barrier across 64 resident blocks, made of a counter and a spin. In each round a block mixes in what two others,
// one before it and one after it, wrote in the last round.
// nvcc -O3 -arch=sm_90 -lineinfo -ptx kernel.cu

// The counter only grows, so barrier k is passed once it reaches k times the number of blocks.
__device__ void grid_sync(unsigned *arrivals, unsigned goal) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrivals, 1);
    while (*(volatile unsigned *)arrivals < goal) {}
    __threadfence();
  }
  __syncthreads();
}

// Rounds use the two halves of `mail` in turn, so a block never overwrites what a slower one has yet to read.
extern "C" __global__ void exchange(int rounds, const unsigned *x, unsigned *mail, unsigned *arrivals, unsigned *y) {
  int n = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = x[i];
  for (int round = 1; round <= rounds; round++) {
    unsigned *half = mail + (round & 1) * n;
    half[i] = v;
    grid_sync(arrivals, round * gridDim.x);
    int reach = round * blockDim.x + 1;
    v = v * 2654435761u + (half[(i + reach) % n] ^ half[(i + n - reach) % n] >> 3);
  }
  y[i] = v;
}
