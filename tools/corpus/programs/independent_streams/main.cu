// Work goes on in one stream while another waits for the host, in a host function and then in a kernel that counts
// its polls.
#include <atomic>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

__global__ void append(int *value, int digit) { *value = *value * 10 + digit; }

__global__ void countUntil(volatile int *stop, volatile unsigned *polls) {
  do *polls = *polls + 1;
  while (!*stop);
}

static std::atomic<bool> released;
static void waitForMain(void *) { while (!released) {} }

int main() {
  cudaStream_t held, free;
  cudaEvent_t passed;
  int *value, seen;
  CHECK(cudaStreamCreateWithFlags(&held, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&free, cudaStreamNonBlocking));
  CHECK(cudaEventCreate(&passed));
  CHECK(cudaMalloc(&value, sizeof(int)));
  CHECK(cudaMemsetAsync(value, 0, sizeof(int), free));
  append<<<1, 1, 0, free>>>(value, 1);
  CHECK(cudaDeviceSynchronize());

  CHECK(cudaLaunchHostFunc(held, waitForMain, nullptr));
  append<<<1, 1, 0, held>>>(value, 3);
  CHECK(cudaEventRecord(passed, held));
  append<<<1, 1, 0, free>>>(value, 2);
  CHECK(cudaStreamSynchronize(free));
  CHECK(cudaStreamWaitEvent(free, passed));
  append<<<1, 1, 0, free>>>(value, 4);
  CHECK(cudaMemcpy(&seen, value, sizeof(int), cudaMemcpyDeviceToHost));
  printf("while held: %d, streams %s", seen, cudaGetErrorName(cudaStreamQuery(held)));
  printf(" and %s\n", cudaGetErrorName(cudaStreamQuery(free)));
  released = true;
  CHECK(cudaStreamSynchronize(free));
  CHECK(cudaMemcpy(&seen, value, sizeof(int), cudaMemcpyDeviceToHost));
  printf("released: %d\n", seen);

  volatile int *words;
  CHECK(cudaMallocHost(const_cast<int **>(&words), 2 * sizeof(int)));
  words[0] = words[1] = 0;
  countUntil<<<1, 1, 0, held>>>(words, reinterpret_cast<volatile unsigned *>(words + 1));
  while (words[1] < 10) {}
  printf("counting: %s\n", cudaGetErrorName(cudaStreamQuery(held)));
  words[0] = 1;
  printf("stopped: %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
