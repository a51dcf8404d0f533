// Each thread takes 150 steps of a search for ten queens, with its stack in local memory.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void count(int n, const unsigned *seeds, int *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, depth = 0, found = 0;
  unsigned all = (1u << n) - 1, seed = seeds[i], choices[12], taken[12], left[12], right[12];
  taken[0] = (7u << seed % 8) & all, left[0] = seed >> 8 & seed >> 20 & all, right[0] = 0;
  choices[0] = all & ~(taken[0] | left[0]);
  for (int step = 0; depth >= 0 && step < 150; step++) {
    if (choices[depth] == 0) {
      depth--;
      continue;
    }
    unsigned bit = choices[depth] & -choices[depth];
    choices[depth] ^= bit;
    unsigned t = taken[depth] | bit, l = (left[depth] | bit) << 1, r = (right[depth] | bit) >> 1;
    if (t == all) found++;
    else depth++, taken[depth] = t, left[depth] = l, right[depth] = r, choices[depth] = all & ~(t | l | r);
  }
  out[i] = found;
}
