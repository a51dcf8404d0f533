// A time step over an array of 40-byte structures: strided loads and stores that share sectors.
// nvcc -O3 -arch=sm_90 -ptx kernel.cu

struct Particle {
  float position[3], velocity[3], mass, charge, age;
  int kind;
};

extern "C" __global__ void advance(Particle *particles, float dt) {
  Particle &p = particles[blockIdx.x * blockDim.x + threadIdx.x];
  float push = p.charge / p.mass * dt;
  for (int axis = 0; axis < 3; axis++) {
    p.velocity[axis] += push * (axis + 1);
    p.position[axis] += p.velocity[axis] * dt;
  }
  p.age += dt;
}
