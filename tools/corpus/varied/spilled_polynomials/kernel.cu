// Products of polynomials with 48 coefficients under a bound of 64 registers, so that ptxas spills.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

constexpr int TERMS = 48;

extern "C" __global__ void __launch_bounds__(256, 4) square(int rounds, const unsigned *in, unsigned *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  unsigned a[TERMS], b[TERMS];
#pragma unroll
  for (int i = 0; i < TERMS; i++) a[i] = in[i * threads + t], b[i] = a[i] ^ i;
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < TERMS; i++) b[i] += a[i] * a[(i + 7) % TERMS] + b[(i + 13) % TERMS];
#pragma unroll
    for (int i = 0; i < TERMS; i++) a[i] += b[i] * b[(i + 5) % TERMS];
  }
#pragma unroll
  for (int i = 0; i < TERMS; i++) out[i * threads + t] = a[i] ^ b[i];
}
