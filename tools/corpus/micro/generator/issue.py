"""What a sub-core issues together, and how it fetches code."""

from .suite import STORE, case

FFMA = "x[{i} % 8] = __fmaf_rn(x[{i} % 8], y, y);"
SHIFT = 'asm volatile("shf.l.wrap.b32 %0, %0, %1, %0;" : "+r"(u[{i} % 4]) : "r"(v));'
IMAD = 'asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(u[{i} % 4 + 4]) : "r"(v));'
EX2 = 'asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(z[{i} % 4]));'
DFMA = 'asm volatile("fma.rn.f64 %0, %0, %1, %1;" : "+d"(d[{i} % 4]) : "d"((double)y));'
LOAD = (
    '{{ float4 q; asm volatile("ld.volatile.shared.v4.f32 {{%0, %1, %2, %3}}, [%4];" '
    ': "=f"(q.x), "=f"(q.y), "=f"(q.z), "=f"(q.w) : "r"(at)); z[{i} % 4] += q.x; }}'
)
# Each mix is repeated to make a loop's body.
MIXES = {
    "ffma_shift": [FFMA, SHIFT] * 16,
    "ffma_imad": [FFMA, IMAD] * 16,
    "shift_imad": [SHIFT, IMAD] * 16,
    "shift_dfma": [SHIFT, DFMA] * 16,
    "ffma_ex2": ([FFMA] * 7 + [EX2]) * 4,
    "ffma_then_ex2": [FFMA] * 28 + [EX2] * 4,
    "ffma_load": ([FFMA] * 15 + [LOAD]) * 2,
}


def mix(name: str) -> str:
    steps = MIXES[name]
    body = "\n    ".join(step.format(i=steps[:i].count(step)) for i, step in enumerate(steps))
    return f"""
KERNEL {name}(unsigned *out, int trips, float y, unsigned v) {{
  __shared__ float4 s[8];
  unsigned at = __cvta_generic_to_shared(s + threadIdx.x / 4 % 8), u[8];
  float x[8], z[4], sum = 0;
  double d[4];
  s[threadIdx.x % 8] = make_float4(0, 0, 0, 0);
  for (int j = 0; j < 8; j++) x[j] = z[j % 4] = d[j % 4] = u[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {{
    {body}
  }}
  for (int j = 0; j < 8; j++) sum += x[j] + z[j % 4] + d[j % 4] + u[j];
  {STORE} += 1 + (sum == 0.5f);
}}"""


def issue_mixes() -> None:
    case(
        "issue",
        "One SM: instructions of two pipes in turn, then an outer product, whose factors are all different registers.",
        "".join(map(mix, MIXES))
        + f"""
KERNEL outer(unsigned *out, int trips, float y, unsigned v) {{
  float a[8], b[8], c[64] = {{}}, sum = 0;
  for (int j = 0; j < 8; j++) a[j] = threadIdx.x + j * y, b[j] = threadIdx.x * y - j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 256; i++) c[i % 64] = __fmaf_rn(a[i / 8 % 8], b[i % 8], c[i % 64]);
  for (int j = 0; j < 64; j++) sum += c[j];
  {STORE} += 1 + (sum == 0.5f);
}}""",
        [(name, 1, threads, ["out", 256, 0.5, 3]) for name in MIXES for threads in (128, 512)]
        + [("outer", 1, threads, ["out", 64, 0.5, 3]) for threads in (128, 256, 512)],
    )


BODIES = (256, 1024, 3072, 10240)


def instruction_cache() -> None:
    case(
        "instruction-cache",
        "Loops of independent instructions by length: run once and five times, on one SM and on all.",
        "".join(
            f"""
KERNEL body{length}(unsigned *out, int trips, float y) {{
  float x[8], sum = 0;
  for (int j = 0; j < 8; j++) x[j] = threadIdx.x + j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < {length}; i++) x[i % 8] = __fmaf_rn(x[i % 8], y, y);
  for (int j = 0; j < 8; j++) sum += x[j];
  {STORE} += 1 + (sum == 0.5f);
}}"""
            for length in BODIES
        ),
        [
            (f"body{length}", blocks, 128, ["out", trips, 0.5])
            for length in BODIES
            for blocks, trips in ((1, 1), (1, 5), (132, 1), (132, 5))
        ],
    )


def block_turnover() -> None:
    case(
        "block-turnover",
        "Many waves of blocks that compute for a while: all warps of a block, or only the first.",
        """
KERNEL work(unsigned *out, int trips, int threads) {
  unsigned x = threadIdx.x;
  if (threadIdx.x >= threads) return;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 16; i++) x = x * x + 1;
  if (x == 3 || blockIdx.x + threadIdx.x == 0) out[0] = 1;
}""",
        [
            ("work", 132 * waves, threads, ["out", trips, busy], shared)
            for waves, threads, trips, busy, shared in [
                (16, 32, 8, 32, 200000),
                (16, 128, 8, 128, 200000),
                (16, 1024, 8, 32, 200000),
                (16, 1024, 16, 32, 0),
                (64, 256, 16, 32, 0),
                (64, 256, 1, 256, 0),
                (128, 128, 2, 128, 0),
            ]
        ],
    )
