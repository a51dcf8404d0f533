// The sum of an array, by warp shuffles and one atomic for each warp.
extern "C" __global__ void reduce(int n, const int* values, int* total) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += values[i];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd(total, sum);
}
