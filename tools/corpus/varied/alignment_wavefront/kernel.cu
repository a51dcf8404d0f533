// Needleman-Wunsch scores in shared memory, one anti-diagonal at a time, with one warp in each block.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

constexpr int N = 64;

extern "C" __global__ void align(const char *first, const char *second, int *scores) {
  __shared__ int table[N + 1][N + 1];
  __shared__ char a[N], b[N];
  for (int i = threadIdx.x; i < N; i += 32) a[i] = first[blockIdx.x * N + i], b[i] = second[blockIdx.x * N + i];
  for (int i = threadIdx.x; i <= N; i += 32) table[i][0] = table[0][i] = -i;
  __syncthreads();
  for (int diagonal = 2; diagonal <= 2 * N; diagonal++) {
    for (int i = max(1, diagonal - N) + threadIdx.x; i <= min(N, diagonal - 1); i += 32) {
      int j = diagonal - i;
      table[i][j] = max(table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1), max(table[i - 1][j], table[i][j - 1]) - 1);
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) scores[blockIdx.x] = table[N][N];
}
