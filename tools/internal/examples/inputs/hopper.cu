// C = A B' as on Hopper, with f16 inputs whose rows run along K. One thread feeds a ring of tiles by TMA, and two
// warpgroups multiply them with wgmma, each into 64 x 64 of C.
#include <cuda.h>

constexpr int M = 128, N = 64, K = 64, STAGES = 4, CONSUMERS = 256;
constexpr int ROW_BYTES = 2 * K, STAGE_BYTES = (M + N) * ROW_BYTES;

__device__ void wait(unsigned barrier, int parity) {
  asm volatile("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }"
               :: "r"(barrier), "r"(parity) : "memory");
}

__device__ void fetch(unsigned tile, const CUtensorMap& map, int k, int row, unsigned barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               :: "r"(tile), "l"(&map), "r"(k), "r"(row), "r"(barrier) : "memory");
}

// A matrix with the 128-byte swizzle, whose groups of eight rows follow each other.
__device__ uint64_t describe(unsigned tile) { return 1ull << 62 | uint64_t(8 * ROW_BYTES / 16) << 32 | tile / 16; }

#define FOUR(i) "+f"(sum[i]), "+f"(sum[i + 1]), "+f"(sum[i + 2]), "+f"(sum[i + 3])
__device__ void multiply(float (&sum)[32], unsigned a, unsigned b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, "
               "%12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31}, "
               "%32, %33, 1, 1, 1, 0, 0;"
               : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
               : "l"(describe(a)), "l"(describe(b)));
}

extern "C" __global__ void hopper_gemm(int n, const __grid_constant__ CUtensorMap a,
                                       const __grid_constant__ CUtensorMap b, float* c) {
  extern __shared__ __align__(1024) char memory[];
  unsigned tiles = __cvta_generic_to_shared(memory), full = tiles + STAGES * STAGE_BYTES, empty = full + 8 * STAGES;
  if (threadIdx.x < STAGES) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" :: "r"(full + 8 * threadIdx.x));
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(empty + 8 * threadIdx.x), "n"(CONSUMERS / 32));
    asm volatile("fence.proxy.async;");
  }
  __syncthreads();

  if (threadIdx.x == CONSUMERS) {
#pragma unroll 1
    for (int t = 0; t < n / K; t++) {
      unsigned stage = t % STAGES, tile = tiles + stage * STAGE_BYTES, barrier = full + 8 * stage;
      wait(empty + 8 * stage, t / STAGES % 2 ^ 1);
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(barrier), "n"(STAGE_BYTES));
      fetch(tile, a, t * K, blockIdx.y * M, barrier);
      fetch(tile + M * ROW_BYTES, b, t * K, blockIdx.x * N, barrier);
    }
  }
  if (threadIdx.x >= CONSUMERS) return;

  float sum[32] = {};
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll 1
  for (int t = 0; t < n / K; t++) {
    unsigned stage = t % STAGES, tile = tiles + stage * STAGE_BYTES;
    wait(full + 8 * stage, t / STAGES % 2);
    asm volatile("wgmma.fence.sync.aligned;");
    for (int k = 0; k < ROW_BYTES; k += 32) multiply(sum, tile + warp / 4 * 64 * ROW_BYTES + k, tile + M * ROW_BYTES + k);
    asm volatile("wgmma.commit_group.sync.aligned;");
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    if (lane == 0) asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(empty + 8 * stage));
  }
  c += (blockIdx.y * M + warp * 16 + lane / 4) * n + blockIdx.x * N + lane % 4 * 2;
  for (int i = 0; i < 16; i++) *(float2*)&c[i % 2 * 8 * n + i / 2 * 8] = {sum[2 * i], sum[2 * i + 1]};
}
