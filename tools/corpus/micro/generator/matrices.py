"""Tensor cores."""

from .suite import case

# name: (instruction, accumulator C type, constraint, registers of A, of B, of C)
MMAS = {
    "f16": ("m16n8k16.row.col.f32.f16.f16.f32", "float", "f", 4, 2, 4),
    "f16_k8": ("m16n8k8.row.col.f32.f16.f16.f32", "float", "f", 2, 1, 4),
    "f16_acc": ("m16n8k16.row.col.f16.f16.f16.f16", "unsigned", "r", 4, 2, 2),
    "tf32": ("m16n8k8.row.col.f32.tf32.tf32.f32", "float", "f", 4, 2, 4),
    "s8": ("m16n8k32.row.col.s32.s8.s8.s32", "int", "r", 4, 2, 4),
    "f64": ("m8n8k4.row.col.f64.f64.f64.f64", "double", "d", 1, 1, 2),
}


def mma(name: str, width: int) -> str:
    text, kind, letter, a, b, c = MMAS[name]
    acc = "{" + ",".join(f"%{i}" for i in range(c)) + "}"
    left, right = ("{" + ",".join([f"%{c}"] * n) + "}" for n in (a, b))
    outs = ", ".join(f'"+{letter}"(c[i % {width}][{j}])' for j in range(c))
    operand = '"d"((double)v)' if name == "f64" else '"r"(v)'
    return f"""
KERNEL {name}_x{width}(unsigned *out, int trips, unsigned v) {{
  {kind} c[{width}][4], sum = 0;
  for (int j = 0; j < {4 * width}; j++) c[j / 4][j % 4] = j;
#pragma unroll 1
  for (int t = 0; t < trips; t++)
#pragma unroll
    for (int i = 0; i < 8; i++)
      asm volatile("mma.sync.aligned.{text} {acc}, {left}, {right}, {acc};" : {outs} : {operand});
  for (int j = 0; j < {4 * width}; j++) sum += c[j / 4][j % 4];
  out[threadIdx.x] += 1 + (sum == 12345);
}}"""


def mma_rates() -> None:
    case(
        "mma",
        "mma.sync latency (one warp, one chain) and throughput (one SM, 16 warps, four chains).",
        "".join(mma(name, width) for name in MMAS for width in (1, 4)),
        [(f"{name}_x{w}", 1, b, ["out", 128, 0x2C002C00]) for name in MMAS for w, b in ((1, 32), (4, 512))],
    )


def wgmma(n: int, source: str) -> str:
    regs = n // 2
    a = f"%{regs}" if source == "ss" else "{" + ",".join([f"%{regs + 1}"] * 4) + "}"
    text = (
        f"wgmma.mma_async.sync.aligned.m64n{n}k16.f32.f16.f16 {{{','.join(f'%{i}' for i in range(regs))}}}, "
        f"{a}, %{regs}, 1, 1, 1, {'0, 0' if source == 'ss' else '0'};"
    )
    return f"""
KERNEL n{n}_{source}(unsigned *out, int trips, unsigned v) {{
  __shared__ __align__(1024) unsigned s[8192];
  for (int i = threadIdx.x; i < 8192; i += blockDim.x) s[i] = v;
  asm volatile("fence.proxy.async;");
  __syncthreads();
  unsigned long long tile = __cvta_generic_to_shared(s) >> 4 & 16383 | 1ull << 16 | 64ull << 32 | 1ull << 62;
  float c[{regs}] = {{}}, sum = 0;
#pragma unroll 1
  for (int t = 0; t < trips; t++) {{
    asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
    for (int i = 0; i < 4; i++)
      asm volatile("{text}" : {", ".join(f'"+f"(c[{i}])' for i in range(regs))} : "l"(tile + 2 * i), "r"(v));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
  }}
  for (int j = 0; j < {regs}; j++) {{ asm volatile("" : "+f"(c[j])); sum += c[j]; }}
  out[threadIdx.x] += sum;
}}"""


SHAPES = [(16, "ss"), (64, "ss"), (64, "rs"), (128, "ss"), (256, "ss")]


def wgmma_rates() -> None:
    case(
        "wgmma",
        "Groups of four wgmma by N and source of A, from one and from two warpgroups of one SM.",
        "".join(wgmma(*shape) for shape in SHAPES),
        [(f"n{n}_{s}", 1, b, ["out", 96, 0x2C002C00]) for n, s in SHAPES for b in (128, 256)],
        arch="sm_90a",
    )
