// The length of each Collatz sequence in 64-bit integers: lanes leave the loop at very different times.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void lengths(unsigned long long first, unsigned short *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned long long n = first + 977ull * i; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
  out[i] = steps;
}
