// Memory through the driver API: pitched copies and memsets, pointer attributes, values that streams write and wait
// for, and virtual memory with a range that grows and a second view of it.
#include <cuda.h>

#include <cstdio>
#include <vector>

#define SHOW(call) printf("%.80s -> %d\n", #call, int(call))
#define OK(call) if (int status = (call)) printf("%.80s -> %d\n", #call, status)

__global__ void number(unsigned *data) { data[threadIdx.x] = threadIdx.x + 1; }

static void print(const char *label, CUdeviceptr address, size_t words) {
  std::vector<unsigned> values(words);
  OK(cuMemcpyDtoH(values.data(), address, 4 * words));
  printf("%s:", label);
  for (unsigned value : values) printf(" %x", value);
  puts("");
}

static void copies() {
  CUdeviceptr rows, flat;
  size_t pitch;
  SHOW(cuMemAlloc(&flat, 0));
  SHOW(cuMemAllocPitch(&rows, &pitch, 16, 4, 3));
  OK(cuMemAllocPitch(&rows, &pitch, 16, 4, 4));
  OK(cuMemAlloc(&flat, 64));
  OK(cuMemsetD2D32(rows, pitch, 0x11111111, 4, 4));
  OK(cuMemsetD2D16Async(rows + pitch + 2, pitch, 0x2233, 3, 2, nullptr));
  OK(cuMemsetD8(flat, 0, 64));
  SHOW(cuMemsetD32(flat + 2, 0, 1));
  SHOW(cuMemsetD16(flat, 0, 1 << 24));
  CUDA_MEMCPY2D plane = {};
  plane.srcMemoryType = plane.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  plane.srcDevice = rows, plane.srcPitch = pitch, plane.srcY = 1;
  plane.dstDevice = flat, plane.dstPitch = 16, plane.dstXInBytes = 4;
  plane.WidthInBytes = 12, plane.Height = 3;
  OK(cuMemcpy2DUnaligned(&plane));
  print("2-D", flat, 12);
  plane.dstPitch = 8;
  SHOW(cuMemcpy2D(&plane));
  unsigned cube[2][2][2] = {1, 2, 3, 4, 5, 6, 7, 8};
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_HOST, box.srcHost = cube, box.srcPitch = 8, box.srcHeight = 2, box.srcXInBytes = 4;
  box.dstMemoryType = CU_MEMORYTYPE_UNIFIED, box.dstDevice = flat, box.dstPitch = 4, box.dstHeight = 3;
  box.WidthInBytes = 4, box.Height = box.Depth = 2;
  OK(cuMemcpy3D(&box));
  print("3-D", flat, 6);
  SHOW(cuMemFree(flat + 4));
}

static void attributes(const char *label, CUdeviceptr address) {
  printf("%s:", label);
  for (int id : {1, 2, 3, 4, 6, 8, 9, 11, 12, 13, 16, 17}) {
    unsigned long long value = 0;
    if (int status = cuPointerGetAttribute(&value, CUpointer_attribute(id), address))
      printf(" %d=error %d", id, status);
    else if (id == 3 || id == 4 || id == 11)
      printf(" %d=%+lld", id, (long long)(value - address));
    else
      printf(" %d=%llu", id, id == 1 || id == 17 ? value != 0 : value);
  }
  CUpointer_attribute ids[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  int kind = 9, device = 9;
  void *outs[] = {&kind, &device};
  int status = cuPointerGetAttributes(2, ids, outs, address);
  printf("; together %d: %d %d; range %d\n", status, kind, device, cuMemGetAddressRange(nullptr, nullptr, address));
}

static void pointers() {
  CUdeviceptr device, managed, pooled, pinned;
  OK(cuMemAlloc(&device, 1000));
  OK(cuMemAllocManaged(&managed, 1000, CU_MEM_ATTACH_GLOBAL));
  OK(cuMemAllocAsync(&pooled, 1000, nullptr));
  OK(cuMemHostAlloc((void **)&pinned, 1000, CU_MEMHOSTALLOC_DEVICEMAP));
  attributes("device", device + 8);
  attributes("managed", managed + 8);
  attributes("pooled", pooled + 8);
  attributes("pinned", pinned + 8);
  attributes("pageable", CUdeviceptr(&device));

  CUstream stream;
  volatile unsigned *flag = (unsigned *)pinned;
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  flag[0] = flag[1] = 0;
  OK(cuStreamWaitValue32(stream, pinned, 5, CU_STREAM_WAIT_VALUE_GEQ));
  OK(cuStreamWriteValue32(stream, pinned + 4, 9, 0));
  SHOW(cuStreamQuery(stream));
  printf("before the host's write %u", flag[1]);
  flag[0] = 6;
  OK(cuStreamSynchronize(stream));
  printf(", after %u\n", flag[1]);
}

static void virtualMemory() {
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED};
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle first, second, again;
  CUdeviceptr range, view;
  size_t page;
  unsigned long long flags;
  OK(cuMemGetAllocationGranularity(&page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  printf("granularity %zu\n", page);
  SHOW(cuMemCreate(&first, 1000, &kind, 0));
  SHOW(cuMemAddressReserve(&range, 1000, 0, 0, 0));
  OK(cuMemCreate(&first, page, &kind, 0));
  OK(cuMemCreate(&second, page, &kind, 0));
  OK(cuMemAddressReserve(&range, 4 * page, 0, 0, 0));
  OK(cuMemAddressReserve(&view, page, 0, 0, 0));
  OK(cuMemMap(range, page, 0, first, 0));
  SHOW(cuMemMap(range, page, 0, second, 0));
  SHOW(cuMemMap(range + page, 2 * page, 0, second, 0));
  SHOW(cuMemsetD32(range, 0, 1));
  OK(cuMemMap(range + page, page, 0, second, 0));
  SHOW(cuMemSetAccess(range, 3 * page, &access, 1));
  OK(cuMemSetAccess(range, 2 * page, &access, 1));
  OK(cuMemGetAccess(&flags, &kind.location, range));
  OK(cuMemMap(view, page, 0, second, 0));
  OK(cuMemSetAccess(view, page, &access, 1));
  OK(cuMemRetainAllocationHandle(&again, (void *)(view + 8)));
  printf("access %llu, same handle %d\n", flags, again == second);
  OK(cuMemRelease(again));
  OK(cuMemRelease(first));
  OK(cuMemRelease(second));
  number<<<1, 8>>>((unsigned *)(range + page) - 4);
  print("across the seam", range + page - 16, 8);
  print("the second view", view, 4);
  SHOW(cuMemAddressFree(range, 4 * page));
  SHOW(cuMemUnmap(range, page / 2));
  OK(cuMemUnmap(range, 2 * page));
  print("after the first is gone", view, 4);
  SHOW(cuMemAddressFree(range, 4 * page));
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  OK(cudaFree(nullptr));
  copies();
  pointers();
  virtualMemory();
}
