"""What Triton 3.6's launcher hands to the CUDA driver for a compiled kernel."""

import math
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided
from triton import knobs
from triton.compiler import CompiledKernel

from ._launch import Launch, Scratch
from ._tensor import Tensor, TensorMap

_SWIZZLES: tuple[Literal[0, 32, 64, 128], ...] = (0, 32, 64, 128)
_SCALARS = {"i1": "int8", "u1": "uint8", "fp16": "float16", "fp32": "float32", "f32": "float32", "fp64": "float64"} | {
    f"{kind[0]}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)
}

Parameters = Iterator[tuple[str, object]]


def launch_of(compiled: CompiledKernel, grid: list[int], values: Mapping[str, object]) -> Launch:
    metadata = compiled.metadata
    layouts = iter(metadata.tensordesc_meta or ())
    arguments: dict[str, object] = {}
    for name, kind in compiled.src.signature.items():
        arguments.update(_parameters(name, kind, values[name], layouts))
    grid = [size * metadata.num_ctas for size in grid[:1]] + grid[1:]
    for name, size in ("global", metadata.global_scratch_size), ("profile", metadata.profile_scratch_size):
        arguments[f"{name} scratch"] = Scratch(size * math.prod(grid)) if size else None
    cluster = metadata.num_ctas if metadata.num_ctas > 1 else None
    ptx, block = compiled.asm["ptx"], 32 * metadata.num_warps
    return Launch(ptx, compiled.name, grid, block, arguments, metadata.shared, cluster, _registers(compiled))


def _parameters(name: str, kind: str | tuple[Any, ...], value: Any, layouts: Iterator[Mapping[str, Any]]) -> Parameters:
    """Arguments that the JIT specialised on, such as None and 1, are constexprs and have no parameter."""
    if isinstance(kind, tuple):
        for number, (member_kind, member) in enumerate(zip(kind, value, strict=True)):
            yield from _parameters(f"{name}.{number}", member_kind, member, layouts)
    elif kind.startswith("tensordesc"):
        yield from _descriptor(name, value, next(layouts, None))
    elif kind.startswith("*"):
        yield name, _tensor(name, value)
    elif kind == "bf16":
        yield name, np.uint16(np.float32(value).view(np.uint32) >> 16)
    elif kind != "constexpr":
        yield name, np.dtype(_SCALARS[kind]).type(value)


def _tensor(name: str, value: object) -> Tensor:
    if not isinstance(value, Tensor):
        raise TypeError(f"{name}: expected a NumPy array or a warpsim.Tensor, but got a {type(value).__name__}")
    return value


def _descriptor(name: str, descriptor: Any, layout: Mapping[str, Any] | None) -> Parameters:
    """There is no layout on a GPU without TMA, where the kernel gets a pointer and the rest."""
    base, shape, strides = _tensor(name, descriptor.base), descriptor.shape, descriptor.strides
    view = as_strided(base.array, shape, [stride * base.element_size() for stride in strides])
    (low, high), (first, end) = byte_bounds(view), byte_bounds(base.array)
    if low < first or high > end:
        raise ValueError(f"{name}: the shape {tuple(shape)} and strides {tuple(strides)} reach outside the array")
    numbers: list[object] = [*map(np.int32, shape), *map(np.int64, strides)]
    if layout is None:
        yield name, base
        numbers[:0] = [*map(np.int64, shape), *map(np.int64, strides), np.uint8(descriptor.padding == "nan")]
    else:
        swizzle = _SWIZZLES[layout["swizzle"]]
        yield name, TensorMap(Tensor(view, base.dtype), layout["block_size"], swizzle, descriptor.padding)
    for number, value in enumerate(numbers):
        yield f"{name}.{number}", value


def _registers(compiled: CompiledKernel) -> int:
    """The machine code's own count, which decides occupancy better than an estimate."""
    with tempfile.TemporaryDirectory(prefix="warpsim-") as folder:
        cubin = Path(folder, "kernel.cubin")
        cubin.write_bytes(compiled.asm["cubin"])
        usage = subprocess.check_output([knobs.nvidia.cuobjdump.path, "--dump-resource-usage", cubin], text=True)
    return max(map(int, re.findall(r"REG:(\d+)", usage)))
