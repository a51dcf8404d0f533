// Many waves of blocks that compute for a while: all warps of a block, or only the first.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
KERNEL work(unsigned *out, int trips, int threads) {
  unsigned x = threadIdx.x;
  if (threadIdx.x >= threads) return;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 16; i++) x = x * x + 1;
  if (x == 3 || blockIdx.x + threadIdx.x == 0) out[0] = 1;
}
