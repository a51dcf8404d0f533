// The cluster's barrier; latency and bandwidth of a neighbour's shared memory; waves of large clusters.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define PAIR KERNEL __cluster_dims__(2, 1, 1)
#define NEIGHBOUR(at) asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(at) : "r"(~blockIdx.x & 1))
PAIR meet(unsigned *out, int trips) {
#pragma unroll 1
  for (int t = 0; t < trips; t++) asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1;
}
PAIR meet_relaxed(unsigned *out, int trips) {
#pragma unroll 1
  for (int t = 0; t < trips; t++) asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1;
}
PAIR chase(unsigned *out, int trips) {
  __shared__ unsigned s[32];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x);
  NEIGHBOUR(at);
  s[threadIdx.x] = 0;
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  unsigned i = 0;
#pragma unroll 8
  for (int t = 0; t < trips; t++) asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(i) : "r"(at + i) : "memory");
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += i + 1;
}
PAIR stream(unsigned *out, int trips) {
  __shared__ unsigned s[8192];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x), sum = 0, v;
  NEIGHBOUR(at);
  for (int i = 0; i < 8; i++) s[threadIdx.x + 1024 * i] = i;
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
#pragma unroll 8
  for (int t = 0; t < trips; t++) {
    asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(v) : "r"(at + t % 8 * 4096));
    sum += v;
  }
  asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += sum;
}
KERNEL __cluster_dims__(4, 1, 1) waves(unsigned *out, int trips) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int t = 0; t < trips; t++) x = x * x + 1;
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += x;
}
