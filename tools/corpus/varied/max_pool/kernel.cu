// 3x3 max pooling with stride 2 and padding, keeping the place of each maximum.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void pool(int n, int side, const float *in, float *out, unsigned char *place) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, half = side / 2;
  if (i >= n) return;
  int x = i % half, y = i / half % half, plane = i / (half * half), at = 0;
  float best = -1e30f;
  for (int row = max(2 * y - 1, 0); row < min(2 * y + 2, side); row++)
    for (int column = max(2 * x - 1, 0); column < min(2 * x + 2, side); column++) {
      float v = in[((size_t)plane * side + row) * side + column];
      if (v > best) best = v, at = (row - 2 * y + 1) * 3 + column - 2 * x + 1;
    }
  out[i] = best;
  place[i] = at;
}
