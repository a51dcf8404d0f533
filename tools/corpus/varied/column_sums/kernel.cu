// Sums and sums of squares down the columns of a tall matrix, joined by float atomics.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void moments(int rows, int columns, const float *in, float *sums, float *squares) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0, square = 0;
  for (int row = blockIdx.y; row < rows; row += gridDim.y) {
    float v = in[(size_t)row * columns + column];
    sum += v, square += v * v;
  }
  atomicAdd(&sums[column], sum);
  atomicAdd(&squares[column], square);
}
