// A thread's own array, updated at indexes that a warp shares or not, as it outgrows the L1.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define ARRAY(n) KERNEL array_##n(unsigned *out, unsigned spread, int trips) { \
  unsigned a[n], sum = 0, at = threadIdx.x * spread; \
  _Pragma("unroll 4") for (int i = 0; i < n; i++) a[(i + trips) % n] = i; \
  _Pragma("unroll 4") for (int t = 0; t < trips; t++, at += 7) { sum += a[at % n]; a[(at + 3) % n] = t; } \
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum; }
ARRAY(16)
ARRAY(128)
