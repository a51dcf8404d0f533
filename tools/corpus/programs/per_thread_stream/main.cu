// Built with --default-stream per-thread, so every call goes through its _ptsz or _ptds entry point and stream 0 is
// the thread's own.
#include <cstdio>
#include <cstdlib>
#include <thread>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

constexpr int n = 256;
__constant__ int bias[2];
__global__ void add(int *values, int id) { values[threadIdx.x] += bias[id] + threadIdx.x; }

static unsigned long long idOf(cudaStream_t stream) {
  unsigned long long id;
  CHECK(cudaStreamGetId(stream, &id));
  return id;
}

struct Outcome {
  unsigned long long stream;
  int first, last;
};

static void work(int id, Outcome *outcome) {
  int *values, host[n], amount = 1000 * (id + 1);
  cudaEvent_t done;
  CHECK(cudaEventCreate(&done));
  CHECK(cudaMallocAsync(&values, sizeof host, 0));
  CHECK(cudaMemset(values, id, sizeof host));
  CHECK(cudaMemcpyToSymbol(bias, &amount, sizeof amount, id * sizeof(int)));
  add<<<1, n>>>(values, id);
  void *arguments[] = {&values, &id};
  CHECK(cudaLaunchKernel(reinterpret_cast<void *>(add), 1, n, arguments));
  CHECK(cudaEventRecord(done));
  CHECK(cudaStreamWaitEvent(cudaStreamLegacy, done));
  CHECK(cudaMemcpyAsync(host, values, sizeof host, cudaMemcpyDeviceToHost, cudaStreamLegacy));
  CHECK(cudaStreamSynchronize(cudaStreamLegacy));
  CHECK(cudaFreeAsync(values, 0));
  CHECK(cudaStreamSynchronize(0));
  *outcome = {idOf(0), host[0], host[n - 1]};
}

int main() {
  Outcome outcomes[2];
  work(0, &outcomes[0]);
  std::thread(work, 1, &outcomes[1]).join();
  for (const Outcome &outcome : outcomes) printf("values %d to %d\n", outcome.first, outcome.last);
  printf("stream 0 is the thread's %d, the legacy stream %d, the other thread's %d\n",
         idOf(0) == idOf(cudaStreamPerThread), idOf(0) == idOf(cudaStreamLegacy), idOf(0) == outcomes[1].stream);
}
