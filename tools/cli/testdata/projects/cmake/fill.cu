#include <cstdio>

__global__ void fill(int *out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  fill<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  printf("compiled for %d\n", *out);
}
