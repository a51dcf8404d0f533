// A 3-D seven-point stencil in f64 that marches along z with its column in registers.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void sweep(int n, int depth, const double *__restrict__ in, double *__restrict__ out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  size_t plane = (size_t)n * n, at = plane + y * n + x;
  double below = in[at - plane], here = in[at];
  for (int z = 1; z < depth - 1; z++, at += plane) {
    double above = in[at + plane];
    out[at] = 0.4 * here + 0.1 * (below + above + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
    below = here, here = above;
  }
}
