// Surfaces, and layered, 3D, cubemap and mipmapped textures. Kernels fill every array through a surface, and each line
// is a digest of 256 samples.
#include <cstdio>
#include <cstdlib>

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
  if (status == cudaSuccess) return;
  printf("line %d: %s\n", line, cudaGetErrorName(status));
  exit(1);
}

constexpr int n = 256;
enum Shape { line, plane, volume, lines, planes, cube, cubes };
using Texture = cudaTextureObject_t;
using Surface = cudaSurfaceObject_t;

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 15) * 0x2c1b3c6d;
  x = (x ^ x >> 12) * 0x297a2d39;
  return x ^ x >> 15;
}

// A multiple of 1/4096 from -0.25 to 1.25.
__device__ float coordinate(int axis) { return (int(mix(threadIdx.x + 1000 * axis + 1) % 6144) - 1024) / 4096.0f; }

__global__ void fill(Surface surface, Shape shape, int seed) {
  int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
  unsigned bits = mix(seed << 24 | z << 16 | y << 8 | x);
  uchar4 texel = make_uchar4(bits, bits >> 8, bits >> 16, bits >> 24);
  switch (shape) {
    case line: return surf1Dwrite(texel, surface, 4 * x);
    case plane: return surf2Dwrite(texel, surface, 4 * x, y);
    case volume: return surf3Dwrite(texel, surface, 4 * x, y, z);
    case lines: return surf1DLayeredwrite(texel, surface, 4 * x, z);
    case planes: return surf2DLayeredwrite(texel, surface, 4 * x, y, z);
    case cube: return surfCubemapwrite(texel, surface, 4 * x, y, z);
    case cubes: return surfCubemapLayeredwrite(texel, surface, 4 * x, y, z);
  }
}

template <class Sampler> __global__ void sample(Sampler sampler, float4 *out) {
  out[threadIdx.x] = sampler(coordinate(0), coordinate(1), coordinate(2));
}

template <class Sampler> static void report(const char *name, Sampler sampler) {
  static float4 *out;
  if (!out) CHECK(cudaMalloc(&out, n * sizeof(float4)));
  sample<<<1, n>>>(sampler, out);
  unsigned char bytes[n * sizeof(float4)];
  CHECK(cudaMemcpy(bytes, out, sizeof bytes, cudaMemcpyDeviceToHost));
  unsigned long long hash = 14695981039346656037ull;
  for (unsigned char byte : bytes) hash = (hash ^ byte) * 1099511628211ull;
  printf("%s: %016llx\n", name, hash);
}

static cudaResourceDesc resourceOf(cudaArray_t array) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

static Surface filled(cudaArray_t array, Shape shape, int seed) {
  cudaResourceDesc resource = resourceOf(array);
  Surface surface;
  CHECK(cudaCreateSurfaceObject(&surface, &resource));
  cudaExtent size;
  CHECK(cudaArrayGetInfo(nullptr, &size, nullptr, array));
  fill<<<dim3(size.height ? size.height : 1, size.depth ? size.depth : 1), size.width>>>(surface, shape, seed);
  return surface;
}

static Texture textureOf(const cudaResourceDesc &resource, cudaTextureAddressMode mode, bool sRGB = false) {
  cudaTextureDesc description = {{mode, mode, mode}, cudaFilterModeLinear, cudaReadModeNormalizedFloat, sRGB, {1, 0, 1, 0}, 1};
  description.mipmapFilterMode = cudaFilterModeLinear;
  description.maxMipmapLevelClamp = 9;
  description.disableTrilinearOptimization = 1;
  Texture texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
  return texture;
}

static const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();

static cudaResourceDesc makeArray(Shape shape, cudaExtent size, unsigned flags, Surface *surface) {
  cudaArray_t array;
  CHECK(cudaMalloc3DArray(&array, &format, size, flags | cudaArraySurfaceLoadStore));
  *surface = filled(array, shape, shape);
  return resourceOf(array);
}

__device__ float4 widen(uchar4 texel) { return make_float4(texel.x, texel.y, texel.z, texel.w); }

