// Each thread searches a sorted table of 16 MB for a random key: dependent loads that scatter as they deepen.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void search(const unsigned *__restrict__ table, int n, const unsigned *__restrict__ keys, int *places) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n;
  unsigned key = keys[t];
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key) low = middle + 1;
    else high = middle;
  }
  places[t] = low;
}
