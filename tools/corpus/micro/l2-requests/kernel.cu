// L2 hits by sectors in a request and by SMs; lines that all SMs read; prefetch sizes; DRAM under rising load.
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
LOAD(load_128, uint4, __ldcg)
#define WIDE(size) __device__ unsigned with_##size(const unsigned *p) { \
  unsigned v; asm volatile("ld.global.L2::" #size "B.u32 %0, [%1];" : "=r"(v) : "l"(p)); return v; } \
  LOAD(prefetch##size##_32, unsigned, with_##size)
WIDE(128)
WIDE(256)

#define PASSES(name, load) KERNEL name(unsigned *out, const uint4 *x, unsigned table, unsigned n) { \
  unsigned sum = 0, first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x; \
  _Pragma("unroll 1") for (int pass = 0; pass < 3; pass++) { \
    for (unsigned i = first; i < table; i += threads) sum += fold(__ldcg(x + i)); \
    for (unsigned i = first; i < n; i += threads) sum += fold(load(x + table + pass * n + i)); } \
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum; }
PASSES(table_and_stream, __ldcg)
PASSES(table_and_hinted_stream, __ldcs)
