// Integer atomics scattered over a table of 4 MB, as in the gradient of an embedding.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void scatter(int n, const int *rows, const int *values, int *table) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&table[rows[i / 4] * 4 + i % 4], values[i]);
}
