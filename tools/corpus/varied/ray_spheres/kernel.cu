// Rays bounce among spheres in constant memory, through a function that is not inlined.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

__constant__ float4 spheres[24];

__device__ __noinline__ float hit(float4 s, float3 from, float3 along) {
  float x = s.x - from.x, y = s.y - from.y, z = s.z + 3 - from.z;
  float b = fmaf(x, along.x, fmaf(y, along.y, __fmul_rn(z, along.z)));
  float gap = fmaf(b, b, fmaf(-x, x, fmaf(-y, y, fmaf(-z, z, fmaf(s.w, 0.05f, 0.1f)))));
  return gap > 0 ? __fsub_rn(b, sqrtf(gap)) : -1;
}

extern "C" __global__ void render(int size, int *image) {
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, colour = 0;
  float3 from = {fmaf(x, 2.0f / size, -1), fmaf(y, 2.0f / size, -1), 0}, along = {0, 0, 1};
  for (int bounce = 0; bounce < 4; bounce++) {
    float nearest = 1e9f;
    int which = -1;
    for (int i = 0; i < 24; i++) {
      float t = hit(spheres[i], from, along);
      if (t > 0.01f && t < nearest) nearest = t, which = i;
    }
    if (which < 0) break;
    colour = colour * 32 + which + 1;
    from = {fmaf(along.x, nearest, from.x), fmaf(along.y, nearest, from.y), fmaf(along.z, nearest, from.z)};
    along = {along.z, -along.x, along.y};
  }
  image[y * size + x] = colour;
}
