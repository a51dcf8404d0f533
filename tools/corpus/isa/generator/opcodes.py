"""Types, and the spellings of opcodes."""

import re
from itertools import product

# Exponent and fraction bits.
FORMATS = {
    "e4m3": (4, 3),
    "e5m2": (5, 2),
    "f16": (5, 10),
    "bf16": (8, 7),
    "tf32": (8, 10),
    "f32": (8, 23),
    "f64": (11, 52),
}
FLOATS = ["f16", "bf16", "f32", "f64"]
INTS = ["u16", "s16", "u32", "s32", "u64", "s64"]


def find(pattern: str, text: str) -> re.Match[str]:
    if match := re.search(pattern, text):
        return match
    raise ValueError(f"no /{pattern}/ in {text!r}")


def width(kind: str) -> int:
    if kind.endswith("x2"):
        return 2 * width(kind[:-2])
    return 8 if kind in ("e4m3", "e5m2", "pred") else int(find(r"\d+", kind)[0])


def expand(pattern: str) -> list[str]:
    """Every spelling of a pattern such as "add{|.ftz}.{f16|f32}"."""
    parts = re.split(r"[{}]", pattern)
    return ["".join(choice) for choice in product(*(part.split("|") for part in parts))]


def last(opcode: str) -> str:
    return opcode.rpartition(".")[2]


ROUND = "{.rn|.rz|.rm|.rp}"


def shape(opcode: str) -> tuple[str, int, int]:
    """An access's space, vector length and element width."""
    space, vector = re.search(r"\.(global|shared|local|const)", opcode), re.search(r"\.v(\d)", opcode)
    return space[1] if space else "", int(vector[1]) if vector else 1, width(last(opcode))


def braces(names: list[str]) -> str:
    return "{" + ", ".join(names) + "}" if len(names) > 1 else names[0]
