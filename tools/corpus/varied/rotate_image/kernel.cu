// An RGB image of bytes is rotated with bilinear weights: byte gathers along slanted lines.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void rotate(int side, int cosine, int sine, const unsigned char *in, unsigned char *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, mid = side / 2;
  int u = (x - mid) * cosine - (y - mid) * sine + mid * 256, v = (x - mid) * sine + (y - mid) * cosine + mid * 256;
  int column = u >> 8, row = v >> 8, a = u & 255, b = v & 255;
  if (column < 0 || row < 0 || column >= side - 1 || row >= side - 1) return;
  const unsigned char *top = in + 3 * (row * side + column), *bottom = top + 3 * side;
  for (int c = 0; c < 3; c++) {
    int upper = top[c] * (256 - a) + top[c + 3] * a, lower = bottom[c] * (256 - a) + bottom[c + 3] * a;
    out[3 * (y * side + x) + c] = (upper * (256 - b) + lower * b) >> 16;
  }
}
