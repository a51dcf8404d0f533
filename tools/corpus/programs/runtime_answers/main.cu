// What the runtime says of pointers, limits, kernels, occupancy and pools, and more calls that it refuses.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

__device__ int variable[8];
__constant__ int constant[8];
__managed__ int shared;

__global__ void nothing() {}
__global__ void useHeap() { free(malloc(variable[0] + constant[0] + 8)); }
__global__ void __launch_bounds__(96) withShared(int *out) {
  __shared__ int words[2000];
  words[threadIdx.x] = threadIdx.x;
  __syncthreads();
  *out = words[*out];
}
__global__ void __cluster_dims__(2, 1, 1) paired() {}

static int *device, *pinned, *managed, *pointer, host[1024], number;
static size_t size;
static cudaStream_t stream;

static void describe(const char *what, const void *address) {
  cudaPointerAttributes a;
  CHECK(cudaPointerGetAttributes(&a, address));
  printf("%s: type %d, device %d, on the device %d, on the host %d\n", what, a.type, a.device,
         a.devicePointer ? 1 + (a.devicePointer == address) : 0, a.hostPointer ? 1 + (a.hostPointer == address) : 0);
}

static void pointers() {
  describe("device", device + 3);
  describe("pinned", pinned + 3);
  describe("managed", managed + 3);
  describe("pageable", host);
  describe("null", nullptr);
  describe("managed variable", &shared);
  CHECK(cudaGetSymbolAddress(reinterpret_cast<void **>(&pointer), variable));
  describe("variable", pointer);
  SHOW(cudaFree(pointer));
  CHECK(cudaHostRegister(host, sizeof host, 0));
  describe("registered", host + 3);
  SHOW(cudaFreeHost(host));
  CHECK(cudaHostUnregister(host));
  SHOW(cudaGetSymbolSize(&size, shared));
  SHOW(cudaGetSymbolSize(&size, nothing));
  SHOW(cudaMemcpyToSymbol(shared, host, 4));
  SHOW(cudaMemcpyToSymbol(variable, host, 0, 64));
  SHOW(cudaMemcpyToSymbol(variable, host, 4, 32));
  SHOW(cudaMemcpyFromSymbol(device, constant, 4, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(managed, host, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(host, managed, 4, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(host, pinned, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(pinned, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(nullptr, 0, 4));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMallocHost(&pointer, 0));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaHostGetDevicePointer(&pointer, managed, 0));
  for (size_t width : {1, 512, 513}) {
    CHECK(cudaMallocPitch(&pointer, &size, width, 3));
    printf("pitch %zu, aligned %d\n", size, uintptr_t(pointer) % 512 == 0);
  }
}

static void limits() {
  for (int limit = 0; limit <= cudaLimitPersistingL2CacheSize; limit++) {
    size = 0;
    const cudaError_t status = cudaDeviceGetLimit(&size, cudaLimit(limit));
    printf("limit %d: %zu %s\n", limit, size, cudaGetErrorName(status));
  }
  const struct { cudaLimit limit; size_t value; } settings[] = {
      {cudaLimitStackSize, 2001}, {cudaLimitStackSize, 1 << 20}, {cudaLimitPrintfFifoSize, 16 << 20},
      {cudaLimitMallocHeapSize, 1000}, {cudaLimitMallocHeapSize, (20 << 20) + 1}, {cudaLimitMaxL2FetchGranularity, 32},
      {cudaLimitMaxL2FetchGranularity, 256}, {cudaLimitDevRuntimePendingLaunchCount, 4096}};
  for (const auto &setting : settings) {
    const cudaError_t status = cudaDeviceSetLimit(setting.limit, setting.value);
    CHECK(cudaDeviceGetLimit(&size, setting.limit));
    printf("limit %d set to %zu: %zu %s\n", setting.limit, setting.value, size, cudaGetErrorName(status));
  }
  useHeap<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize());
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
}

template <class Kernel> static void kernel(const char *name, Kernel function) {
  cudaFuncAttributes f;
  CHECK(cudaFuncGetAttributes(&f, function));
  printf("%s: %d threads, %d registers, shared %zu, constant %zu, binary %d, carveout %d, cluster %d of %d %d %d\n", name,
         f.maxThreadsPerBlock, f.numRegs, f.sharedSizeBytes, f.constSizeBytes, f.binaryVersion, f.preferredShmemCarveout,
         f.clusterDimMustBeSet, f.requiredClusterWidth, f.requiredClusterHeight, f.requiredClusterDepth);
}

static void blocks(int threads, size_t bytes) {
  number = -1;
  const cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, withShared, threads, bytes);
  printf("blocks of %d threads and %zu bytes: %d %s\n", threads, bytes, number, cudaGetErrorName(status));
}

static void kernels() {
  kernel("nothing", nothing);
  kernel("withShared", withShared);
  kernel("paired", paired);
  for (int threads : {0, 64, 128, 2000}) blocks(threads, 0);
  blocks(64, 45000);
  CHECK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, withShared, 8, 64));
  printf("room for %zu bytes\n", size);
  for (int carveout : {0, 10, 25, 50, 100}) {
    CHECK(cudaFuncSetAttribute(withShared, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
    printf("carveout %d, ", carveout);
    blocks(64, 0);
  }
  SHOW(cudaLaunchKernel(reinterpret_cast<void *>(nothing), 1, 1, nullptr));
  SHOW(cudaLaunchKernel(static_cast<void *>(nullptr), 1, 1, nullptr));
  SHOW(cudaLaunchKernel(reinterpret_cast<void *>(withShared), 1, 1, nullptr));
  SHOW(cudaLaunchKernel(reinterpret_cast<void *>(nothing), 1, 0, nullptr));
  SHOW(cudaLaunchKernel(reinterpret_cast<void *>(paired), 3, 1, nullptr));
}

static void devices() {
  cudaDeviceProp properties;
  cudaFuncCache preference;
  unsigned flags;
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDevice(nullptr));
  SHOW(cudaGetDeviceProperties(&properties, 99));
  SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaSetDeviceFlags(0x1000));
  CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  CHECK(cudaDeviceGetCacheConfig(&preference));
  CHECK(cudaStreamGetFlags(cudaStreamPerThread, &flags));
  printf("preference %d, stream flags %u; %s, %s\n", preference, flags, cudaGetErrorName(cudaError_t(12345)),
         cudaGetErrorString(cudaError_t(12345)));
  CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
}

