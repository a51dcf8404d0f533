// The Thomas algorithm, one system for each thread: a long chain of divisions on few warps.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void solve(int n, const float *lower, const float *diagonal, float *upper, float *right) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, systems = gridDim.x * blockDim.x;
  float c = 0, d = 0;
  for (int i = 0, at = t; i < n; i++, at += systems) {
    float pivot = diagonal[at] - lower[at] * c;
    upper[at] = c = upper[at] / pivot;
    right[at] = d = (right[at] - lower[at] * d) / pivot;
  }
  for (int i = n - 2; i >= 0; i--) right[i * systems + t] = d = right[i * systems + t] - upper[i * systems + t] * d;
}
