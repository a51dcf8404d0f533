"""The ways through the memory system: stores, the L1, requests to the L2, local memory, translation and atomics."""

from .suite import STORE, Launch, case, words

KB, MB = 1 << 10, 1 << 20
# On trip t a thread touches element (thread * stride + t * step) & mask.
WALK = """
#define WALK unsigned at = (blockIdx.x * blockDim.x + threadIdx.x) * stride; \\
  _Pragma("unroll 8") for (int t = 0; t < trips; t++, at += step)
#define HOW unsigned stride, unsigned step, int trips, unsigned mask
"""
LOADS = (
    WALK
    + f"""
__device__ unsigned fold(unsigned v) {{ return v; }}
__device__ unsigned fold(uint2 v) {{ return v.x ^ v.y; }}
__device__ unsigned fold(uint4 v) {{ return v.x ^ v.y ^ v.z ^ v.w; }}
#define LOAD(name, T, load) KERNEL name(unsigned *out, const T *x, HOW) {{ \\
  unsigned sum = 0; WALK sum += fold(load(x + (at & mask))); {STORE} = sum; }}
"""
)


def walk(name: str, blocks: int, threads: int, stride: int, trips: int, size: int, step: int | None = None) -> Launch:
    """A launch of a kernel whose name ends in its element's bits, over size bytes. By default no trip repeats one."""
    elements = size * 8 // int(name.rpartition("_")[2])
    step = blocks * threads * stride if step is None else step
    return (name, blocks, threads, ["out", "x", stride, step % elements, trips, elements - 1])


