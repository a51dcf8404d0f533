// C = A B' on the tensor cores, with f16 inputs whose rows run along K. Four warps share a 64 x 64 tile of C.
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int TILE = 64, PITCH = TILE + 8;  // the padding spreads a fragment's rows over the banks

extern "C" __global__ void wmma_gemm(int n, const half* a, const half* b, float* c) {
  __shared__ __align__(32) half tile_a[TILE][PITCH], tile_b[TILE][PITCH];
  int warp = threadIdx.x / 32, row = warp / 2 * 32, column = warp % 2 * 32;
  a += blockIdx.y * TILE * n, b += blockIdx.x * TILE * n;
  c += (blockIdx.y * TILE + row) * n + blockIdx.x * TILE + column;

  fragment<accumulator, 16, 16, 16, float> sum[2][2];
  for (int i = 0; i < 4; i++) fill_fragment(sum[i / 2][i % 2], 0);
  for (int t = 0; t < n; t += TILE) {
    for (int pass = 0; pass < 4; pass++) {
      int y = pass * 16 + threadIdx.x / 8, x = threadIdx.x % 8 * 8;
      *(uint4*)&tile_a[y][x] = *(const uint4*)&a[y * n + t + x];
      *(uint4*)&tile_b[y][x] = *(const uint4*)&b[y * n + t + x];
    }
    __syncthreads();
    for (int k = 0; k < TILE; k += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> from_a[2];
      fragment<matrix_b, 16, 16, 16, half, col_major> from_b[2];
      for (int i = 0; i < 2; i++) {
        load_matrix_sync(from_a[i], &tile_a[row + 16 * i][k], PITCH);
        load_matrix_sync(from_b[i], &tile_b[column + 16 * i][k], PITCH);
      }
      for (int i = 0; i < 4; i++) mma_sync(sum[i / 2][i % 2], from_a[i / 2], from_b[i % 2], sum[i / 2][i % 2]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) store_matrix_sync(c + i / 2 * 16 * n + i % 2 * 16, sum[i / 2][i % 2], n, mem_row_major);
}
