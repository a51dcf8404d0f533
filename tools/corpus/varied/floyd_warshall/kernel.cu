// Three steps of Floyd-Warshall in global memory, with stores under a condition.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void relax(int n, int k, int *distance) {
  int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y;
  int through = distance[i * n + k] + distance[k * n + j];
  if (through < distance[i * n + j]) distance[i * n + j] = through;
}
