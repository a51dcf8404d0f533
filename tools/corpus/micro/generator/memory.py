"""Shared memory, the caches, DRAM, atomics and asynchronous copies."""

from .suite import STORE, case, words

STREAM = """
#define EACH for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
#define READ(name, load) KERNEL name(unsigned *out, const uint4 *x, unsigned n, unsigned mask) { \\
  unsigned sum = 0; \\
  _Pragma("unroll 4") EACH { uint4 v = load(x + (i & mask)); sum += v.x ^ v.y ^ v.z ^ v.w; } \\
  STORE = sum; }
READ(read_l1, __ldca)
READ(read_l2, __ldcg)
KERNEL fill(uint4 *y, unsigned n) { EACH y[i] = make_uint4(i, i, i, i); }
KERNEL copy(uint4 *y, const uint4 *x, unsigned n) { EACH y[i] = x[i]; }
""".replace("STORE", STORE)
MB = 1 << 16  # uint4 elements


def memory_latency() -> None:
    case(
        "memory-latency",
        "One thread chases indexes, 128 bytes a step, round a footprint that starts cold.",
        """
KERNEL chase(unsigned *out, const unsigned *next, unsigned mask, int steps) {
  unsigned i = 0;
#pragma unroll 8
  for (int s = 0; s < steps; s++) i = next[i & mask];
  out[0] += i;
}""",
        [
            ("chase", 1, 1, ["out", "next", size // 4 - 1, steps])
            for size, steps in [
                (4096, 1024),
                (4096, 4096),
                (1 << 17, 1024),
                (1 << 17, 4096),
                (1 << 19, 4096),
                (1 << 19, 8192),
            ]
        ],
        {"next": {"type": "u32", "count": 1 << 17, "iota": [32, 1]}},
    )


def shared_memory() -> None:
    case(
        "shared-memory",
        "Shared-memory latency (one warp), then throughput (one SM) by width and word stride.",
        """
KERNEL latency(unsigned *out, int steps) {
  __shared__ unsigned s[1024];
  for (int i = threadIdx.x; i < 1024; i += 32) s[i] = (i + 32) & 1023;
  __syncthreads();
  unsigned i = threadIdx.x;
#pragma unroll 16
  for (int t = 0; t < steps; t++) i = s[i];
  out[threadIdx.x] += i;
}
#define SWEEP(name, access) KERNEL name(unsigned *out, int stride, int trips) { \\
  __shared__ __align__(16) unsigned s[8192]; \\
  for (int i = threadIdx.x; i < 8192; i += blockDim.x) s[i] = i; \\
  __syncthreads(); \\
  unsigned at = __cvta_generic_to_shared(s + (threadIdx.x & 31) * stride), a = 0, b = 0, c = 0, d = 0, sum = 0; \\
  _Pragma("unroll 8") for (int t = 0; t < trips; t++) { \\
    asm volatile(access : "+r"(a), "+r"(b), "+r"(c), "+r"(d) : "r"(at + (t & 7) * 128)); sum += a ^ d; } \\
  out[threadIdx.x] += sum; }
SWEEP(load32, "ld.volatile.shared.u32 %0, [%4];")
SWEEP(load64, "ld.volatile.shared.v2.u32 {%0, %3}, [%4];")
SWEEP(load128, "ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];")
SWEEP(store32, "st.volatile.shared.u32 [%4], %1;")
SWEEP(add32, "red.shared.add.u32 [%4], %4;")
SWEEP(matrix4, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];")
""",
        [("latency", 1, 32, ["out", 2048])]
        + [
            (k, 1, 1024, ["out", stride, 256])
            for k, strides in [
                ("load32", (0, 1, 2, 8, 32, 33)),
                ("load64", (0, 2, 4)),
                ("load128", (0, 4, 8)),
                ("store32", (1, 4)),
                ("add32", (0, 1)),
                ("matrix4", (4, 32)),
            ]
            for stride in strides
        ],
    )


def cache_bandwidth() -> None:
    case(
        "cache-bandwidth",
        "Rereading a footprint: L1 and L2 from one SM, then L2 from all SMs as it outgrows the cache.",
        STREAM,
        [("read_l1", 1, 1024, ["out", "x", 4 * MB, 2047]), ("read_l2", 1, 1024, ["out", "x", 4 * MB, 2047])]
        + [("read_l2", 256, 1024, ["out", "x", 128 * MB, size * MB - 1]) for size in (8, 16, 32, 64)],
        {"x": words(64)},
    )


def dram_bandwidth() -> None:
    case(
        "dram-bandwidth",
        "Streaming reads, writes and copies, by size and by the number of threads in flight.",
        STREAM,
        [
            ("read_l1", g, b, ["out", "x", size * MB, 2**31 - 1])
            for g, b, size in [(256, 1024, 4), (256, 1024, 16), (256, 1024, 64), (132, 128, 16), (16, 1024, 16)]
        ]
        + [("fill", 264, 1024, ["y", size * MB]) for size in (16, 64)]
        + [("copy", 264, 1024, ["y", "x", size * MB]) for size in (16, 64)],
        {"x": words(64), "y": {"type": "u32", "count": 64 << 18}},
        ("out", "y"),
    )


def coalescing() -> None:
    case(
        "coalescing",
        "One word a thread, read or written at a stride; then random gathers over a footprint.",
        f"""
KERNEL read(unsigned *out, const unsigned *x, unsigned stride) {{
  {STORE} += x[(blockIdx.x * blockDim.x + threadIdx.x) * stride];
}}
KERNEL gather(unsigned *out, const unsigned *x, unsigned mask) {{
  unsigned h = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int i = 0; i < 4; i++) {{ h = (h ^ h >> 15) * 2246822519u + 1; sum += x[(h >> 7) & mask]; }}
  {STORE} += sum;
}}
KERNEL write(unsigned *x, unsigned stride) {{ x[(blockIdx.x * blockDim.x + threadIdx.x) * stride] = stride; }}
""",
        [("read", 1024, 256, ["out", "x", s]) for s in (1, 4, 8, 16, 32, 64)]
        + [("gather", 1024, 256, ["out", "x", (1 << bits) - 1]) for bits in (12, 20, 24)]
        + [("write", 1024, 256, ["x", s]) for s in (1, 8, 32)],
        {"x": words(64)},
        ("out", "x"),
    )


def atomics() -> None:
    case(
        "atomics",
        "Global reductions spread over 1 to 262144 words; then one thread's dependent atomics.",
        """
KERNEL reduce(unsigned *out, unsigned mask, unsigned spread) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(out + (i * spread & mask), i);
}
KERNEL latency(unsigned *out, int steps) {
  unsigned v = 0;
  for (int s = 0; s < steps; s++) v = atomicAdd(out + (v & 1), 3);
}""",
        [
            ("reduce", g, 256, ["out", mask, spread])
            for g, mask, spread in [
                (128, 0, 1),
                (1024, 31, 1),
                (1024, 1023, 1),
                (4096, 262143, 1),
                (4096, 262143, 40503),
            ]
        ]
        + [("latency", 1, 1, ["out", 256])],
    )


def async_copy() -> None:
    case(
        "async-copy",
        "Global-to-shared copies, each awaited before the next: bulk copies by size, then cp.async.",
        """
KERNEL bulk(unsigned *out, const char *x, unsigned bytes, int trips, unsigned step) {
  __shared__ __align__(128) unsigned s[8192];
  __shared__ unsigned long long barrier;
  unsigned to = __cvta_generic_to_shared(s), bar = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" :: "r"(bar) : "memory");
  for (int t = 0; t < trips; t++)
    asm volatile("{.reg .pred p; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;\\n"
                 "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%2], [%3], %1, [%0];\\n"
                 "WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %4; @!p bra WAIT;}"
                 :: "r"(bar), "r"(bytes), "r"(to), "l"(x + (blockIdx.x * trips + t) * step), "r"(t & 1) : "memory");
  out[blockIdx.x] += s[1];
}
KERNEL per_thread(unsigned *out, const uint4 *x, int trips, unsigned step) {
  __shared__ uint4 s[1024];
  unsigned to = __cvta_generic_to_shared(s + threadIdx.x);
  for (int t = 0; t < trips; t++)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;"
                 :: "r"(to), "l"(x + (blockIdx.x * trips + t) * step + threadIdx.x) : "memory");
  out[blockIdx.x * blockDim.x + threadIdx.x] += s[threadIdx.x].y;
}""",
        [
            ("bulk", g, 1, ["out", "x", size, trips, step])
            for g, size, trips, step in [
                (1, 128, 64, 0),
                (1, 128, 64, 4096),
                (1, 32768, 64, 0),
                (1, 32768, 64, 32768),
                (528, 16384, 7, 16384),
            ]
        ]
        + [
            ("per_thread", g, b, ["out", "x", trips, step])
            for g, b, trips, step in [(1, 32, 64, 0), (1, 1024, 64, 0), (256, 1024, 16, 1024)]
        ],
        {"x": words(64)},
    )
