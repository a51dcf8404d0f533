"""Clusters, mbarriers and the rate of bulk copies."""

from .suite import STORE, case, words

SYNC = 'asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory")'
RELAXED_SYNC = SYNC.replace("arrive.aligned", "arrive.relaxed.aligned")


def clusters() -> None:
    case(
        "clusters",
        "The cluster's barrier; latency and bandwidth of a neighbour's shared memory; waves of large clusters.",
        f"""
#define PAIR KERNEL __cluster_dims__(2, 1, 1)
#define NEIGHBOUR(at) asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(at) : "r"(~blockIdx.x & 1))
PAIR meet(unsigned *out, int trips) {{
#pragma unroll 1
  for (int t = 0; t < trips; t++) {SYNC};
  {STORE} += 1;
}}
PAIR meet_relaxed(unsigned *out, int trips) {{
#pragma unroll 1
  for (int t = 0; t < trips; t++) {RELAXED_SYNC};
  {STORE} += 1;
}}
PAIR chase(unsigned *out, int trips) {{
  __shared__ unsigned s[32];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x);
  NEIGHBOUR(at);
  s[threadIdx.x] = 0;
  {SYNC};
  unsigned i = 0;
#pragma unroll 8
  for (int t = 0; t < trips; t++) asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(i) : "r"(at + i) : "memory");
  {SYNC};
  {STORE} += i + 1;
}}
PAIR stream(unsigned *out, int trips) {{
  __shared__ unsigned s[8192];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x), sum = 0, v;
  NEIGHBOUR(at);
  for (int i = 0; i < 8; i++) s[threadIdx.x + 1024 * i] = i;
  {SYNC};
#pragma unroll 8
  for (int t = 0; t < trips; t++) {{
    asm volatile("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(v) : "r"(at + t % 8 * 4096));
    sum += v;
  }}
  {SYNC};
  {STORE} += sum;
}}
KERNEL __cluster_dims__(4, 1, 1) waves(unsigned *out, int trips) {{
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int t = 0; t < trips; t++) x = x * x + 1;
  {STORE} += x;
}}""",
        [("meet", 2, threads, ["out", 64]) for threads in (32, 512)]
        + [("meet_relaxed", 2, threads, ["out", 64]) for threads in (32, 512)]
        + [("chase", 2, 32, ["out", 128]), ("stream", 2, 1024, ["out", 64])]
        + [("waves", 132 * 8, 32, ["out", 128], 200000)],
    )


def bulk_rates() -> None:
    case(
        "bulk-rates",
        "Rounds of an mbarrier; then one thread's bulk loads and stores by size, sixteen at a time.",
        f"""
#define WAIT(bar, t) asm volatile("{{.reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;" \\
  "@!p bra WAIT;}}" :: "r"(bar), "r"(t & 1) : "memory")
#define SHARED __shared__ __align__(128) unsigned s[8192]; __shared__ unsigned long long barrier; \\
  unsigned at = __cvta_generic_to_shared(s), bar = __cvta_generic_to_shared(&barrier); \\
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" :: "r"(bar), "r"(blockDim.x)); \\
  asm volatile("fence.proxy.async;" ::: "memory"); __syncthreads();
KERNEL rounds(unsigned *out, int trips) {{
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {{
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" :: "r"(bar) : "memory");
    WAIT(bar, t);
  }}
  {STORE} += 1;
}}
KERNEL loads(unsigned *out, char *x, unsigned bytes, int trips) {{
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" :: "r"(bar), "r"(16 * bytes) : "memory");
#pragma unroll
    for (int i = 0; i < 16; i++)
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   :: "r"(at + i * 2048), "l"(x + (blockIdx.x * 16 + i) * 2048), "r"(bytes), "r"(bar) : "memory");
    WAIT(bar, t);
  }}
  {STORE} += 1;
}}
KERNEL stores(unsigned *out, char *x, unsigned bytes, int trips) {{
  SHARED
#pragma unroll 1
  for (int t = 0; t < trips; t++) {{
#pragma unroll
    for (int i = 0; i < 16; i++)
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], %2;"
                   :: "r"(at + i * 2048), "l"(x + (blockIdx.x * 16 + i) * 2048), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }}
  {STORE} += 1;
}}""",
        [("rounds", 1, threads, ["out", 256]) for threads in (32, 256)]
        + [
            (kernel, blocks, 1, ["out", "x", size, 32])
            for kernel in ("loads", "stores")
            for blocks, size in ((1, 16), (1, 2048), (132, 2048))
        ],
        {"x": words(8)},
    )
