// Great-circle distances with the exact f64 sine, cosine, square root and arcsine of the maths library.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void distance(const double2 *from, const double2 *to, double *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  double2 a = from[t], b = to[t];
  double north = sin((b.x - a.x) / 2), east = sin((b.y - a.y) / 2);
  out[t] = 12742 * asin(sqrt(north * north + cos(a.x) * cos(b.x) * east * east));
}
