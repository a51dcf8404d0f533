// The status of calls at the edge of what the runtime accepts, and the settings that a program can read back.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__constant__ int table[4] = {1, 2, 3, 4};
__global__ void copyOne(int *to, const int *from, char) { *to = *from; }

static int *device, *pinned, *managed, *pointer, host[1024], number;
static cudaStream_t stream;

static void allocations() {
  unsigned flags;
  SHOW(cudaMalloc(&pointer, 0));
  printf("null %d\n", pointer == nullptr);
  SHOW(cudaMalloc(&pointer, size_t(1) << 42));
  SHOW(cudaMalloc(nullptr, 4));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaMallocManaged(&pointer, 4, 0));
  SHOW(cudaHostAlloc(&pointer, 4, 0x100));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFree(host));
  SHOW(cudaFreeHost(device));
  SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
  SHOW(cudaHostGetFlags(&flags, pinned));
  printf("flags %u\n", flags);
  SHOW(cudaHostUnregister(host));
  SHOW(cudaHostRegister(pinned, 16, 0));
  SHOW(cudaHostRegister(host, sizeof host, 0));
  SHOW(cudaHostRegister(host + 1, 16, 0));
  SHOW(cudaHostUnregister(host + 1));
  SHOW(cudaHostUnregister(host));
}

static void copies() {
  SHOW(cudaMemcpy(device, host, 1025, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, host, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device, pinned, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device, device + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(host, host + 1, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 8, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(device, 0, 1025));
  SHOW(cudaMemset(host, 0, 4));
  SHOW(cudaMemset(pinned, 0, 4));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void **>(&pointer), table));
  copyOne<<<1, 1>>>(pinned, pointer + 2, 0);
  CHECK(cudaDeviceSynchronize());
  printf("a constant through its address: %d\n", *pinned);
}

static void streamsAndEvents() {
  cudaEvent_t timed, untimed;
  cudaStream_t other;
  float milliseconds;
  CHECK(cudaEventCreate(&timed));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  SHOW(cudaEventQuery(timed));
  SHOW(cudaEventSynchronize(timed));
  SHOW(cudaStreamWaitEvent(stream, timed));
  SHOW(cudaEventElapsedTime(&milliseconds, timed, timed));
  CHECK(cudaEventRecord(timed));
  CHECK(cudaEventRecord(untimed));
  CHECK(cudaDeviceSynchronize());
  SHOW(cudaEventElapsedTime(&milliseconds, timed, untimed));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventCreateWithFlags(&timed, 0x100));
  SHOW(cudaStreamCreateWithFlags(&other, 0x100));
  SHOW(cudaStreamDestroy(0));
  CHECK(cudaStreamCreateWithPriority(&other, cudaStreamNonBlocking, -99));
  CHECK(cudaStreamGetPriority(other, &number));
  printf("priority %d\n", number);
}

static void devicesAndFunctions() {
  size_t offset, size;
  unsigned flags;
  cudaFuncAttributes attributes;
  SHOW(cudaDeviceGetAttribute(&number, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceGetLimit(&size, cudaLimit(99)));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
  CHECK(cudaGetDeviceFlags(&flags));
  printf("flags %u\n", flags);
  SHOW(cudaFuncGetAttributes(&attributes, reinterpret_cast<void *>(copies)));
  SHOW(cudaLaunchKernel(reinterpret_cast<void *>(copies), 1, 1, nullptr));
  SHOW(cudaFuncSetAttribute(copyOne, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  SHOW(cudaFuncSetAttribute(copyOne, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  CHECK(cudaFuncGetParamInfo(reinterpret_cast<void *>(copyOne), 2, &offset, &size));
  printf("parameter at %zu of %zu\n", offset, size);
  CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, copyOne, 32, 60000));
  printf("blocks without opting in %d\n", number);
}

static void pools() {
  cudaMemPool_t pool;
  unsigned long long used, most, reserved;
  CHECK(cudaDeviceGetMemPool(&pool, 0));
  CHECK(cudaMallocAsync(&pointer, 4096, stream));
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  CHECK(cudaFreeAsync(pointer, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
  printf("pool: reserved %llu, used %llu, at most %llu\n", reserved, used, most);
  SHOW(cudaMemPoolDestroy(pool));
}

static void advice() {
  constexpr size_t half = 1 << 21;
#if CUDART_VERSION >= 13000
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
  CHECK(cudaMemPrefetchAsync(managed, half, gpu, 0, stream));
#else
  const int gpu = 0;
  CHECK(cudaMemPrefetchAsync(managed, half, gpu, stream));
#endif
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemAdvise(managed, half, cudaMemAdviseSetReadMostly, gpu));
  CHECK(cudaMemAdvise(managed, 2 * half, cudaMemAdviseSetPreferredLocation, gpu));
  CHECK(cudaMemAdvise(managed, half, cudaMemAdviseSetAccessedBy, gpu));
  for (size_t size : {half, 2 * half}) {
    printf("advice for %zu bytes:", size);
    for (int attribute = cudaMemRangeAttributeReadMostly; attribute <= 4; attribute++) {
      CHECK(cudaMemRangeGetAttribute(&number, sizeof number, cudaMemRangeAttribute(attribute), managed, size));
      printf(" %d", number);
    }
    puts("");
  }
  SHOW(cudaMemAdvise(device, 4, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaStreamAttachMemAsync(stream, managed));
#if CUDART_VERSION >= 13000 // prints only if it fails, so that both versions print the same
  void *ranges[] = {managed, managed + half / sizeof(int)};
  size_t sizes[] = {half, half}, firsts[] = {0, 1};
  cudaMemLocation places[] = {{cudaMemLocationTypeHost}, gpu};
  CHECK(cudaMemDiscardBatchAsync(ranges, sizes, 2, 0, stream));
  CHECK(cudaMemPrefetchBatchAsync(ranges, sizes, 2, places, firsts, 2, 0, stream));
  CHECK(cudaStreamSynchronize(stream));
  for (int i = 0; i < 2; i++) {
    CHECK(cudaMemRangeGetAttribute(&number, sizeof number, cudaMemRangeAttributeLastPrefetchLocation, ranges[i], half));
    if (number != i - 1) printf("range %d was prefetched to %d\n", i, number);
  }
#endif
}

int main() {
  CHECK(cudaMalloc(&device, 1024));
  CHECK(cudaMallocHost(&pinned, 1024));
  CHECK(cudaMallocManaged(&managed, 1 << 22));
  CHECK(cudaStreamCreate(&stream));
  allocations();
  copies();
  streamsAndEvents();
  devicesAndFunctions();
  pools();
  advice();
}
