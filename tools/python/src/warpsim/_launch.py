"""One launch, through a launch file in a temporary folder."""

import json
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from pathlib import Path

import numpy as np

from ._binary import FilePath, Gpu, call
from ._memory import Json, Memory
from ._replay import Row
from ._tensor import Array, Tensor, TensorMap

Sizes = int | Sequence[int]


@dataclass(frozen=True)
class Result:
    """A finished launch. metrics has Nsight Compute's names, and is empty if nothing was timed."""

    kernel: str
    metrics: dict[str, float] = field(repr=False)
    ptx: str = field(repr=False)
    config: dict[str, object] = field(default_factory=dict)
    """The configuration that an autotuned kernel chose, as keyword arguments."""
    trials: list[Row] = field(default_factory=list, repr=False)
    """A row for each configuration that it tried."""

    @property
    def microseconds(self) -> float:
        return self.metrics.get("gpu__time_duration.sum", math.nan) / 1000


@dataclass(frozen=True)
class Options:
    gpu: Gpu
    trace: FilePath | None
    check: bool
    timed: bool

    def __post_init__(self) -> None:
        if self.trace is not None and (os.path.isdir(self.trace) or not Path(self.trace).parent.is_dir()):
            raise ValueError(f"trace must name a file in a folder that exists, unlike {os.fspath(self.trace)!r}")


@dataclass(frozen=True)
class Scratch:
    """An argument that points to zeroed memory of the device's own."""

    size: int


@dataclass(frozen=True)
class Launch:
    ptx: str
    kernel: str
    grid: Sizes
    block: Sizes
    arguments: Mapping[str, object]
    shared: int = 0
    cluster: Sizes | None = None
    registers: int | None = None
    symbols: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    """A launch that has not yet changed anything of the caller's."""

    result: Result
    printed: str = ""
    changes: Sequence[tuple[Array, Array]] = ()
    folder: tempfile.TemporaryDirectory[str] | None = None

    def commit(self, trace: FilePath | None) -> Result:
        try:
            if trace is not None and self.folder is not None:
                shutil.copyfile(Path(self.folder.name, "trace"), trace)
        finally:
            self.discard()
        for array, elements in self.changes:
            array[...] = elements
        sys.stdout.write(self.printed)
        return self.result

    def discard(self) -> None:
        if self.folder is not None:
            self.folder.cleanup()


def sizes(what: str, given: Sizes) -> list[int]:
    try:
        return [index(size) for size in np.atleast_1d(np.array(given, object))]
    except TypeError:
        raise TypeError(f"the {what} must be one to three whole numbers, not {given!r}") from None


def simulate(launch: Launch, options: Options) -> Outcome:
    folder = tempfile.TemporaryDirectory(prefix="warpsim-")
    path, metrics = Path(folder.name), {}
    try:
        memory = _write(launch, path)
        command = ["trace", f"--output={path / 'trace'}"] if options.timed or options.trace else ["exec"]
        flags = [f"--save={path / 'saved'}", f"--check={options.check}"]
        printed = call(*command, *flags, str(path / "launch.json"), hidden=folder.name + os.sep)
        changes = memory.changes(path / "saved")
        if options.timed:
            report = call("replay", "--json", *options.gpu.flags(), str(path / "trace"), hidden=folder.name + os.sep)
            metrics = json.loads(report)["launches"][0]["metrics"]
    except BaseException:
        folder.cleanup()
        raise
    return Outcome(Result(launch.kernel, metrics, launch.ptx), printed, changes, folder)


def _write(launch: Launch, folder: Path) -> Memory:
    arrays: dict[str, Array] = {}
    for name, argument in launch.arguments.items():
        _collect(name, argument, arrays)
    memory = Memory(arrays, launch.symbols)
    buffers = memory.write(folder)
    for name, argument in launch.arguments.items():
        if isinstance(argument, Scratch):
            buffers[name] = {"type": "u8", "count": argument.size}
    entry: dict[str, Json] = {
        "kernel": launch.kernel,
        "grid": [*sizes("grid", launch.grid)],
        "block": [*sizes("block", launch.block)],
        "shared": index(launch.shared),
        "args": [_encode(name, argument, memory) for name, argument in launch.arguments.items()],
    }
    if launch.cluster is not None:
        entry["cluster"] = [*sizes("cluster", launch.cluster)]
    if launch.registers is not None:
        entry["registers"] = index(launch.registers)
    (folder / "kernel.ptx").write_text(launch.ptx, encoding="utf-8", newline="")
    (folder / "launch.json").write_text(json.dumps({"ptx": "kernel.ptx", "buffers": buffers, "launches": [entry]}))
    return memory


def _collect(name: str, argument: object, arrays: dict[str, Array]) -> None:
    match argument:
        case np.ndarray():
            arrays[name] = argument
        case Tensor() | TensorMap():
            _collect(name, argument.array, arrays)
        case tuple():
            for number, member in enumerate(argument):
                _collect(f"{name}.{number}", member, arrays)


def _encode(name: str, argument: object, memory: Memory) -> Json:
    match argument:
        case np.ndarray() | Tensor():
            return memory.pointer(name)
        case None:
            return {"u64": 0}
        case Scratch():
            return name
        case TensorMap():
            return {"tensormap": memory.pointer(name) | _describe(name, argument)}
        case tuple():
            return {"struct": [_encode(f"{name}.{number}", member, memory) for number, member in enumerate(argument)]}
        case np.generic() if argument.itemsize in (1, 2, 4, 8) and argument.dtype.kind not in "SUc":
            return {f"u{8 * argument.itemsize}": int.from_bytes(argument.tobytes(), "little")}
        case np.void():
            return _encode(name, argument.tobytes(), memory)
        case bytes():
            return {"struct": [{"u8": byte} for byte in argument]}
        case int():
            return int(argument)
        case float() if math.isfinite(argument):
            return argument
        case float():
            raise ValueError(f"{name}: give {argument} its width, as in numpy.float32({str(argument)!r})")
    raise TypeError(f"{name}: a kernel cannot take a {type(argument).__name__}; pass a NumPy array or a number")


def _describe(name: str, tensor_map: TensorMap) -> dict[str, Json]:
    tensor = tensor_map.array if isinstance(tensor_map.array, Tensor) else Tensor(tensor_map.array)
    if tensor.numel() == 0 or tensor.stride()[-1:] != (1,):
        raise ValueError(f"{name}: a tensor map needs an array that has elements, and a contiguous last dimension")
    return {
        "type": tensor.dtype.short,
        "dims": [*reversed(tensor.shape)],
        "strides": [*reversed(tensor.array.strides[:-1])],
        "box": [*reversed(sizes("box", tensor_map.box))],
        "swizzle": tensor_map.swizzle,
        "fill": tensor_map.fill,
    }
