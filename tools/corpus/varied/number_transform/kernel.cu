// A number-theoretic transform of 1024 points in shared memory, with Montgomery products.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

constexpr unsigned PRIME = 998244353, INVERSE = 998244351;

__device__ unsigned product(unsigned a, unsigned b) {
  unsigned long long wide = (unsigned long long)a * b;
  unsigned r = (wide + (unsigned long long)((unsigned)wide * INVERSE) * PRIME) >> 32;
  return min(r, r - PRIME);
}

extern "C" __global__ void transform(const unsigned *roots, unsigned *data) {
  __shared__ unsigned points[1024];
  data += blockIdx.x * 1024;
  for (int i = threadIdx.x; i < 1024; i += 256) points[__brev(i) >> 22] = data[i];
  for (int span = 1; span < 1024; span *= 2) {
    __syncthreads();
    for (int i = threadIdx.x; i < 512; i += 256) {
      int within = i & (span - 1), at = 2 * i - within;
      unsigned a = points[at], b = product(points[at + span], roots[span + within]);
      points[at] = min(a + b, a + b - PRIME);
      points[at + span] = min(a - b, a - b + PRIME);
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 1024; i += 256) data[i] = points[i];
}
