// A tensor goes from channels first to channels last by index arithmetic in 64 bits, without tiles.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void permute(long long n, long long channels, long long pixels, const float *in, float *out) {
  for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    long long channel = i % channels, pixel = i / channels % pixels, image = i / (channels * pixels);
    out[i] = in[(image * channels + channel) * pixels + pixel];
  }
}
