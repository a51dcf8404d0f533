"""Compiles a case and writes its files."""

import json
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import launchfile as lf

HERE = Path(__file__).parent.parent
OUT: dict[str, lf.Buffer] = {"out": {"type": "u32", "count": 1 << 18}}
STORE = "out[(blockIdx.x * blockDim.x + threadIdx.x) & 262143]"
# Kernel, blocks, threads, arguments, and perhaps bytes of dynamic shared memory.
Launch = tuple[str, int, int, Sequence[object], *tuple[int, ...]]


def case(
    name: str,
    about: str,
    source: str,
    launches: Iterable[Launch],
    buffers: dict[str, lf.Buffer] | None = None,
    outputs: tuple[str, ...] = ("out",),
    arch: str = "sm_90",
) -> None:
    folder = HERE / name
    folder.mkdir(exist_ok=True)
    (folder / "kernel.cu").write_text(
        f"// {about}\n// nvcc -arch={arch} -ptx kernel.cu\n"
        f'#define KERNEL extern "C" __global__ void\n{source.strip()}\n'
    )
    subprocess.run(["nvcc", f"-arch={arch}", "-ptx", "kernel.cu"], cwd=folder, check=True)
    rows = ",\n  ".join(
        json.dumps({"kernel": k, "grid": [g], "block": [b], **({"shared": s[0]} if s else {}), "args": a})
        for k, g, b, a, *s in launches
    )
    (folder / "launch.json").write_text(
        f'{{"ptx": "kernel.ptx",\n "buffers": {json.dumps({**OUT, **(buffers or {})})},\n "launches": [\n  {rows}]}}\n'
    )
    (folder / "check.json").write_text(json.dumps({"outputs": dict.fromkeys(outputs, "exact"), "timed": True}) + "\n")


def words(megabytes: int) -> lf.Buffer:
    return {"type": "u32", "count": megabytes << 18, "iota": [1, 2654435761]}
