// Stores from one SM and from all, by width and stride; stores that share sectors; how much stays dirty.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define WALK unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * stride; \
  _Pragma("unroll 8") for (int t = 0; t < trips; t++, at += step)
#define HOW unsigned stride, unsigned step, int trips, unsigned mask

#define FILL(name, T, value) KERNEL name(unsigned *out, T *x, HOW) { WALK x[at & mask] = value; }
FILL(store_8, unsigned char, trips)
FILL(store_16, unsigned short, trips)
FILL(store_32, unsigned, trips)
FILL(store_128, uint4, make_uint4(trips, trips, trips, trips))
