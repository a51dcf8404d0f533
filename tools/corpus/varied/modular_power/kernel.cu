// Modular exponentiation with 64-bit products and remainders by a modulus known only at run time.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void power(const unsigned *bases, const unsigned *exponents, unsigned modulus, unsigned *out) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long result = 1, base = bases[t] % modulus;
  for (unsigned e = exponents[t]; e; e >>= 1) {
    if (e & 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  out[t] = result;
}
