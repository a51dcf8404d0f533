// Atomics by type, with and without a result: on one word, in order, and scattered.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define WALK unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * stride; \
  _Pragma("unroll 8") for (int t = 0; t < trips; t++, at += step)
#define HOW unsigned stride, unsigned step, int trips, unsigned mask

#define UPDATE(name, T, operation) KERNEL name(unsigned *out, T *x, HOW) { \
  T kept = 0; WALK { T *p = x + (at & mask); operation; } if (kept == T(-12345)) out[0] = 1; }
UPDATE(add_32, unsigned, atomicAdd(p, t))
UPDATE(fetch_add_32, unsigned, kept += atomicAdd(p, threadIdx.x))
UPDATE(add_float_32, float, atomicAdd(p, 0.0f))
UPDATE(add_float_64, double, atomicAdd(p, 0.0))
UPDATE(swap_32, unsigned, kept += atomicCAS(p, 12345, 12345))
