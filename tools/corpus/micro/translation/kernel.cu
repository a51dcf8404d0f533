// One thread's dependent loads, each on another page of a growing set; then gathers over up to 1 GiB.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define WALK unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * stride; \
  _Pragma("unroll 8") for (int t = 0; t < trips; t++, at += step)
#define HOW unsigned stride, unsigned step, int trips, unsigned mask

__device__ unsigned fold(unsigned v) { return v; }
__device__ unsigned fold(uint2 v) { return v.x ^ v.y; }
__device__ unsigned fold(uint4 v) { return v.x ^ v.y ^ v.z ^ v.w; }
#define LOAD(name, T, load) KERNEL name(unsigned *out, const T *x, HOW) { \
  unsigned sum = 0; WALK sum += fold(load(x + (at & mask))); out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum; }

LOAD(load_32, unsigned, __ldcg)
KERNEL chase(unsigned *out, const unsigned *x, unsigned step, unsigned count, int trips) {
  unsigned v = 0;
  for (int t = 0; t < trips; t++)
#pragma unroll 1
    for (unsigned i = 0; i < count; i++) v = __ldcg(x + i * step + v);
  out[0] += v + 1;
}
