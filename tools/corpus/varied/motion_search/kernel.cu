// Sums of absolute differences of 16x16 blocks of bytes, with one thread for each of 256 shifts.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void match(int pitch, const unsigned char *now, const unsigned char *before, unsigned *best) {
  int corner = blockIdx.y * 16 * pitch + blockIdx.x * 16;
  const unsigned char *a = now + corner, *b = before + corner + threadIdx.y * pitch + threadIdx.x;
  unsigned sum = 0;
  for (int y = 0; y < 16; y++)
    for (int x = 0; x < 16; x++) sum += abs(a[y * pitch + x] - b[y * pitch + x]);
  sum = __reduce_max_sync(~0u, ~(sum << 8 | threadIdx.y * 16 + threadIdx.x));
  if (threadIdx.x == 0 && threadIdx.y % 2 == 0) atomicMax(&best[blockIdx.y * gridDim.x + blockIdx.x], sum);
}