def store_path() -> None:
    case(
        "store-path",
        "Stores from one SM and from all, by width and stride; stores that share sectors; how much stays dirty.",
        WALK
        + """
#define FILL(name, T, value) KERNEL name(unsigned *out, T *x, HOW) { WALK x[at & mask] = value; }
FILL(store_8, unsigned char, trips)
FILL(store_16, unsigned short, trips)
FILL(store_32, unsigned, trips)
FILL(store_128, uint4, make_uint4(trips, trips, trips, trips))
""",
        [walk("store_128", g, 1024, 1, trips, 4 * MB) for g, trips in [(1, 128), (16, 64), (264, 16)]]
        + [walk("store_32", 1, 1024, s, trips, 4 * MB) for s, trips in [(1, 256), (8, 64), (32, 32)]]
        + [walk("store_32", 264, 1024, s, trips, 4 * MB) for s, trips in [(1, 32), (2, 16), (8, 8), (16, 4), (32, 4)]]
        + [walk(name, 264, 1024, 1, 32, 4 * MB) for name in ("store_8", "store_16")]
        + [walk("store_32", 8192 // k, 256, k, k, 8 * MB, step=1) for k in (2, 4, 8, 32)]
        + [walk("store_32", 132, threads, 8, 8, 8 * MB, step=1) for threads in (32, 128)]
        + [walk("store_32", 264, 1024, s, trips, 4 * MB, step=0) for s, trips in [(1, 32), (0, 4)]]
        + [walk("store_128", 64 * size, 256, 1, 4, 64 * MB) for size in (24, 32, 48)]
        + [
            walk("store_32", size * MB // (1024 * s), 256, s, 1, 64 * MB)
            for s, size in [(8, 2), (8, 16), (8, 64), (32, 4), (32, 16), (32, 64)]
        ],
        {"x": words(64)},
        ("x",),
    )


def l1_cache() -> None:
    hints = ("ca", "cg", "cs", "lu", "cv", "nc", "no_allocate", "evict_first", "evict_last")
    case(
        "l1-cache",
        "One SM's L1: hits by width and stride, capacity, what a store leaves, and what each hint keeps.",
        LOADS
        + f"""
LOAD(load_32, unsigned, __ldca)
LOAD(load_64, uint2, __ldca)
LOAD(load_128, uint4, __ldca)
#define OVER(n) _Pragma("unroll 4") for (unsigned i = threadIdx.x; i < n; i += blockDim.x)
KERNEL capacity(unsigned *out, const unsigned *x, unsigned n, unsigned stride) {{
  unsigned sum = 0;
  _Pragma("unroll 1") for (int pass = 0; pass < 4; pass++) {{ OVER(n) sum += __ldca(x + i * stride); __syncthreads(); }}
  {STORE} = sum;
}}
KERNEL after_store(unsigned *out, unsigned *x, unsigned before, unsigned n, unsigned stride) {{
  unsigned sum = 0;
  OVER(before) sum += __ldca(x + i);
  __syncthreads();
  OVER(n / stride) x[i * stride] = i;
  __syncthreads();
  OVER(n) sum += __ldca(x + i);
  {STORE} = sum;
}}
// Each pass reads a table plainly, and then n words with the hint: the same ones, or the next if it advances.
#define HINTED(name, hint) \\
KERNEL name(unsigned *out, const unsigned *x, unsigned table, unsigned n, unsigned advance) {{ \\
  unsigned sum = 0, v; \\
  _Pragma("unroll 1") for (int pass = 0; pass < 4; pass++) {{ \\
    OVER(table) sum += __ldca(x + i); \\
    __syncthreads(); \\
    OVER(n) {{ \\
      asm volatile("ld.global." hint ".u32 %0, [%1];" : "=r"(v) : "l"(x + table + pass * advance + i)); sum += v; }} \\
    __syncthreads(); }} \\
  {STORE} = sum; }}
"""
        + "\n".join(f'HINTED(hint_{h}, "{"L1::" if "_" in h else ""}{h}")' for h in hints),
        [walk("load_32", 1, 1024, s, 128, 128 * KB, step=32) for s in (0, 1, 2, 4, 8, 16, 32, 33, 40, 40503)]
        + [walk("load_64", 1, 1024, s, 128, 128 * KB, step=16) for s in (0, 1, 17)]
        + [walk("load_128", 1, 1024, s, 128, 128 * KB, step=8) for s in (0, 1, 2, 9)]
        + [("capacity", 1, 256, ["out", "x", size * KB // 4, 1]) for size in (160, 192, 208, 224, 240, 256, 320)]
        + [("capacity", 1, 256, ["out", "x", lines, 32]) for lines in (1024, 2048, 4096)]
        + [("capacity", 1, 256, ["out", "x", lines, s]) for lines, s in [(512, 256), (512, 1024), (256, 4096)]]
        + [("after_store", 1, 1024, ["out", "x", first, 16384, s]) for first in (0, 16384) for s in (1, 2)]
        + [(f"hint_{h}", 1, 1024, ["out", "x", 0, 16384, 0]) for h in hints]
        + [(f"hint_{h}", 1, 1024, ["out", "x", 32768, 65536, 65536]) for h in hints if h not in ("cv", "nc")],
        {"x": words(4)},
    )


def l2_requests() -> None:
    case(
        "l2-requests",
        "L2 hits by sectors in a request and by SMs; lines that all SMs read; prefetch sizes; DRAM under rising load.",
        LOADS
        + """
LOAD(load_32, unsigned, __ldcg)
LOAD(load_128, uint4, __ldcg)
#define WIDE(size) __device__ unsigned with_##size(const unsigned *p) { \\
  unsigned v; asm volatile("ld.global.L2::" #size "B.u32 %0, [%1];" : "=r"(v) : "l"(p)); return v; } \\
  LOAD(prefetch##size##_32, unsigned, with_##size)
WIDE(128)
WIDE(256)
"""
        + f"""
#define PASSES(name, load) KERNEL name(unsigned *out, const uint4 *x, unsigned table, unsigned n) {{ \\
  unsigned sum = 0, first = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x; \\
  _Pragma("unroll 1") for (int pass = 0; pass < 3; pass++) {{ \\
    for (unsigned i = first; i < table; i += threads) sum += fold(__ldcg(x + i)); \\
    for (unsigned i = first; i < n; i += threads) sum += fold(load(x + table + pass * n + i)); }} \\
  {STORE} = sum; }}
PASSES(table_and_stream, __ldcg)
PASSES(table_and_hinted_stream, __ldcs)
""",
        [walk("load_32", 1, 1024, s, trips, 256 * KB) for s, trips in [(1, 512), (8, 64), (16, 64), (32, 64)]]
        + [walk("load_32", 256, 1024, s, trips, 4 * MB, 40992) for s, trips in [(1, 64), (8, 16), (16, 8), (32, 8)]]
        + [walk("load_128", g, 1024, 1, 64, 4 * MB, 40992) for g in (8, 32, 66, 132)]
        + [walk("load_32", 256, 1024, 1, 8, size, step=32) for size in (128, 4 * KB)]
        + [walk("load_128", 132, 1024, 1, 64, 16 * KB, step=32), walk("load_32", 256, 1024, 0, 32, MB, step=32)]
        + [walk(f"prefetch{size}_32", 512, 256, 64, 1, 32 * MB) for size in (128, 256)]
        + [walk("load_128", 132, threads, 1, 8192 // threads, 32 * MB) for threads in (64, 256)]
        + [walk("load_32", 132, threads, 1, 32768 // threads, 32 * MB) for threads in (512, 1024)]
        + [(k, 256, 1024, ["out", "x", 12 << 16, 36 << 16]) for k in ("table_and_stream", "table_and_hinted_stream")],
        {"x": words(120)},
    )


def local_memory() -> None:
    case(
        "local-memory",
        "A thread's own array, updated at indexes that a warp shares or not, as it outgrows the L1.",
        f"""
#define ARRAY(n) KERNEL array_##n(unsigned *out, unsigned spread, int trips) {{ \\
  unsigned a[n], sum = 0, at = threadIdx.x * spread; \\
  _Pragma("unroll 4") for (int i = 0; i < n; i++) a[(i + trips) % n] = i; \\
  _Pragma("unroll 4") for (int t = 0; t < trips; t++, at += 7) {{ sum += a[at % n]; a[(at + 3) % n] = t; }} \\
  {STORE} = sum; }}
ARRAY(16)
ARRAY(128)
""",
        [
            (f"array_{n}", g, b, ["out", spread, trips])
            for n, g, b, spread, trips in [
                (16, 1, 32, 0, 256),
                (16, 1, 1024, 0, 256),
                (16, 1, 1024, 1, 64),
                (128, 1, 1024, 0, 256),
                (16, 264, 1024, 0, 64),
                (16, 4096, 256, 0, 4),
                (128, 132, 256, 0, 256),
                (128, 132, 512, 0, 128),
                (128, 264, 1024, 0, 32),
            ]
        ],
    )


def translation() -> None:
    case(
        "translation",
        "One thread's dependent loads, each on another page of a growing set; then gathers over up to 1 GiB.",
        LOADS
        + """
LOAD(load_32, unsigned, __ldcg)
KERNEL chase(unsigned *out, const unsigned *x, unsigned step, unsigned count, int trips) {
  unsigned v = 0;
  for (int t = 0; t < trips; t++)
#pragma unroll 1
    for (unsigned i = 0; i < count; i++) v = __ldcg(x + i * step + v);
  out[0] += v + 1;
}""",
        [
            ("chase", 1, 1, ["out", "x", step // 4, count, trips])
            for step, count in [(4 * KB, 256), (2 * MB, 32), (2 * MB, 128), (2 * MB, 512), (32 * MB, 32)]
            for trips in (1, 5)
        ]
        + [walk("load_32", 512, 256, 0x9E3779B1, 4, size * MB) for size in (128, 1024)]
        + [walk("load_32", 512, 256, MB // 2 + 32, 4, 1024 * MB, step=1 << 14)],
        {"x": {"type": "u32", "count": 1 << 28}},
    )


def atomic_kinds() -> None:
    case(
        "atomic-kinds",
        "Atomics by type, with and without a result: on one word, in order, and scattered.",
        WALK
        + """
#define UPDATE(name, T, operation) KERNEL name(unsigned *out, T *x, HOW) { \\
  T kept = 0; WALK { T *p = x + (at & mask); operation; } if (kept == T(-12345)) out[0] = 1; }
UPDATE(add_32, unsigned, atomicAdd(p, t))
UPDATE(fetch_add_32, unsigned, kept += atomicAdd(p, threadIdx.x))
UPDATE(add_float_32, float, atomicAdd(p, 0.0f))
UPDATE(add_float_64, double, atomicAdd(p, 0.0))
UPDATE(swap_32, unsigned, kept += atomicCAS(p, 12345, 12345))
""",
        [
            walk(name, g, 256, stride, trips, size)
            for name in ("add_float_32", "add_float_64", "swap_32", "add_32", "fetch_add_32")
            for g, stride, trips, size in [(64, 0, 1, 8), (1024, 1, 16, MB), (1024, 40503, 2, MB)]
        ]
        + [walk("add_32", 1, 1024, s, 32, MB) for s in (1, 40503)]
        + [walk("add_32", 256, 256, 40503, 2, size) for size in (KB, 16 * KB)],
        {"x": {"type": "u32", "count": 1 << 18}},
        ("x",),
    )
