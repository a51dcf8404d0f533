// Pairs of sorted runs are merged: each thread finds its diagonal, and then walks both runs.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void merge(int length, const int *noise, int *out) {
  const int *a = noise + 2 * blockIdx.x * length, *b = a + length;
  auto key = [](const int *run, int i) { return 16 * i + run[i]; };
  int each = 2 * length / blockDim.x, diagonal = threadIdx.x * each;
  int low = max(0, diagonal - length), high = min(diagonal, length);
  while (low < high) {
    int mid = (low + high) / 2;
    if (key(a, mid) <= key(b, diagonal - 1 - mid)) low = mid + 1;
    else high = mid;
  }
  int i = low, j = diagonal - low;
  for (int k = 0; k < each; k++) {
    bool first = j == length || (i < length && key(a, i) <= key(b, j));
    out[2 * blockIdx.x * length + diagonal + k] = first ? key(a, i++) : key(b, j++);
  }
}
