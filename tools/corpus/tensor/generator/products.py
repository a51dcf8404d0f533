"""Descriptions of the matrix forms."""

from dataclasses import dataclass
from typing import NamedTuple

from .syntax import dotted


class Matrix(NamedTuple):
    """A wgmma operand in shared memory: the fields of its descriptor, in bytes."""

    swizzle: int
    leading: int
    stride: int
    transposed: bool = False
    start: int = 0
    base: int = 0

    def __str__(self) -> str:
        return dotted(
            f"{'mn' if self.transposed else 'k'}{self.swizzle}",
            f"l{self.leading}",
            f"s{self.stride}",
            self.start and f"at{self.start}",
            self.base and f"base{self.base}",
        )

    def descriptor(self) -> int:
        mode = [0, 128, 64, 32].index(self.swizzle)
        return self.leading >> 4 << 16 | self.stride >> 4 << 32 | self.base << 49 | mode << 62

    def room(self, rows: int, depth: int) -> int:
        """A bound on the bytes that rows of depth bytes reach."""
        if self.transposed and self.swizzle:
            reach = (rows * 2 - 1) // self.swizzle * self.leading + (depth // 16 - 1) * self.stride
        else:
            reach = (rows // 8 - 1) * self.stride + (depth - 1) // (self.swizzle or 16) * self.leading
        return (self.start + reach + 2047) // 1024 * 1024


@dataclass
class Product:
    """What model.py needs in order to recompute a matrix form."""

    kinds: dict[str, str]  # of a, b, c and d
    shape: str
    option: str
    selector: int | None = None  # None if A is dense
    metadata: str = ""


@dataclass(kw_only=True)
class Mma(Product):
    layout: tuple[str, str]


@dataclass(kw_only=True)
class Wmma(Product):
    layouts: dict[str, str]
    padded: bool


@dataclass(kw_only=True)
class Wgmma(Product):
    A: Matrix | None  # None if A is in registers
    B: Matrix
    keep: bool
    signs: tuple[int, int]
    steps: int
    advance: int
    groups: int
