// cp.async from the L2 into tiles of shared memory that are dense, swizzled, shifted or padded.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define COPY(name, how, bytes) \
KERNEL name(unsigned *out, const char *x, int lanes, int from_pitch, int to_pitch, int offset, \
            int swizzle, int trips) { \
  __shared__ __align__(128) unsigned s[8192]; \
  unsigned row = threadIdx.x / lanes, lane = threadIdx.x % lanes; \
  unsigned to = __cvta_generic_to_shared(s) + offset + row * to_pitch + (lane ^ (row & swizzle)) * bytes; \
  const char *from = x + blockIdx.x % 32 * 262144 + blockIdx.x / 32 * 256 + row * from_pitch + lane * bytes; \
  _Pragma("unroll 4") for (int t = 0; t < trips; t++) \
    asm volatile("cp.async." how ".shared.global [%0], [%1], " #bytes ";" :: "r"(to), "l"(from) : "memory"); \
  asm volatile("cp.async.wait_all;" ::: "memory"); \
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] = s[(to - __cvta_generic_to_shared(s)) / 4]; }
COPY(past_l1, "cg", 16)
COPY(through_l1, "ca", 16)
COPY(words_through_l1, "ca", 4)
