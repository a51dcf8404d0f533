// Two half sweeps of over-relaxation in f64, each using every other element.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void relax(int side, int colour, double *u) {
  int y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  int x = 1 + 2 * (blockIdx.x * blockDim.x + threadIdx.x) + ((y + colour) & 1);
  if (x >= side - 1 || y >= side - 1) return;
  double *at = u + (size_t)y * side + x;
  *at += 1.5 * (0.25 * (at[-1] + at[1] + at[-side] + at[side]) - *at);
}
