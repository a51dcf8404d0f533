// CRC-32 of one 1 KB message for each thread, through a table in shared memory, on few warps.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void crc(int words, const uint4 *messages, unsigned *sums) {
  __shared__ unsigned table[256];
  for (int i = threadIdx.x; i < 256; i += blockDim.x) {
    unsigned c = i;
    for (int bit = 0; bit < 8; bit++) c = c & 1 ? 0xedb88320u ^ c >> 1 : c >> 1;
    table[i] = c;
  }
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned c = ~0u;
  for (int w = 0; w < words; w++) {
    uint4 v = messages[(size_t)i * words + w];
    unsigned parts[4] = {v.x, v.y, v.z, v.w};
    for (int b = 0; b < 16; b++) c = table[(c ^ parts[b / 4] >> 8 * (b % 4)) & 255] ^ c >> 8;
  }
  sums[i] = ~c;
}
