static __constant__ int scale;
static __device__ int launches = 1000;
static __global__ void apply(int *value) { *value = *value * scale - ++launches; }

void applyOther(int *value, int factor) {
  cudaMemcpyToSymbol(scale, &factor, sizeof factor);
  apply<<<1, 1>>>(value);
}
