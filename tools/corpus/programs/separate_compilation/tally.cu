#include "parts.h"

__device__ int total = 5;
__managed__ int tallies;

static __device__ int offset = 7;
static __device__ __noinline__ int local(int x) { return x - offset; }

__device__ void tally(int value) {
  atomicAdd(&total, local(value));
  atomicAdd(&tallies, 1);
}

__global__ void negate(int *values) { values[threadIdx.x] = -twice(values[threadIdx.x]) + weights[3]; }
