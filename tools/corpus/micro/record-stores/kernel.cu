// Each thread stores every word of its own record, with or without loading it first, by size and by occupancy.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define RECORD(name, words, loads) KERNEL name(unsigned *out, unsigned *x) { \
  unsigned *record = x + (blockIdx.x * blockDim.x + threadIdx.x) * words, v[words]; \
  _Pragma("unroll") for (int i = 0; i < words; i++) v[i] = loads ? record[i] : threadIdx.x; \
  _Pragma("unroll") for (int i = 0; i < words; i++) record[i] = v[i] + v[words - 1 - i] + i; }
RECORD(set_2, 2, 0)
RECORD(set_3, 3, 0)
RECORD(set_6, 6, 0)
RECORD(update_2, 2, 1)
RECORD(update_3, 3, 1)
RECORD(update_4, 4, 1)
RECORD(update_6, 6, 1)
RECORD(update_10, 10, 1)
RECORD(update_16, 16, 1)
