// Each particle adds its weight to four cells of a small grid, with float atomics that often meet.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void deposit(int side, const float2 *places, float *grid) {
  float2 p = places[blockIdx.x * blockDim.x + threadIdx.x];
  int x = p.x, y = p.y;
  float a = p.x - x, b = p.y - y, *at = grid + y * side + x;
  atomicAdd(at, (1 - a) * (1 - b));
  atomicAdd(at + 1, a * (1 - b));
  atomicAdd(at + side, (1 - a) * b);
  atomicAdd(at + side + 1, a * b);
}
