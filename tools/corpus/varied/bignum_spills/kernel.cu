// Products of 40-word integers under a bound of 72 registers, so that ptxas spills.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

constexpr int WORDS = 40;

extern "C" __global__ void __maxnreg__(72) multiply(const unsigned *left, const unsigned *right, unsigned *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  unsigned a[WORDS], sum[WORDS] = {};
#pragma unroll
  for (int k = 0; k < WORDS; k++) a[k] = left[k * n + i];
#pragma unroll 1
  for (int j = 0; j < WORDS; j++) {
    unsigned b = right[j * n + i];
    unsigned long long carry = ((unsigned long long)a[0] * b + sum[0]) >> 32;
#pragma unroll
    for (int k = 1; k < WORDS; k++) {
      carry += (unsigned long long)a[k] * b + sum[k];
      sum[k - 1] = carry, carry >>= 32;
    }
    sum[WORDS - 1] = carry;
  }
#pragma unroll
  for (int k = 0; k < WORDS; k++) out[k * n + i] = sum[k];
}
