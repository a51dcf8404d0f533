// Positive values are counted and packed within each block, by ballots and a scan over warps.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void compact(const int *in, int *out, int *counts) {
  __shared__ int starts[17];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32, v = in[blockIdx.x * 512 + threadIdx.x];
  unsigned kept = __ballot_sync(~0u, v > 0);
  if (lane == 0) starts[warp + 1] = __popc(kept);
  __syncthreads();
  if (threadIdx.x == 0) {
    starts[0] = 0;
    for (int w = 1; w <= 16; w++) starts[w] += starts[w - 1];
    counts[blockIdx.x] = starts[16];
  }
  __syncthreads();
  if (v > 0) out[blockIdx.x * 512 + starts[warp] + __popc(kept & ((1u << lane) - 1))] = v;
}
