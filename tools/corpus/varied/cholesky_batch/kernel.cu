// Cholesky factors of 32x32 matrices in f64, one warp each, in shared memory.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void factor(const double *in, double *out) {
  __shared__ double tiles[4][32][33];
  int lane = threadIdx.x;
  auto a = tiles[threadIdx.y];
  size_t start = (blockIdx.x * 4 + threadIdx.y) * 1024;
  for (int row = 0; row < 32; row++) a[row][lane] = in[start + row * 32 + lane] + (row == lane ? 40 : 0);
  __syncwarp();
#pragma unroll 1
  for (int j = 0; j < 32; j++) {
    double sum = a[lane][j];
    for (int k = 0; k < j; k++) sum -= a[lane][k] * a[j][k];
    double pivot = sqrt(__shfl_sync(~0u, sum, j));
    __syncwarp();
    if (lane >= j) a[lane][j] = sum / pivot;
    __syncwarp();
  }
  for (int row = 0; row < 32; row++) out[start + row * 32 + lane] = lane <= row ? a[row][lane] : 0;
}
