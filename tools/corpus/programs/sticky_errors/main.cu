// A kernel's fault gives its error to the next wait and to every later call that needs the context. Each fault has a
// process of its own, forked before the first CUDA call. A process forked after that call cannot use CUDA.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

enum Fault { wild, misaligned, trapped, asserted, faults };

__global__ void misbehave(char *memory, Fault fault) {
  if (fault == wild) *reinterpret_cast<int *>(size_t(memory) & 0xff) = 1;
  if (fault == misaligned) *reinterpret_cast<int *>(memory + 1) = 1;
  if (fault == trapped) __trap();
  assert(fault != asserted);
}

static void suffer(Fault fault) {
  char *memory, byte;
  int number;
  cudaStream_t stream;
  CHECK(cudaMalloc(&memory, 64));
  misbehave<<<1, 1>>>(memory, fault);
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%s, %s\n ", cudaGetErrorName(error), cudaGetErrorString(error));
  printf(" last error %d", cudaGetLastError());
  printf(" and again %d", cudaGetLastError());
  printf(", malloc %d", cudaMalloc(&memory, 64));
  printf(", copy %d", cudaMemcpy(&byte, memory, 1, cudaMemcpyDeviceToHost));
  printf(", stream %d", cudaStreamCreate(&stream));
  misbehave<<<1, 1>>>(memory, faults);
  printf(", launch %d", cudaGetLastError());
  printf(", count %d", cudaGetDeviceCount(&number));
  printf(", attribute %d", cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
  printf(", set device %d", cudaSetDevice(0));
  printf(", reset %d", cudaDeviceReset());
  printf(", malloc %d\n", cudaMalloc(&memory, 64));
}

template <class Function> static void inChild(Function function) {
  fflush(stdout);
  if (fork() == 0) {
    function();
    fflush(stdout);
    _exit(0);
  }
  wait(nullptr);
}

int main() {
  for (Fault fault : {wild, misaligned, trapped, asserted}) inChild([=] { suffer(fault); });
  char *memory;
  CHECK(cudaMalloc(&memory, 64));
  inChild([&] { printf("forked late: %s\n", cudaGetErrorName(cudaMalloc(&memory, 64))); });
  misbehave<<<1, 1>>>(memory, faults);
  printf("the parent: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
