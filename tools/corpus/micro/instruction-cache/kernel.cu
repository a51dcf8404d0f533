// Loops of independent instructions by length: run once and five times, on one SM and on all.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
KERNEL body256(unsigned *out, int trips, float y) {
  float x[8], sum = 0;
  for (int j = 0; j < 8; j++) x[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 256; i++) x[i % 8] = __fmaf_rn(x[i % 8], y, y);
  for (int j = 0; j < 8; j++) sum += x[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL body1024(unsigned *out, int trips, float y) {
  float x[8], sum = 0;
  for (int j = 0; j < 8; j++) x[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 1024; i++) x[i % 8] = __fmaf_rn(x[i % 8], y, y);
  for (int j = 0; j < 8; j++) sum += x[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL body3072(unsigned *out, int trips, float y) {
  float x[8], sum = 0;
  for (int j = 0; j < 8; j++) x[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 3072; i++) x[i % 8] = __fmaf_rn(x[i % 8], y, y);
  for (int j = 0; j < 8; j++) sum += x[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
KERNEL body10240(unsigned *out, int trips, float y) {
  float x[8], sum = 0;
  for (int j = 0; j < 8; j++) x[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 10240; i++) x[i % 8] = __fmaf_rn(x[i % 8], y, y);
  for (int j = 0; j < 8; j++) sum += x[j];
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1 + (sum == 0.5f);
}
