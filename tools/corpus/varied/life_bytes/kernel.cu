// One generation of the Game of Life on a torus of bytes, with remainders for the wrap-around.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void step(int width, int height, const unsigned char *in, unsigned char *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, around = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) around += in[(y + dy + height) % height * width + (x + dx + width) % width];
  out[y * width + x] = around == 3 || around == 4 && in[y * width + x];
}
