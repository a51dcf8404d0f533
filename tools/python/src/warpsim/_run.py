"""The calls that launch a kernel."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ._binary import Error, FilePath, Gpu, Settings
from ._launch import Launch, Options, Result, Sizes, simulate
from ._tensor import Array

Grid = Sizes | Callable[[dict[str, Any]], Sizes]


def run(
    kernel: object,
    grid: Grid,
    /,
    *args: object,
    gpu: FilePath = "h100",
    settings: Settings | None = None,
    trace: FilePath | None = None,
    check: bool = False,
    timed: bool = True,
    **kwargs: object,
) -> Result:
    """Does `kernel[grid](*args, **kwargs)` for a Triton kernel, with NumPy arrays in place of tensors.

    The arrays get the kernel's results, and stay as they were if it fails. gpu is a preset or a TOML file, whose keys
    settings changes. trace names a file to keep the trace in. check also looks for races and reads of unwritten memory.
    """
    try:
        from ._triton import Launcher  # Triton is optional, and slow to import
    except ModuleNotFoundError as error:
        raise Error(f"warpsim.run needs Triton 3.6 ({error}); run_ptx works without it") from error
    return Launcher(grid, Options(Gpu(gpu, settings), trace, check, timed)).start(kernel, args, kwargs).commit(trace)


def run_ptx(
    ptx: str | Path,
    grid: Sizes,
    block: Sizes,
    /,
    *args: object,
    kernel: str | None = None,
    shared: int = 0,
    cluster: Sizes | None = None,
    registers: int | None = None,
    symbols: Mapping[str, Array] | None = None,
    gpu: FilePath = "h100",
    settings: Settings | None = None,
    trace: FilePath | None = None,
    check: bool = False,
    timed: bool = True,
) -> Result:
    """Launches a kernel from PTX text, or from the Path of a file, as run does one from Triton.

    kernel names the entry if there are several. symbols holds the contents of .global and .const variables.
    """
    text = ptx.read_text(encoding="utf-8-sig") if isinstance(ptx, Path) else ptx
    arguments = {f"arg{number}": argument for number, argument in enumerate(args)}
    launch = Launch(
        text, kernel or _only_entry(text), grid, block, arguments, shared, cluster, registers, symbols or {}
    )
    return simulate(launch, Options(Gpu(gpu, settings), trace, check, timed)).commit(trace)


def _only_entry(ptx: str) -> str:
    found: list[str] = re.findall(r'"[^"\n]*"|//[^\n]*|/\*.*?\*/|\.entry\s+([\w$%]+)', ptx, re.DOTALL)
    entries = sorted(set(filter(None, found)))
    if not entries:
        raise ValueError("the PTX text has no .entry; to read a file, pass a pathlib.Path")
    if len(entries) > 1:
        raise ValueError(f"choose one of the PTX's entries with kernel=: {', '.join(entries)}")
    return entries[0]
