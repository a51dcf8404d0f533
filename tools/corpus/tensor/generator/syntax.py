"""Types, shapes and the spelling of instructions."""

import re
from collections.abc import Iterable

FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52), "e4m3": (4, 3), "e5m2": (5, 2)}


def bits(kind: str) -> int:
    return 8 if kind[0] == "e" else dimensions(kind)[0]


def vec(items: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, items)) + "}"


def dotted(*parts: object) -> str:
    return ".".join(str(part) for part in parts if part)


def dimensions(shape: str) -> list[int]:
    return [int(size) for size in re.findall(r"\d+", shape)]


V4 = vec(f"%v{i}" for i in range(4))
COMPLETE = "mbarrier::complete_tx::bytes"
