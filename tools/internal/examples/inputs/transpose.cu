// A matrix transpose three ways: strided stores, a tile with bank conflicts, and a padded tile.
constexpr int TILE = 32, ROWS = 8;

extern "C" __global__ void transpose_naive(int n, const float* in, float* out) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS)
    out[x * n + y + j] = in[(y + j) * n + x];
}

template <int PITCH>
__device__ void through_tile(int n, const float* in, float* out) {
  __shared__ float tile[TILE][PITCH];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = 0; j < TILE; j += ROWS)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < TILE; j += ROWS)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}

extern "C" __global__ void transpose_tiled(int n, const float* in, float* out) {
  through_tile<TILE>(n, in, out);
}

extern "C" __global__ void transpose_padded(int n, const float* in, float* out) {
  through_tile<TILE + 1>(n, in, out);
}
