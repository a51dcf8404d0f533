// The median of 25 pixels by insertion sort in a local array: divergent indexing of local memory.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void median(int width, const unsigned char *image, unsigned char *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
  unsigned char window[25];
#pragma unroll 1
  for (int dy = 0; dy < 5; dy++)
    for (int dx = 0; dx < 5; dx++) {
      unsigned char pixel = image[(y + dy) * (width + 4) + x + dx];
      int at = count++;
      for (; at > 0 && window[at - 1] > pixel; at--) window[at] = window[at - 1];
      window[at] = pixel;
    }
  out[y * width + x] = window[12];
}
