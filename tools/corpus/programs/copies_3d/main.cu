// Three-dimensional allocations, copies and memsets at offsets, between pageable, pinned and device memory; copies
// between peers; and batches of copies.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

constexpr size_t width = 37, height = 11, depth = 5, bytes = width * height * depth;

__global__ void addCoordinates(cudaPitchedPtr box) {
  char *row = static_cast<char *>(box.ptr) + (blockIdx.y * box.ysize + blockIdx.x) * box.pitch;
  row[threadIdx.x] += threadIdx.x + 2 * blockIdx.x + 3 * blockIdx.y;
}

static cudaPitchedPtr dense(void *host) { return make_cudaPitchedPtr(host, width, width, height); }

static cudaMemcpy3DParms describe(cudaPitchedPtr to, cudaPos at, cudaPitchedPtr from, cudaPos start, cudaExtent size) {
  return {nullptr, start, from, nullptr, at, to, size, cudaMemcpyDefault};
}

static void show(const char *what, cudaPitchedPtr box) {
  std::vector<unsigned char> host(bytes);
  const cudaMemcpy3DParms copy = describe(dense(host.data()), {}, box, {}, {width, height, depth});
  CHECK(cudaMemcpy3D(&copy));
  unsigned long long hash = 14695981039346656037ull;
  for (unsigned char byte : host) hash = (hash ^ byte) * 1099511628211ull;
  printf("%s: hash %016llx\n", what, hash);
}

int main() {
  const cudaExtent whole = {width, height, depth};
  cudaPitchedPtr a, b;
  cudaStream_t stream;
  unsigned char *pinned;
  CHECK(cudaMalloc3D(&a, whole));
  CHECK(cudaMalloc3D(&b, whole));
  CHECK(cudaMallocHost(&pinned, bytes));
  CHECK(cudaStreamCreate(&stream));
  printf("pitch %zu, size %zu by %zu\n", a.pitch, a.xsize, a.ysize);
  for (size_t i = 0; i < bytes; i++) pinned[i] = i * 7 + i / 13;

  CHECK(cudaMemset3D(a, 0x11, whole));
  CHECK(cudaMemset3DAsync(a, 0x1234, {5, 4, 3}, stream));
  show("memset", a);
  cudaMemcpy3DParms copy = describe(a, {3, 2, 1}, dense(pinned), {1, 4, 0}, {20, 6, 4});
  CHECK(cudaMemcpy3DAsync(&copy, stream));
  addCoordinates<<<dim3(height, depth), width, 0, stream>>>(a);
  show("from the host", a);

  CHECK(cudaMemset2DAsync(b.ptr, b.pitch, 9, width, height * depth, stream));
  copy = describe(b, {10, 0, 2}, a, {0, 5, 1}, {27, 6, 3});
  CHECK(cudaMemcpy3D(&copy));
  show("within the device", b);
  const cudaMemcpy3DPeerParms peer = {nullptr, {2, 2, 2}, b, 0, nullptr, {0, 0, 0}, a, 0, {30, 9, 2}};
  CHECK(cudaMemcpy3DPeer(&peer));
  CHECK(cudaMemcpyPeerAsync(a.ptr, 0, b.ptr, 0, 17, stream));
  show("between peers", a);

  void *targets[] = {b.ptr, static_cast<char *>(b.ptr) + 3 * b.pitch}, *sources[] = {pinned + 100, a.ptr};
  size_t sizes[] = {width, 21}, firstCopy = 0;
  cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
#if CUDART_VERSION >= 13000
  CHECK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &firstCopy, 1, stream));
#else
  size_t failed;
  CHECK(cudaMemcpyBatchAsync(targets, sources, sizes, 2, &attributes, &firstCopy, 1, &failed, stream));
#endif
  show("batch", b);

  cudaMemcpy3DBatchOp box = {};
  box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
  box.src.op.ptr = {pinned + 5};
  box.dst.op.ptr = {static_cast<char *>(b.ptr) + 2, b.pitch, height};
  box.extent = {13, 4, 3};
  box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
#if CUDART_VERSION >= 13000
  CHECK(cudaMemcpy3DBatchAsync(1, &box, 0, stream));
#else
  CHECK(cudaMemcpy3DBatchAsync(1, &box, &failed, 0, stream));
#endif
  show("batch of boxes", b);
}
