// One SM's L1: hits by width and stride, capacity, what a store leaves, and what each hint keeps.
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

LOAD(load_32, unsigned, __ldca)
LOAD(load_64, uint2, __ldca)
LOAD(load_128, uint4, __ldca)
#define OVER(n) _Pragma("unroll 4") for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
KERNEL capacity(unsigned *out, const unsigned *x, unsigned n, unsigned stride) {
  unsigned sum = 0;
  _Pragma("unroll 1") for (int pass = 0; pass < 4; pass++) { OVER(n) sum += __ldca(x + i * stride); __syncthreads(); }
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum;
}
KERNEL after_store(unsigned *out, unsigned *x, unsigned before, unsigned n, unsigned stride) {
  unsigned sum = 0;
  OVER(before) sum += __ldca(x + i);
  __syncthreads();
  OVER(n / stride) x[i * stride] = i;
  __syncthreads();
  OVER(n) sum += __ldca(x + i);
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum;
}
// Each pass reads a table plainly, and then n words with the hint: the same ones, or the next if it advances.
#define HINTED(name, hint) \
KERNEL name(unsigned *out, const unsigned *x, unsigned table, unsigned n, unsigned advance) { \
  unsigned sum = 0, v; \
  _Pragma("unroll 1") for (int pass = 0; pass < 4; pass++) { \
    OVER(table) sum += __ldca(x + i); \
    __syncthreads(); \
    OVER(n) { \
      asm volatile("ld.global." hint ".u32 %0, [%1];" : "=r"(v) : "l"(x + table + pass * advance + i)); sum += v; } \
    __syncthreads(); } \
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = sum; }
HINTED(hint_ca, "ca")
HINTED(hint_cg, "cg")
HINTED(hint_cs, "cs")
HINTED(hint_lu, "lu")
HINTED(hint_cv, "cv")
HINTED(hint_nc, "nc")
HINTED(hint_no_allocate, "L1::no_allocate")
HINTED(hint_evict_first, "L1::evict_first")
HINTED(hint_evict_last, "L1::evict_last")
