// Three files compiled with -rdc=true: calls, variables, constants and function pointers cross between them, each has
// a static function and variable of the same name, and all instantiate one template.
#include <cstdio>
#include <cstdlib>

#include "parts.h"

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

static __device__ int offset = 1;
static __device__ __noinline__ int local(int x) { return x + offset; }

__global__ void measure(int *out) {
  int i = threadIdx.x;
  out[i] = twice(local(i)) + area(i, 3) + chosenShape(i, weights[i % 4]);
  tally(out[i]);
}

int main() {
  int *out, values[64], sum, calls;
  const int newWeights[4] = {2, 3, 5, 7};
  CHECK(cudaMalloc(&out, sizeof values));
  CHECK(cudaMemcpyToSymbol(weights, newWeights, sizeof newWeights));
  measure<<<1, 64>>>(out);
  negate<<<1, 32>>>(out);
  CHECK(cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  calls = tallies;
  printf("values %d %d %d %d, total %d after %d calls\n", values[0], values[5], values[31], values[63], sum, calls);
}
