// Keys go into an open-addressed table by compare-and-swap, and a second kernel probes it.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

extern "C" __global__ void insert(unsigned mask, const unsigned *keys, unsigned *table) {
  unsigned key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  for (unsigned slot = mix(key) & mask;; slot = (slot + 1) & mask) {
    unsigned old = atomicCAS(&table[slot], 0, key);
    if (old == 0 || old == key) return;
  }
}

extern "C" __global__ void probe(unsigned mask, const unsigned *keys, const unsigned *table, unsigned char *found) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned key = keys[i], slot = mix(key) & mask, there;
  while ((there = table[slot]) != 0 && there != key) slot = (slot + 1) & mask;
  found[i] = there == key;
}
