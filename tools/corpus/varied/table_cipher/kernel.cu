// Ten rounds of a cipher built like AES, with four tables in shared memory: random bank conflicts.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void encrypt(int n, const unsigned *__restrict__ boxes, const uint4 *in, uint4 *out) {
  __shared__ unsigned t[4][256];
  for (int i = 0; i < 4; i++) t[i][threadIdx.x] = boxes[i * 256 + threadIdx.x];
  __syncthreads();
  auto mix = [&](unsigned a, unsigned b, unsigned c, unsigned d) {
    return t[0][a >> 24] ^ t[1][b >> 16 & 255] ^ t[2][c >> 8 & 255] ^ t[3][d & 255];
  };
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    uint4 s = in[i];
    for (int round = 0; round < 10; round++)
      s = {mix(s.x, s.y, s.z, s.w) ^ round, mix(s.y, s.z, s.w, s.x), mix(s.z, s.w, s.x, s.y), mix(s.w, s.x, s.y, s.z)};
    out[i] = s;
  }
}
