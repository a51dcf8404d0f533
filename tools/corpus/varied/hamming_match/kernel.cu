// The nearest of 512 binary descriptors of 256 bits, by population counts and a warp's minimum.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void match(int candidates, const ulonglong2 *__restrict__ queries, const ulonglong2 *__restrict__ known, int *best) {
  int query = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  ulonglong2 p = queries[2 * query], q = queries[2 * query + 1];
  unsigned least = ~0u;
  for (int i = threadIdx.x % 32; i < candidates; i += 32) {
    ulonglong2 a = known[2 * i], b = known[2 * i + 1];
    unsigned bits = __popcll(a.x ^ p.x) + __popcll(a.y ^ p.y) + __popcll(b.x ^ q.x) + __popcll(b.y ^ q.y);
    least = min(least, bits << 16 | i);
  }
  least = __reduce_min_sync(~0u, least);
  if (threadIdx.x % 32 == 0) best[query] = least;
}
