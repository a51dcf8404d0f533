"""NumPy arrays as kernel arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, overload

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.generic]

# The launch file's name and the bytes of each element type. NumPy itself lacks the last three, which ml_dtypes adds.
_ELEMENTS = {
    "bool": ("u8", 1),
    **{f"int{8 * size}": (f"s{8 * size}", size) for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": (f"u{8 * size}", size) for size in (1, 2, 4, 8)},
    **{f"float{8 * size}": (f"f{8 * size}", size) for size in (2, 4, 8)},
    "bfloat16": ("bf16", 2),
    "float8_e4m3fn": ("e4m3", 1),
    "float8_e5m2": ("e5m2", 1),
}


class Element(str):
    """An element type's name, with what Triton asks of a dtype."""

    @property
    def short(self) -> str:
        return _ELEMENTS[self][0]

    @property
    def itemsize(self) -> int:
        return _ELEMENTS[self][1]

    @property
    def is_floating_point(self) -> bool:
        return "float" in self


class Tensor:
    """A NumPy array with the methods of a PyTorch tensor that grids, heuristics and descriptors use.

    dtype names another type of the same size for the array's bits, such as "bfloat16" for an array of uint16.
    """

    def __init__(self, array: Array, dtype: str | None = None) -> None:
        self.array, self.dtype, self.shape, self.ndim = array, Element(dtype or array.dtype), array.shape, array.ndim
        if self.dtype not in _ELEMENTS:
            raise TypeError(f"a kernel cannot take elements of {self.dtype}; the types are {', '.join(_ELEMENTS)}")
        if self.dtype.itemsize != array.itemsize:
            raise TypeError(f"{self.dtype} and {array.dtype} differ in size")

    def data_ptr(self) -> int:
        """The address on the host. The device's is the same modulo 16, which is all that Triton looks at."""
        return self.array.ctypes.data

    @overload
    def stride(self) -> tuple[int, ...]: ...
    @overload
    def stride(self, dimension: int) -> int: ...
    def stride(self, dimension: int | None = None) -> int | tuple[int, ...]:
        """Counts elements, where NumPy's strides count bytes."""
        if any(step % self.array.itemsize for step in self.array.strides):
            raise ValueError(f"the strides {self.array.strides} are not whole elements of {self.dtype}")
        strides = tuple(step // self.array.itemsize for step in self.array.strides)
        return strides if dimension is None else strides[dimension]

    def size(self, dimension: int | None = None) -> int | tuple[int, ...]:
        return self.shape if dimension is None else self.shape[dimension]

    def numel(self) -> int:
        return self.array.size

    def dim(self) -> int:
        return self.ndim

    def element_size(self) -> int:
        return self.array.itemsize

    def is_contiguous(self) -> bool:
        return self.array.flags.c_contiguous

    def zero_(self) -> Self:
        self.array.fill(0)
        return self


@dataclass(frozen=True)
class TensorMap:
    """A tiled CUtensorMap of an array, for a PTX kernel. The box is in the array's order, outermost first."""

    array: Array | Tensor
    box: Sequence[int]
    swizzle: Literal[0, 32, 64, 128] = 0
    fill: Literal["zero", "nan"] = "zero"
