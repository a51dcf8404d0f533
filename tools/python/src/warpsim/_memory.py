"""Arrays as the buffers of a launch file, and back."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ._binary import Error
from ._tensor import Array

Json = str | int | float | list["Json"] | dict[str, "Json"]

# What an allocation's address is a multiple of, on the device and in NumPy.
_DEVICE_ALIGNMENT, _HOST_ALIGNMENT = 512, 16


@dataclass
class _Buffer:
    """Host memory from low to high, which the device sees after some padding."""

    name: str
    low: int
    high: int
    padding: int = 0
    symbol: bool = False
    arrays: dict[str, Array] = field(default_factory=dict)

    def offset(self, array: Array) -> int:
        return array.ctypes.data - self.low + self.padding

    def contents(self) -> bytearray:
        return bytearray(self.padding) + memoryview((ctypes.c_char * (self.high - self.low)).from_address(self.low))

    def view(self, array: Array, contents: bytearray) -> Array:
        return np.ndarray(array.shape, array.dtype, contents, self.offset(array), array.strides)


def _padding(array: Array) -> int:
    """Puts a view where it would be if the array that it is part of were an allocation."""
    whole = array
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    start = byte_bounds(whole)[0]
    return (byte_bounds(array)[0] - start + start % _HOST_ALIGNMENT) % _DEVICE_ALIGNMENT


class Memory:
    """Arrays keep their strides, and those that overlap share a buffer."""

    def __init__(self, arrays: Mapping[str, Array], symbols: Mapping[str, Array]) -> None:
        for name, array in [*arrays.items(), *symbols.items()]:
            if array.dtype.hasobject or not array.dtype.isnative:
                raise TypeError(f"{name}: a GPU cannot read elements of {array.dtype}")
        self._buffers: list[_Buffer] = []
        for name, array in sorted(arrays.items(), key=lambda item: byte_bounds(item[1])[0]):
            if array.size == 0:
                continue
            low, high = byte_bounds(array)
            if not self._buffers or low >= self._buffers[-1].high:
                self._buffers.append(_Buffer(name, low, high, _padding(array)))
            last = self._buffers[-1]
            last.high, last.arrays[name] = max(last.high, high), array
        # Device addresses must not follow the host's, or the same call could take another time on the next run.
        order = list(arrays)
        self._buffers.sort(key=lambda buffer: order.index(buffer.name))
        for name, array in symbols.items():
            if not array.flags.c_contiguous:
                raise ValueError(f"the array for the symbol {name} must be contiguous")
            self._buffers.append(_Buffer(name, *byte_bounds(array), symbol=True, arrays={name: array}))

    def pointer(self, name: str) -> dict[str, Json]:
        """An empty array is a null pointer."""
        for buffer in self._buffers:
            if name in buffer.arrays:
                return {"buffer": buffer.name, "offset": buffer.offset(buffer.arrays[name])}
        return {"u64": 0}

    def write(self, folder: Path) -> dict[str, Json]:
        """Returns the launch file's buffers."""
        buffers: dict[str, Json] = {}
        for number, buffer in enumerate(self._buffers):
            (folder / f"{number}.in").write_bytes(buffer.contents())
            buffers[buffer.name] = {"type": "u8", "file": f"{number}.in", "symbol": buffer.symbol}
        return buffers

    def changes(self, folder: Path) -> list[tuple[Array, Array]]:
        """Pairs each array that the kernel changed with its new elements."""
        changes = []
        for buffer in self._buffers:
            expected, saved = buffer.contents(), bytearray((folder / f"{buffer.name}.bin").read_bytes())
            del saved[len(expected) :]  # a symbol can be longer than its array
            if saved == expected:
                continue
            for array in buffer.arrays.values():
                if array.flags.writeable:
                    buffer.view(array, expected)[...] = buffer.view(array, saved)
                    changes.append((array, buffer.view(array, saved)))
            if saved != expected:
                raise Error(
                    f"the kernel wrote to {' or '.join(buffer.arrays)} where it is read-only, or outside its elements: "
                    "a view that is not contiguous needs its strides passed"
                )
        return changes
