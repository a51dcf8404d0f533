"""Launches, arithmetic and control flow."""

from .suite import STORE, case


def launch_cost() -> None:
    case(
        "launch",
        "Launch cost, and the rate at which blocks are handed to SMs.",
        "KERNEL nearly_empty(unsigned *out, int block) "
        "{ if (blockIdx.x == block) out[threadIdx.x] = threadIdx.x + 1; }",
        [
            ("nearly_empty", g, b, ["out", 0], s)
            for g, b, s in [
                (1, 32, 0),
                (132, 1024, 0),
                (4224, 32, 0),
                (33792, 32, 0),
                (16896, 256, 0),
                (4224, 1024, 0),
                (4224, 256, 200000),
            ]
        ],
    )


# name: (C type, constraint, the instruction on %0 with the operand %1)
OPS = {
    "ffma": ("float", "f", "fma.rn.f32 %0, %0, %1, %1;"),
    "fmax": ("float", "f", "max.f32 %0, %0, %1; neg.f32 %0, %0;"),
    "imad": ("unsigned", "r", "mad.lo.u32 %0, %0, %0, %1;"),
    "shf": ("unsigned", "r", "shf.l.wrap.b32 %0, %0, %1, %0;"),
    "dfma": ("double", "d", "fma.rn.f64 %0, %0, %1, %1;"),
    "hfma2": ("unsigned", "r", "fma.rn.f16x2 %0, %0, %1, %1;"),
    "ex2": ("float", "f", "ex2.approx.ftz.f32 %0, %0;"),
    "popc": ("unsigned", "r", "popc.b32 %0, %0;"),
    "i2f": ("unsigned", "r", "{.reg .f32 t; cvt.rz.f32.u32 t, %0; mov.b32 %0, t;}"),
    "shfl": ("unsigned", "r", "shfl.sync.idx.b32 %0, %0, %0, 31, -1;"),
    "fdiv": ("float", "f", "div.rn.f32 %0, %1, %0;"),
    "fsqrt": ("float", "f", "sqrt.rn.f32 %0, %0;"),
    "ddiv": ("double", "d", "div.rn.f64 %0, %1, %0;"),
    "udiv": ("unsigned", "r", "div.u32 %0, %1, %0; or.b32 %0, %0, 1;"),
    "mul64": ("unsigned long long", "l", "mad.lo.u64 %0, %0, %0, %1;"),
}


def chains(op: str, width: int) -> str:
    kind, letter, text = OPS[op]
    return f"""
KERNEL op_{op}(unsigned *out, int trips, float seed) {{
  {kind} x[{width}], y = ({kind})seed, sum = 0;
  for (int j = 0; j < {width}; j++) x[j] = threadIdx.x + j + 1;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 32; i++) asm volatile("{text}" : "+{letter}"(x[i % {width}]) : "{letter}"(y));
  for (int j = 0; j < {width}; j++) sum += x[j];
  {STORE} += 1 + (sum == ({kind})12345);
}}"""


def alu_latency() -> None:
    case(
        "alu-latency",
        "One warp, one dependent chain of 32 operations a trip.",
        "".join(chains(op, 1) for op in OPS),
        [(f"op_{op}", 1, 32, ["out", 128, 3.0]) for op in OPS],
    )


def alu_throughput() -> None:
    case(
        "alu-throughput",
        "One SM, 32 warps, four independent chains; ffma also with 1, 4 and 8 warps.",
        "".join(chains(op, 4) for op in OPS),
        [(f"op_{op}", 1, 1024, ["out", 64, 3.0]) for op in OPS]
        + [("op_ffma", 1, b, ["out", 512, 3.0]) for b in (32, 128, 256)],
    )


def control() -> None:
    case(
        "control",
        "Barriers, loop branches, divergence, fences, constant loads and a cold instruction cache.",
        """
__constant__ unsigned table[1024];
KERNEL barrier(unsigned *out, int trips) {
#pragma unroll 8
  for (int t = 0; t < trips; t++) __syncthreads();
  out[threadIdx.x] += 1;
}
KERNEL loop(unsigned *out, int trips) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int t = 0; t < trips; t++) x = x * x + 1;
  out[threadIdx.x] += x;
}
KERNEL diverge(unsigned *out, int trips, int mask) {
  unsigned x = threadIdx.x;
#define STEP(k) case k: _Pragma("unroll") for (int i = 0; i < 12 + k; i++) x = x * x + 2 * k + 1; break;
#pragma unroll 1
  for (int t = 0; t < trips; t++) switch ((threadIdx.x + t) & mask) { STEP(0) STEP(1) STEP(2) STEP(3) }
  out[threadIdx.x] += x;
}
KERNEL fence(unsigned *out, int trips) {
  for (int t = 0; t < trips; t++) { out[threadIdx.x] = t; __threadfence(); }
}
KERNEL constant(unsigned *out, int trips, int mask) {
  unsigned sum = 0;
#pragma unroll 4
  for (int t = 0; t < trips; t++) sum += table[(t + (threadIdx.x & mask)) & 255];
  out[threadIdx.x] += sum;
}
KERNEL long_code(unsigned *out, int trips) {
  unsigned x = threadIdx.x, y = trips;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 1024; i++) { x = x * x + y; y = y * y + x; }
  out[threadIdx.x] += x;
}""",
        [("barrier", 1, b, ["out", 1024]) for b in (32, 256, 1024)]
        + [("loop", 1, b, ["out", 2048]) for b in (32, 1024)]
        + [("diverge", 1, b, ["out", 256, m]) for b in (32, 1024) for m in (0, 3)]
        + [("fence", 1, 32, ["out", 64])]
        + [("constant", 1, 1024, ["out", 256, m]) for m in (0, 7)]
        + [("long_code", 1, 32, ["out", t]) for t in (1, 4)],
        {"table": {"type": "u32", "count": 1024, "iota": [0, 7], "symbol": True}},
    )
