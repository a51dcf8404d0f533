// Inference over 32 decision trees: each lane takes its own path, and gathers its own features.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void classify(int trees, const int *__restrict__ features, const float *__restrict__ thresholds,
                const float *__restrict__ samples, int *votes) {
  int t = blockIdx.x * blockDim.x + threadIdx.x, total = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 1;
    while (node < 256) node = 2 * node + (samples[t * 16 + features[tree * 256 + node]] > thresholds[tree * 256 + node]);
    total += node;
  }
  votes[t] = total;
}
