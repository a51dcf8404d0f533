// A Metropolis half sweep over a lattice of bytes, with ten rounds of Philox for each site.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void flip(int side, float beta, const signed char *others, signed char *spins) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, last = side - 1;
  uint4 c = make_uint4(x, y, 0, 0);
  for (unsigned round = 0, k0 = 17, k1 = 29; round < 10; round++, k0 += 0x9e3779b9u, k1 += 0xbb67ae85u)
    c = make_uint4(__umulhi(0xcd9e8d57u, c.z) ^ c.y ^ k0, 0xcd9e8d57u * c.z, __umulhi(0xd2511f53u, c.x) ^ c.w ^ k1, 0xd2511f53u * c.x);
  int field = others[y * side + x] + others[y * side + ((x + 1) & last)] + others[((y + 1) & last) * side + x] +
              others[((y - 1) & last) * side + x];
  int spin = spins[y * side + x];
  if ((c.x >> 8) * 0x1p-24f < 1 - beta * spin * field) spins[y * side + x] = -spin;
}
