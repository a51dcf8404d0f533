// A PageRank step over 12 padded slots for each vertex: coalesced indexes and random gathers in the L2.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void rank(int n, int slots, const int *sources, const float *shares, float *out) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < slots; k++) {
    int source = sources[k * n + v];
    if (source >= 0) sum += shares[source];
  }
  out[v] = 0.15f + 0.85f * sum;
}
