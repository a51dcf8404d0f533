// The settings of textures: resource views, borders of integers, refused combinations, and the driver API's forms.
#include <cstdio>
#include <cuda.h>

#define SHOW(call) printf("%s: %d\n", #call, int(call))

constexpr int width = 8, height = 4, layers = 3;
static unsigned texels[layers * height * width];

__global__ void plane(cudaTextureObject_t t, float x, float y, uint4 *out) { *out = tex2D<uint4>(t, x, y); }
__global__ void layer(cudaTextureObject_t t, float x, float y, uint4 *out) { *out = tex2DLayered<uint4>(t, x, y, 1); }
__global__ void fetch(cudaTextureObject_t t, float x, float, uint4 *out) { *out = tex1Dfetch<uint4>(t, int(x)); }
__global__ void load(cudaSurfaceObject_t s, float x, float y, uint4 *out) { *out = {surf2Dread<unsigned>(s, 4 * x, y)}; }

static void print(decltype(plane) kernel, cudaTextureObject_t object, float x, float y) {
  static uint4 *out;
  if (!out) cudaMalloc(&out, sizeof *out);
  kernel<<<1, 1>>>(object, x, y, out);
  uint4 v = {};
  cudaMemcpy(&v, out, sizeof v, cudaMemcpyDeviceToHost);
  printf("  %08x %08x %08x %08x\n", v.x, v.y, v.z, v.w);
}

template <class Texel> static cudaResourceDesc array(size_t depth = 0) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaMalloc3DArray(&resource.res.array.array, &format, {width, height, depth}, depth ? cudaArrayLayered : 0);
  cudaMemcpy3DParms copy = {nullptr, {}, {texels, 4 * width, width, height}, resource.res.array.array, {}, {},
                            {width, height, depth ? depth : 1}, cudaMemcpyHostToDevice};
  cudaMemcpy3D(&copy);
  return resource;
}

static void runtime(unsigned *device) {
  cudaTextureObject_t t = 0;
  cudaResourceDesc bytes = array<uchar4>(), words = array<int>(), floats = array<float>(), stack = array<uchar4>(layers);
  cudaTextureDesc plain = {}, normalized = {}, border = {{cudaAddressModeBorder, cudaAddressModeBorder}};
  normalized.readMode = cudaReadModeNormalizedFloat;
  border.borderColor[0] = 7, border.borderColor[1] = 0.3f, border.borderColor[2] = 300, border.borderColor[3] = -2;
  SHOW(cudaCreateTextureObject(&t, &bytes, &border, nullptr)), print(plane, t, -1, 0);
  SHOW(cudaCreateTextureObject(&t, &words, &border, nullptr)), print(plane, t, -1, 0);
  SHOW(cudaCreateTextureObject(&t, &words, &normalized, nullptr));
  SHOW(cudaCreateTextureObject(&t, &floats, &normalized, nullptr));

  cudaResourceViewDesc view = {cudaResViewFormatSignedShort2, width, height};
  SHOW(cudaCreateTextureObject(&t, &bytes, &plain, &view)), print(plane, t, 3, 2);
  view.format = cudaResViewFormatFloat2;
  SHOW(cudaCreateTextureObject(&t, &bytes, &plain, &view));
  view = {cudaResViewFormatUnsignedChar4, width / 2, height};
  SHOW(cudaCreateTextureObject(&t, &bytes, &plain, &view));
  view = {cudaResViewFormatUnsignedChar4, width, height, layers, 0, 0, 1, 2};
  SHOW(cudaCreateTextureObject(&t, &stack, &plain, &view)), print(layer, t, 3, 2);

  cudaResourceDesc linear = {cudaResourceTypeLinear}, pitched = {cudaResourceTypePitch2D};
  linear.res.linear = {device, cudaCreateChannelDesc<uchar4>(), 40};
  SHOW(cudaCreateTextureObject(&t, &linear, &plain, nullptr)), print(fetch, t, 9, 0), print(fetch, t, 10, 0);
  linear.res.linear.devPtr = device + 1;
  SHOW(cudaCreateTextureObject(&t, &linear, &plain, nullptr));
  linear.res.linear = {device, cudaCreateChannelDesc<uchar4>(), 0};
  SHOW(cudaCreateTextureObject(&t, &linear, &plain, nullptr));
  pitched.res.pitch2D = {device, cudaCreateChannelDesc<uchar4>(), 4, 2, 20};
  SHOW(cudaCreateTextureObject(&t, &pitched, &plain, nullptr));
  cudaSurfaceObject_t s;
  SHOW(cudaCreateSurfaceObject(&s, &bytes));
  pitched.res.pitch2D.pitchInBytes = 32;
  SHOW(cudaCreateSurfaceObject(&s, &pitched));
  cudaGetLastError();
}

static void driver() {
  CUDA_ARRAY3D_DESCRIPTOR shape = {width, height, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, CUDA_ARRAY3D_SURFACE_LDST}, back;
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  CUarray &a = resource.res.array.hArray;
  SHOW(cuArray3DCreate(&a, &shape));
  SHOW(cuArray3DGetDescriptor(&back, a));
  printf("  %zu x %zu x %zu, format %d x %u, flags %u\n", back.Width, back.Height, back.Depth, back.Format, back.NumChannels, back.Flags);
  CUDA_MEMCPY2D copy = {0, 0, CU_MEMORYTYPE_HOST, texels, 0, nullptr, 4 * width, 0, 0, CU_MEMORYTYPE_ARRAY, nullptr, 0, a, 0, 4 * width, height};
  SHOW(cuMemcpy2D(&copy));
  CUDA_TEXTURE_DESC description = {{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP}, CU_TR_FILTER_MODE_LINEAR};
  CUtexObject t = 0;
  SHOW(cuTexObjectCreate(&t, &resource, &description, nullptr)), print(plane, t, 3.25f, 2);
  description.filterMode = CU_TR_FILTER_MODE_POINT, description.flags = CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES;
  SHOW(cuTexObjectCreate(&t, &resource, &description, nullptr)), print(plane, t, 0.4f, 0.6f);
  CUsurfObject s = 0;
  SHOW(cuSurfObjectCreate(&s, &resource)), print(load, s, 5, 1);
  SHOW(cuSurfObjectDestroy(s));
  SHOW(cuTexObjectDestroy(t));
  SHOW(cuArrayDestroy(a));
  CUDA_ARRAY_DESCRIPTOR three = {width, height, CU_AD_FORMAT_FLOAT, 3};
  SHOW(cuArrayCreate(&a, &three));
}

int main() {
  for (unsigned i = 0; i < layers * height * width; i++) texels[i] = (i + 1) * 0x9e3779b9;
  unsigned *device;
  cudaMalloc(&device, sizeof texels);
  cudaMemcpy(device, texels, sizeof texels, cudaMemcpyHostToDevice);
  runtime(device);
  driver();
}
