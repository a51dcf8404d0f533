// Newton steps on Kepler's equation until each lane has converged, with fast sines and a division.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void solve(const float *means, const float *eccentricities, float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float mean = means[i], e = eccentricities[i], angle = 3.14159f, step;
  do {
    step = (angle - e * __sinf(angle) - mean) / (1 - e * __cosf(angle));
    angle -= step;
  } while (fabsf(step) > 1e-4f);
  out[i] = angle;
}
