extern __constant__ int weights[4];
extern __device__ int total;
extern __managed__ int tallies;
extern __device__ int (*chosenShape)(int, int);

__device__ int area(int width, int height);
__device__ void tally(int value);
__global__ void negate(int *values);

template <class T> __device__ __noinline__ T twice(T x) { return x + x; }
