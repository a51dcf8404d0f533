// Forces from a list of 48 neighbours for each atom: gathers of float4, a cut-off and a division.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void forces(int n, int count, const float4 *atoms, const int *offsets, float4 *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = atoms[i], sum = {};
  for (int k = 0; k < count; k++) {
    float4 other = atoms[(i + offsets[k * n + i]) & (n - 1)];
    float x = me.x - other.x, y = me.y - other.y, z = me.z - other.z, r2 = x * x + y * y + z * z + 1;
    if (r2 < 9) {
      float inverse = 1 / r2, sixth = inverse * inverse * inverse, f = inverse * sixth * (2 * sixth - 1);
      sum.x += x * f, sum.y += y * f, sum.z += z * f;
    }
  }
  out[i] = sum;
}
