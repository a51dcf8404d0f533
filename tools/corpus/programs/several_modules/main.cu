// Two files compiled on their own, so each is a module, with a kernel and variables of the same names.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

void applyOther(int *value, int factor);

static __constant__ int scale = 3;
static __device__ int launches;
static __global__ void apply(int *value) { *value = *value * scale + ++launches; }

int main() {
  int *value, result = 1, count;
  CHECK(cudaMalloc(&value, sizeof(int)));
  CHECK(cudaMemcpy(value, &result, sizeof(int), cudaMemcpyHostToDevice));
  for (int round = 0; round < 3; round++) {
    apply<<<1, 1>>>(value);
    applyOther(value, 10 + round);
    CHECK(cudaMemcpy(&result, value, sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
    printf("round %d: %d after %d launches\n", round, result, count);
  }
}
