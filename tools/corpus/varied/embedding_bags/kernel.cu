// Each warp sums a bag of up to 24 random rows of a 32 MB table, as float4.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void pool(const int *sizes, const int *rows, const float4 *table, float4 *out) {
  int bag = blockIdx.x * blockDim.y + threadIdx.y;
  float4 sum = {};
  for (int k = 0; k < sizes[bag]; k++) {
    float4 v = table[rows[bag * 24 + k] * 32 + threadIdx.x];
    sum.x += v.x, sum.y += v.y, sum.z += v.z, sum.w += v.w;
  }
  out[bag * 32 + threadIdx.x] = sum;
}
