// The Mandelbrot set: arithmetic alone, in a loop that threads leave at different times.
extern "C" __global__ void mandelbrot(int size, int limit, int* steps) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  float cx = 3.0f * column / size - 2.0f, cy = 3.0f * row / size - 1.5f;
  float x = 0, y = 0;
  int step = 0;
  for (; step < limit && x * x + y * y <= 4; step++) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  steps[row * size + column] = step;
}
