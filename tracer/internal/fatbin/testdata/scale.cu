// The source of the fixtures beside it:
//   nvcc 13:   -fatbin -gencode arch=compute_80,code=[compute_80,sm_80] -gencode arch=compute_90,code=compute_90
//              -gencode arch=compute_90a,code=[compute_90a,sm_90a] -gencode arch=compute_100f,code=compute_100f
//              -Xfatbin -compress-all -o zstd.fatbin
//   nvcc 12.8: -fatbin -arch=sm_90 -Xfatbin -compress-all -o lz4.fatbin
//   nvcc 13:   -fatbin -arch=compute_90 --no-compress -o plain.fatbin
//   nvcc 13:   -cubin -arch=sm_90 -o scale.cubin
extern "C" __global__ void scale(float *x, int n) {
  volatile float history[8];
  history[threadIdx.x] = x[0];
  x[1] = history[n];
}
