#include "parts.h"

__constant__ int weights[4];

static __device__ int offset = 100;
static __device__ __noinline__ int local(int x) { return x * offset; }

__device__ int area(int width, int height) { return local(width * height); }
__device__ int perimeter(int width, int height) { return twice(width + height); }
__device__ int (*chosenShape)(int, int) = perimeter;