#define REPORT(name, expression) report(name, [=] __device__(float x, float y, float z) { return expression; })

int main() {
  Surface s;
  Texture t = textureOf(makeArray(line, {20, 0, 0}, 0, &s), cudaAddressModeMirror);
  REPORT("1D, mirror", tex1D<float4>(t, x));
  REPORT("1D surface, clamp", widen(surf1Dread<uchar4>(s, 4 * int(20 * x), cudaBoundaryModeClamp)));

  cudaResourceDesc image = makeArray(plane, {12, 10, 0}, cudaArrayTextureGather, &s);
  t = textureOf(image, cudaAddressModeBorder);
  REPORT("2D, border", tex2D<float4>(t, x, y));
  REPORT("2D gather", tex2Dgather<float4>(t, x, y, 2));
  REPORT("2D surface, zero", widen(surf2Dread<uchar4>(s, 4 * int(12 * x), int(10 * y), cudaBoundaryModeZero)));
  t = textureOf(image, cudaAddressModeClamp, true);
  REPORT("2D, sRGB", tex2D<float4>(t, x, y));

  t = textureOf(makeArray(volume, {8, 6, 5}, 0, &s), cudaAddressModeWrap);
  REPORT("3D, wrap", tex3D<float4>(t, x, y, z));
  REPORT("3D surface, clamp", widen(surf3Dread<uchar4>(s, 4 * int(8 * x), int(6 * y), int(5 * z), cudaBoundaryModeClamp)));

  t = textureOf(makeArray(lines, {9, 0, 4}, cudaArrayLayered, &s), cudaAddressModeClamp);
  REPORT("1D layered", tex1DLayered<float4>(t, x, threadIdx.x % 5));
  t = textureOf(makeArray(planes, {9, 7, 4}, cudaArrayLayered, &s), cudaAddressModeWrap);
  REPORT("2D layered", tex2DLayered<float4>(t, x, y, threadIdx.x % 5));
  REPORT("2D layered surface",
         widen(surf2DLayeredread<uchar4>(s, 4 * int(9 * x), int(7 * y), threadIdx.x % 4, cudaBoundaryModeZero)));

  // The major axis is a power of two, so the projection is exact.
  t = textureOf(makeArray(cube, {8, 8, 6}, cudaArrayCubemap, &s), cudaAddressModeClamp);
  REPORT("cubemap", texCubemap<float4>(t, threadIdx.x % 2 ? 1 : x - 0.5f, y - 0.5f, threadIdx.x % 2 ? z - 0.5f : -1));
  t = textureOf(makeArray(cubes, {4, 4, 12}, cudaArrayCubemap | cudaArrayLayered, &s), cudaAddressModeClamp);
  REPORT("layered cubemap", texCubemapLayered<float4>(t, x - 0.5f, threadIdx.x % 4 < 2 ? 1 : -1, z - 0.5f, threadIdx.x % 2));

  cudaResourceDesc pyramid = {cudaResourceTypeMipmappedArray};
  CHECK(cudaMallocMipmappedArray(&pyramid.res.mipmap.mipmap, &format, {32, 16, 0}, 6, cudaArraySurfaceLoadStore));
  for (int level = 0; level < 6; level++) {
    cudaArray_t array;
    CHECK(cudaGetMipmappedArrayLevel(&array, pyramid.res.mipmap.mipmap, level));
    filled(array, plane, 10 + level);
  }
  t = textureOf(pyramid, cudaAddressModeWrap);
  REPORT("mipmap, level", tex2DLod<float4>(t, x, y, 5 * z));
  REPORT("mipmap, gradient", tex2DGrad<float4>(t, x, y, {(1 << threadIdx.x % 7) / 64.0f, 0}, {0, 1 / 64.0f}));
  CHECK(cudaDestroyTextureObject(t));
  CHECK(cudaFreeMipmappedArray(pyramid.res.mipmap.mipmap));
  CHECK(cudaDestroySurfaceObject(s));
}
