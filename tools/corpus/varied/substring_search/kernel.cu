// Each thread tries one place of a text against 16 patterns, and stops at the first wrong byte.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void search(int count, int length, const char *text, const char *patterns, short *longest) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
  for (int p = 0; p < count; p++) {
    int k = 0;
    while (k < length && text[i + k] == patterns[p * length + k]) k++;
    best = max(best, k);
  }
  longest[i] = best;
}
