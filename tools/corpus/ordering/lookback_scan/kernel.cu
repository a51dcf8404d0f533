// An inclusive integer scan in one launch by decoupled look-back: a block takes its tile from a ticket, publishes the
// tile's sum, and one warp polls the 32 tiles before it at a time until it meets one whose prefix is known.
// nvcc -O3 -arch=sm_90 -lineinfo -ptx kernel.cu

constexpr int THREADS = 256, WARPS = THREADS / 32;
constexpr unsigned ALL = 0xffffffff;

// A tile's status holds one of these above its 32-bit value, so that one load reads both.
using Status = unsigned long long;
constexpr Status TILE_SUM = 1ull << 32, PREFIX = 2ull << 32;

__device__ unsigned warp_scan(unsigned v) {
  for (int d = 1; d < 32; d <<= 1) {
    unsigned below = __shfl_up_sync(ALL, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

// The sum of all the tiles before this one. The whole of warp 0 calls it.
__device__ unsigned look_back(const volatile Status *status, int tile) {
  unsigned sum = 0;
  for (int other = tile - 1 - (int)threadIdx.x;; other -= 32) {
    Status seen;
    do {
      seen = other >= 0 ? status[other] : PREFIX;
    } while (__any_sync(ALL, seen == 0));
    unsigned known = __ballot_sync(ALL, seen >= PREFIX);
    bool needed = known == 0 || threadIdx.x < __ffs(known);
    unsigned v = needed ? (unsigned)seen : 0;
    for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(ALL, v, d);
    sum += v;
    if (known) return sum;
  }
}

extern "C" __global__ void lookback_scan(const uint4 *__restrict__ x, uint4 *y, volatile Status *status,
                                         unsigned *tickets) {
  __shared__ unsigned ticket, warp_starts[WARPS];
  if (threadIdx.x == 0) ticket = atomicAdd(tickets, 1);
  __syncthreads();
  int tile = ticket, at = tile * THREADS + threadIdx.x;
  uint4 v = x[at];
  v.y += v.x, v.z += v.y, v.w += v.z;
  unsigned through = warp_scan(v.w);
  if (threadIdx.x % 32 == 31) warp_starts[threadIdx.x / 32] = through;
  __syncthreads();
  if (threadIdx.x < 32) {
    unsigned own = threadIdx.x < WARPS ? warp_starts[threadIdx.x] : 0, upto = warp_scan(own);
    if (threadIdx.x == 31) status[tile] = TILE_SUM | upto;
    unsigned before = look_back(status, tile);
    if (threadIdx.x == 31) status[tile] = PREFIX | (before + upto);
    if (threadIdx.x < WARPS) warp_starts[threadIdx.x] = before + upto - own;
  }
  __syncthreads();
  unsigned start = warp_starts[threadIdx.x / 32] + through - v.w;
  y[at] = make_uint4(start + v.x, start + v.y, start + v.z, start + v.w);
}
