// 24 rounds of the Keccak permutation on 25 words of 64 bits in registers.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

using Word = unsigned long long;

__device__ Word rotate(Word x, int by) { return x << by | x >> (64 - by); }

extern "C" __global__ void permute(const Word *constants, Word *states) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
  Word a[25];
#pragma unroll
  for (int k = 0; k < 25; k++) a[k] = states[k * n + i];
#pragma unroll 1
  for (int round = 0; round < 24; round++) {
    Word c[5], b[25];
#pragma unroll
    for (int x = 0; x < 5; x++) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
    for (int k = 0; k < 25; k++) a[k] ^= c[(k + 4) % 5] ^ rotate(c[(k + 1) % 5], 1);
    b[0] = a[0];
    int x = 1, y = 0;
#pragma unroll
    for (int t = 0; t < 24; t++) {
      int next = (2 * x + 3 * y) % 5;
      b[y + 5 * next] = rotate(a[x + 5 * y], (t + 1) * (t + 2) / 2 % 64);
      x = y, y = next;
    }
#pragma unroll
    for (int k = 0; k < 25; k++) a[k] = b[k] ^ ~b[k / 5 * 5 + (k + 1) % 5] & b[k / 5 * 5 + (k + 2) % 5];
    a[0] ^= constants[round];
  }
#pragma unroll
  for (int k = 0; k < 25; k++) states[k * n + i] = a[k];
}
