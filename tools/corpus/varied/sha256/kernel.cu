// SHA-256 compression of one 64-byte block for each thread: rotates and logic, fully unrolled.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

__constant__ unsigned round_constants[64];

__device__ unsigned rotate(unsigned x, int n) { return x >> n | x << (32 - n); }

extern "C" __global__ void compress(const uint4 *blocks, unsigned *digests) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
  unsigned w[16], s[8];
  for (int i = 0; i < 4; i++) {
    uint4 v = blocks[i * threads + t];
    w[4 * i] = v.x, w[4 * i + 1] = v.y, w[4 * i + 2] = v.z, w[4 * i + 3] = v.w;
  }
  for (int i = 0; i < 8; i++) s[i] = 0x6a09e667u * (i + 1);
#pragma unroll
  for (int i = 0; i < 64; i++) {
    if (i >= 16) {
      unsigned x = w[(i + 1) % 16], y = w[(i + 14) % 16];
      w[i % 16] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(i + 9) % 16] + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
    unsigned first = s[7] + (rotate(s[4], 6) ^ rotate(s[4], 11) ^ rotate(s[4], 25)) + (s[4] & s[5] ^ ~s[4] & s[6]) +
                     round_constants[i] + w[i % 16];
    unsigned second = (rotate(s[0], 2) ^ rotate(s[0], 13) ^ rotate(s[0], 22)) + (s[0] & s[1] ^ s[0] & s[2] ^ s[1] & s[2]);
    for (int j = 7; j > 0; j--) s[j] = s[j - 1];
    s[4] += first, s[0] = first + second;
  }
  for (int i = 0; i < 8; i++) digests[i * threads + t] = s[i];
}