static void pool(const char *when, cudaMemPool_t which) {
  uint64_t values[4];
  for (int i = 0; i < 4; i++) CHECK(cudaMemPoolGetAttribute(which, cudaMemPoolAttr(cudaMemPoolAttrReservedMemCurrent + i), values + i));
  printf("%s: reserved %zu, at most %zu; used %zu, at most %zu\n", when, values[0], values[1], values[2], values[3]);
}

static void pools() {
  cudaMemPool_t kept;
  uint64_t threshold = UINT64_MAX;
  int *again;
  CHECK(cudaDeviceGetDefaultMemPool(&kept, 0));
  pool("new", kept);
  CHECK(cudaMallocAsync(&pointer, 1000, stream));
  pool("allocated", kept);
  CHECK(cudaFreeAsync(pointer, stream));
  pool("freed", kept);
  CHECK(cudaStreamSynchronize(stream));
  pool("waited", kept);
  CHECK(cudaMemPoolSetAttribute(kept, cudaMemPoolAttrReleaseThreshold, &threshold));
  CHECK(cudaMallocAsync(&pointer, 40 << 20, stream));
  CHECK(cudaFreeAsync(pointer, stream));
  CHECK(cudaMallocAsync(&again, 40 << 20, stream));
  SHOW(cudaFree(again));
  CHECK(cudaStreamSynchronize(stream));
  pool("kept", kept);
  CHECK(cudaMemPoolTrimTo(kept, 0));
  pool("trimmed", kept);
  SHOW(cudaMallocAsync(&pointer, 0, stream));
  SHOW(cudaFreeAsync(nullptr, stream));
  SHOW(cudaFreeAsync(managed, stream));
  SHOW(cudaFreeAsync(device, stream));
}

int main() {
  CHECK(cudaMalloc(&device, 1024));
  CHECK(cudaMallocHost(&pinned, 1024));
  CHECK(cudaMallocManaged(&managed, 1024));
  CHECK(cudaStreamCreate(&stream));
  pointers();
  limits();
  kernels();
  devices();
  pools();
}
