// A D2Q9 lattice Boltzmann step: nine streams in, and nine shifted streams out.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

extern "C" __global__ void collide(int width, int height, const float *__restrict__ in, float *__restrict__ out) {
  constexpr int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, cells = width * height;
  float f[9], density = 0, u = 0, v = 0;
#pragma unroll
  for (int i = 0; i < 9; i++) {
    f[i] = in[i * cells + y * width + x];
    density += f[i], u += dx[i] * f[i], v += dy[i] * f[i];
  }
  u /= density, v /= density;
#pragma unroll
  for (int i = 0; i < 9; i++) {
    float along = 3 * (dx[i] * u + dy[i] * v), weight = i == 0 ? 4 / 9.f : i < 5 ? 1 / 9.f : 1 / 36.f;
    float settled = weight * density * (1 + along + along * along / 2 - 1.5f * (u * u + v * v));
    out[i * cells + ((y + dy[i]) & (height - 1)) * width + ((x + dx[i]) & (width - 1))] = f[i] + 0.6f * (settled - f[i]);
  }
}
