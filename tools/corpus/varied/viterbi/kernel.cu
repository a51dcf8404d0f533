// The best path through 64 states for 96 steps, one block of two warps for each sequence: low occupancy.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void decode(int steps, const int *moves, const int *emissions, unsigned char *back, int *out) {
  __shared__ int scores[64], table[64][64];
  int state = threadIdx.x, mine = 0;
  for (int from = 0; from < 64; from++) table[from][state] = moves[from * 64 + state];
  for (int t = 0; t < steps; t++) {
    __syncthreads();
    scores[state] = mine;
    __syncthreads();
    int best = -1, source = 0, at = (blockIdx.x * steps + t) * 64 + state;
    for (int from = 0; from < 64; from++) {
      int score = scores[from] + table[from][state];
      if (score > best) best = score, source = from;
    }
    mine = best + emissions[at];
    back[at] = source;
  }
  out[blockIdx.x * 64 + state] = mine;
}
