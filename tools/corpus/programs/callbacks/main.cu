// Host functions and stream callbacks run in stream order on a thread of their own. One that waits for the main thread
// holds back its stream, and not the calls that feed it.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

__global__ void append(int *value, int digit) { *value = *value * 10 + digit; }

static cudaStream_t stream;
static int *value;
static std::thread::id mainThread;
static std::atomic<bool> released;

static void appendOnHost(void *digit) { *value = *value * 10 + int(size_t(digit)); }
static void waitForMain(void *) { while (!released) std::this_thread::yield(); }

static void report(cudaStream_t given, cudaError_t status, void *name) {
  printf("%s: value %d, %s, same stream %d, main thread %d\n", static_cast<const char *>(name), *value,
         cudaGetErrorName(status), given == stream, std::this_thread::get_id() == mainThread);
}

int main() {
  mainThread = std::this_thread::get_id();
  cudaEvent_t before, after;
  int *copy, *copied;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&before));
  CHECK(cudaEventCreate(&after));
  CHECK(cudaMallocHost(&value, sizeof(int)));
  CHECK(cudaMallocHost(&copied, sizeof(int)));
  CHECK(cudaMalloc(&copy, sizeof(int)));
  *value = *copied = 0;

  append<<<1, 1, 0, stream>>>(value, 1);
  CHECK(cudaLaunchHostFunc(stream, appendOnHost, reinterpret_cast<void *>(2)));
  append<<<1, 1, 0, stream>>>(value, 3);
  CHECK(cudaStreamAddCallback(stream, report, const_cast<char *>("first"), 0));
  CHECK(cudaEventRecord(before, stream));
  CHECK(cudaStreamSynchronize(stream));

  CHECK(cudaLaunchHostFunc(stream, waitForMain, nullptr));
  append<<<1, 1, 0, stream>>>(value, 4);
  CHECK(cudaMemcpyAsync(copy, value, sizeof(int), cudaMemcpyHostToDevice, stream));
  CHECK(cudaMemcpyAsync(copied, copy, sizeof(int), cudaMemcpyDeviceToHost, stream));
  CHECK(cudaEventRecord(after, stream));
  CHECK(cudaStreamAddCallback(stream, report, const_cast<char *>("second"), 0));
  float milliseconds;
  printf("held back: value %d, stream %s", *value, cudaGetErrorName(cudaStreamQuery(stream)));
  printf(", events %s", cudaGetErrorName(cudaEventQuery(before)));
  printf(" and %s", cudaGetErrorName(cudaEventQuery(after)));
  printf(", time %s", cudaGetErrorName(cudaEventElapsedTime(&milliseconds, before, after)));
  printf(", last error %s\n", cudaGetErrorName(cudaGetLastError()));
  released = true;
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaEventElapsedTime(&milliseconds, before, after));
  printf("copied %d, time passed %d\n", *copied, milliseconds > 0);
}
