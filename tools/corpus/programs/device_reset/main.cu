// cudaDeviceReset delivers what kernels have printed, frees memory, gives variables their initial values and forgets
// settings. The device works afterwards.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

__device__ int counter = 40;
__constant__ int step = 1;

__global__ void advance(int *out) {
  *out = counter += step;
  printf("counter %d, heap %d\n", counter, malloc(6 << 20) != nullptr);
}

static void describe(const char *when, void *pointer) {
  size_t heap, stack;
  cudaFuncAttributes function;
  cudaPointerAttributes attributes;
  CHECK(cudaPointerGetAttributes(&attributes, pointer));
  CHECK(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
  CHECK(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  CHECK(cudaFuncGetAttributes(&function, advance));
  printf("%s: pointer type %d, heap %zu, stack %zu, dynamic shared memory %d\n", when, attributes.type, heap, stack,
         function.maxDynamicSharedSizeBytes);
}

int main() {
  int *out, five = 5, result;
  CHECK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  CHECK(cudaFuncSetAttribute(advance, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  CHECK(cudaMalloc(&out, sizeof(int)));
  CHECK(cudaMemcpyToSymbol(step, &five, sizeof five));
  describe("before", out);
  advance<<<1, 1>>>(out);
  advance<<<1, 1>>>(out);
  CHECK(cudaDeviceReset());
  describe("after", out);
  CHECK(cudaMalloc(&out, sizeof(int)));
  advance<<<1, 1>>>(out);
  CHECK(cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost));
  printf("result %d\n", result);
  CHECK(cudaDeviceReset());
  CHECK(cudaDeviceReset());
}
