// Arrays as the host sees them: every copy into, out of and between them, the queries of arrays, textures and surfaces,
// and the errors of wrong requests.
#include <cstdio>
#include <cstring>

#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

constexpr int width = 12, height = 5, depth = 3, row = width * 2;
static unsigned char source[4096];

static void digest(const unsigned char *bytes, size_t count) {
  unsigned long long hash = 14695981039346656037ull;
  for (size_t i = 0; i < count; i++) hash = (hash ^ bytes[i]) * 1099511628211ull;
  printf("  %016llx\n", hash);
}

static void show(cudaArray_t array) {
  cudaChannelFormatDesc f;
  cudaExtent size;
  unsigned flags;
  cudaArrayGetInfo(&f, &size, &flags, array);
  printf("  %zu x %zu x %zu of %d %d %d %d kind %d, flags %u\n", size.width, size.height, size.depth, f.x, f.y, f.z, f.w, f.f, flags);
}

static void showPlane(cudaArray_t array) {
  unsigned char bytes[row * height];
  cudaMemcpy2DFromArray(bytes, row, array, 0, 0, row, height, cudaMemcpyDeviceToHost);
  digest(bytes, sizeof bytes);
}

static void copyPlanes(cudaArray_t a, cudaArray_t b, unsigned char *device, cudaStream_t stream) {
  unsigned char back[256] = {};
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 40, row, height, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(b, 0, 0, source + 7, row * height, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArrayAsync(a, 4, 1, device, 32, 10, 3, cudaMemcpyDeviceToDevice, stream));
  SHOW(cudaMemcpyToArrayAsync(b, 20, 1, device, 40, cudaMemcpyDefault, stream));
  showPlane(a), showPlane(b);
  SHOW(cudaMemcpy2DArrayToArray(b, 2, 2, a, 6, 0, 8, 3, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyArrayToArray(a, 10, 3, b, 2, 0, 30, cudaMemcpyDeviceToDevice));
  showPlane(a), showPlane(b);
  SHOW(cudaMemcpyFromArray(back, a, 6, 1, 50, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromArrayAsync(back + 50, b, 0, 4, row, cudaMemcpyDeviceToHost, stream));
  SHOW(cudaMemcpy2DFromArrayAsync(back + 100, 16, a, 2, 2, 12, 3, cudaMemcpyDeviceToHost, stream));
  cudaStreamSynchronize(stream);
  digest(back, sizeof back);
  SHOW(cudaMemcpy2DToArray(a, 2, 0, source, 40, row, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 1, source, 40, row, height, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 8, row, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 40, row, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2DToArray(a, 0, 0, source, 40, 0, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(nullptr, 0, 0, source, 40, row, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(a, 2, 0, source, row * height, cudaMemcpyHostToDevice));
}

static void copyVolumes(cudaArray_t volume, cudaArray_t layers, unsigned char *device, cudaStream_t stream) {
  unsigned char back[1024] = {};
  const cudaExtent whole = {width, height, depth};
  cudaMemcpy3DParms in = {nullptr, {2, 1, 1}, {source, 40, 40, 7}, volume, {}, {}, whole, cudaMemcpyHostToDevice};
  SHOW(cudaMemcpy3D(&in));
  in = {nullptr, {}, {device, 32, 32, height}, layers, {}, {}, whole, cudaMemcpyDefault};
  SHOW(cudaMemcpy3DAsync(&in, stream));
  cudaMemcpy3DParms across = {volume, {3, 1, 0}, {}, layers, {1, 2, 1}, {}, {5, 3, 2}, cudaMemcpyDeviceToDevice};
  SHOW(cudaMemcpy3D(&across));
  cudaMemcpy3DParms out = {layers, {}, {}, nullptr, {4, 0, 1}, {back, 32, 32, 6}, whole, cudaMemcpyDeviceToHost};
  SHOW(cudaMemcpy3D(&out));
  digest(back, sizeof back);
  across.extent.depth = 3;
  SHOW(cudaMemcpy3D(&across));
  out.srcPtr = {device, 32, 32, height};
  SHOW(cudaMemcpy3D(&out));
}

static void query(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray}, resourceBack;
  resource.res.array.array = array;
  cudaTextureDesc description = {{cudaAddressModeMirror, cudaAddressModeBorder}, cudaFilterModeLinear, cudaReadModeNormalizedFloat}, d;
  description.normalizedCoords = 1, description.borderColor[1] = 0.5f;
  cudaResourceViewDesc view = {cudaResViewFormatUnsignedShort1, width, height}, v = {};
  cudaTextureObject_t texture, viewed;
  cudaSurfaceObject_t surface;
  SHOW(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  SHOW(cudaGetTextureObjectResourceDesc(&resourceBack, texture));
  SHOW(cudaGetTextureObjectTextureDesc(&d, texture));
  printf("  type %d, same %d, modes %d %d, filter %d, read %d, normalized %d, border %g\n", resourceBack.resType,
         resourceBack.res.array.array == array, d.addressMode[0], d.addressMode[1], d.filterMode, d.readMode, d.normalizedCoords,
         d.borderColor[1]);
  SHOW(cudaGetTextureObjectResourceViewDesc(&v, texture));
  SHOW(cudaCreateTextureObject(&viewed, &resource, &description, &view));
  SHOW(cudaGetTextureObjectResourceViewDesc(&v, viewed));
  printf("  format %d, %zu x %zu\n", v.format, v.width, v.height);
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
  SHOW(cudaGetSurfaceObjectResourceDesc(&resourceBack, surface));
  printf("  type %d, same %d\n", resourceBack.resType, resourceBack.res.array.array == array);
  SHOW(cudaDestroySurfaceObject(surface));
  SHOW(cudaDestroyTextureObject(texture));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));
  description.readMode = cudaReadModeElementType;
  SHOW(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  resource.res.array.array = nullptr;
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
}

int main() {
  for (size_t i = 0; i < sizeof source; i++) source[i] = i * i / 7 + i;
  unsigned char *device;
  cudaMalloc(&device, 2048);
  cudaMemcpy(device, source + 2048, 2048, cudaMemcpyHostToDevice);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar2>();
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindSigned);
  cudaArray_t a, b, volume, layers, level, wrong;
  SHOW(cudaMallocArray(&a, &format, width, height, cudaArraySurfaceLoadStore));
  SHOW(cudaMallocArray(&b, &format, width, height));
  SHOW(cudaMalloc3DArray(&volume, &format, {width, height, depth}));
  SHOW(cudaMalloc3DArray(&layers, &format, {width, height, depth}, cudaArrayLayered));
  show(a), show(layers);
  cudaChannelFormatDesc back;
  SHOW(cudaGetChannelDesc(&back, volume));
  printf("  same %d\n", !memcmp(&back, &format, sizeof back));
  SHOW(cudaMallocArray(&wrong, &three, 4, 4));
  SHOW(cudaMallocArray(&wrong, &format, 0, 4));
  SHOW(cudaMallocArray(&wrong, &format, 4, 4, cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&wrong, &format, {4, 5, 6}, cudaArrayCubemap));
  copyPlanes(a, b, device, stream);
  copyVolumes(volume, layers, device, stream);
  query(a);

  cudaMipmappedArray_t pyramid;
  SHOW(cudaMallocMipmappedArray(&pyramid, &format, {width, 3, 2}, 4, cudaArrayLayered));
  SHOW(cudaGetMipmappedArrayLevel(&level, pyramid, 2));
  show(level);
  SHOW(cudaGetMipmappedArrayLevel(&level, pyramid, 4));
  SHOW(cudaFreeMipmappedArray(pyramid));
  SHOW(cudaFreeArray(a));
  SHOW(cudaFreeArray(nullptr));
  SHOW(cudaFreeMipmappedArray(nullptr));
}
