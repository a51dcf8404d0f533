// An 8x8 cosine transform of each tile of an image, by rows and then columns in shared memory.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void transform(int side, const float *basis, const unsigned char *in, short *out) {
  __shared__ float weights[8][8], tile[8][33], rows[8][33];
  int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y * 8 + y) * side + blockIdx.x * 32 + x;
  if (x < 8) weights[y][x] = basis[y * 8 + x];
  tile[y][x] = in[at] - 128;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += weights[x % 8][k] * tile[y][x / 8 * 8 + k];
  rows[y][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 8; k++) sum += weights[y][k] * rows[k][x];
  out[at] = __float2int_rn(sum);
}
