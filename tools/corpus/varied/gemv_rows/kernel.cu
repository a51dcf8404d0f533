// y = A*x with one thread for each row, so every lane walks its own cache line.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void rows(int n, const float *a, const float *x, float *y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * x[k];
  y[row] = sum;
}
