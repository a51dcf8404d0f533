__global__ void total(int *out) {
  int sum = SCALE * threadIdx.x;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down(sum, step);
  unsigned odd = __ballot(threadIdx.x & 1);
  if (threadIdx.x == 0) out[0] = sum, out[1] = odd;
}

void launch(int *out) { total<<<1, 32>>>(out); }
