// The eight largest of each row, kept sorted in registers and merged across a warp.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void largest(int columns, const float *in, float *out) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  float best[8];
  for (int k = 0; k < 8; k++) best[k] = -1e30f;
  for (int c = threadIdx.x; c < columns; c += 32) {
    float v = in[(size_t)row * columns + c];
    if (v > best[7])
      for (int k = 0; k < 8; k++) {
        float low = fminf(v, best[k]);
        best[k] = fmaxf(v, best[k]), v = low;
      }
  }
  for (int k = 0; k < 8; k++) {
    float top = best[0];
    for (int d = 16; d; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    if (__ffs(__ballot_sync(~0u, best[0] == top)) - 1 == threadIdx.x) {
      out[row * 8 + k] = top;
      for (int j = 0; j < 7; j++) best[j] = best[j + 1];
    }
  }
}
