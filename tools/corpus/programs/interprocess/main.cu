// Two processes share device memory and an event. Each forks off before the first CUDA call.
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

__global__ void append(int *values, int digit) { values[threadIdx.x] = values[threadIdx.x] * 10 + digit + threadIdx.x; }

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t ready;
};

static void borrow(const Handles &handles) {
  int *values;
  cudaEvent_t ready;
  cudaPointerAttributes attributes;
  CHECK(cudaIpcOpenEventHandle(&ready, handles.ready));
  CHECK(cudaIpcOpenMemHandle(reinterpret_cast<void **>(&values), handles.memory, cudaIpcMemLazyEnablePeerAccess));
  CHECK(cudaPointerGetAttributes(&attributes, values));
  CHECK(cudaStreamWaitEvent(0, ready));
  append<<<1, 4>>>(values, 2);
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaIpcCloseMemHandle(values));
  printf("borrowed memory of type %d\n", attributes.type);
}

int main() {
  int ends[2], *values, *pinned, host[4];
  Handles handles, unused;
  if (pipe(ends) != 0) return 1;
  if (fork() == 0) {
    close(ends[1]);
    if (read(ends[0], &handles, sizeof handles) == sizeof handles) borrow(handles);
    return 0;
  }
  cudaEvent_t ready, plain;
  CHECK(cudaMalloc(&values, sizeof host));
  CHECK(cudaMemset(values, 0, sizeof host));
  CHECK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming | cudaEventInterprocess));
  CHECK(cudaIpcGetMemHandle(&handles.memory, values));
  CHECK(cudaIpcGetEventHandle(&handles.ready, ready));
  append<<<1, 4>>>(values, 1);
  CHECK(cudaEventRecord(ready));
  if (write(ends[1], &handles, sizeof handles) != sizeof handles) return 1;
  wait(nullptr);
  CHECK(cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost));
  printf("values %d %d %d %d\n", host[0], host[1], host[2], host[3]);

  CHECK(cudaMallocHost(&pinned, 4));
  CHECK(cudaEventCreate(&plain));
  printf("pinned memory: %s\n", cudaGetErrorName(cudaIpcGetMemHandle(&unused.memory, pinned)));
  printf("a plain event: %s\n", cudaGetErrorName(cudaIpcGetEventHandle(&unused.ready, plain)));
  printf("its own memory: %s\n",
         cudaGetErrorName(cudaIpcOpenMemHandle(reinterpret_cast<void **>(&pinned), handles.memory, 1)));
  printf("closing that: %s\n", cudaGetErrorName(cudaIpcCloseMemHandle(values)));
}
