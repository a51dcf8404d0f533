// Rounds of an mbarrier; then one thread's bulk loads and stores by size, sixteen at a time.
// nvcc -arch=sm_90 -ptx kernel.cu
#define KERNEL extern "C" __global__ void
#define WAIT(bar, t) asm volatile("{.reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;" \
  "@!p bra WAIT;}" :: "r"(bar), "r"(t & 1) : "memory")
#define SHARED __shared__ __align__(128) unsigned s[8192]; __shared__ unsigned long long barrier; \
  unsigned at = __cvta_generic_to_shared(s), bar = __cvta_generic_to_shared(&barrier); \
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(bar), "r"(blockDim.x)); \
  asm volatile("fence.proxy.async;" ::: "memory"); __syncthreads();
KERNEL rounds(unsigned *out, int trips) {
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(bar) : "memory");
    WAIT(bar, t);
  }
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1;
}
KERNEL loads(unsigned *out, char *x, unsigned bytes, int trips) {
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(bar), "r"(16 * bytes) : "memory");
#pragma unroll
    for (int i = 0; i < 16; i++)
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   :: "r"(at + i * 2048), "l"(x + (blockIdx.x * 16 + i) * 2048), "r"(bytes), "r"(bar) : "memory");
    WAIT(bar, t);
  }
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1;
}
KERNEL stores(unsigned *out, char *x, unsigned bytes, int trips) {
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {
#pragma unroll
    for (int i = 0; i < 16; i++)
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], %2;"
                   :: "r"(at + i * 2048), "l"(x + (blockIdx.x * 16 + i) * 2048), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
  out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143] += 1;
}
