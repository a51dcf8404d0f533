"""The contents of the operand files."""

import zlib

import numpy as np

import launchfile as lf
from launchfile import Array

from .syntax import FORMATS, bits

REGIMES = ["integers", "uniform", "wide", "specials", "cancelling", "tiny", "huge", "zeros", "underflow", "absorbing"]
TILE = 2080  # bytes; not a power of two, so that a wrong address bit reads different data
METADATA = {"ordered": [4, 8, 9, 12, 13, 14], "unordered": [1, 2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 14], "tf32": [4, 14]}


def float_tiles(rng: np.random.RandomState, kind: str, role: str) -> list[Array]:
    """The bit patterns of operand a, b or c, one tile per regime."""
    ebits, fbits = FORMATS[kind]
    count, bias, sign = TILE * 8 // bits(kind), 2 ** (ebits - 1) - 1, np.uint64(1 << bits(kind) - 1)
    low, high, inf = 1 - bias, bias + (kind == "e4m3"), (2**ebits - 1) << fbits

    def draw(lo: int, hi: int) -> Array:
        return rng.randint(lo, hi + 1, count, "i8")

    def runs(lo: int, hi: int) -> Array:
        return np.repeat(draw(lo, hi), 512 // bits(kind))[:count]

    def binades(exponent: Array, max_fraction: int = 2**fbits - 1) -> Array:
        exponent, fraction = np.minimum(exponent, high), draw(0, max_fraction)
        subnormal = (fraction + 2**fbits) >> np.clip(low - exponent, 0, fbits)
        code = np.where(exponent < low, subnormal, (np.maximum(exponent + bias, 0) << fbits) + fraction)
        magnitude: Array = np.minimum(code, 126 if kind == "e4m3" else inf - 1).astype("u8")
        return magnitude | draw(0, 1).astype("u8") * sign

    def numbers(values: Array) -> Array:
        return lf.from_floats(values, kind).view(f"u{bits(kind) // 8}").astype("u8")

    def mix(chance: float, some: Array | int, others: Array) -> Array:
        return np.where(rng.rand(count) < chance, some, others)

    def powers(exponent: Array, absent: float) -> Array:
        return mix(absent, zeros, binades(exponent, 0))

    zeros, uniform = runs(0, 1).astype("u8") * sign, numbers(rng.uniform(-1, 1, count))
    subnormals = binades(draw(low - fbits, low + 1))
    codes = [127] if kind == "e4m3" else [inf, inf, inf, inf, inf + 1, inf + 2 ** (fbits - 1) + 1]
    specials = np.array(codes, "u8")[draw(0, len(codes) - 1)] | draw(0, 1).astype("u8") * sign
    if role == "c":
        return [
            numbers(draw(-64, 64)),
            uniform,
            mix(0.1, subnormals, binades(draw(-14, 12))),
            mix(0.1, specials, uniform),
            binades(draw(-26, 1)),
            mix(0.4, zeros, subnormals),
            mix(0.6, binades(draw(high - 2, high)), binades(draw(10, 20))),
            mix(0.6, zeros, mix(0.3, subnormals, binades(draw(-30, -10)))),
            powers(draw(-24, -22) if ebits < 8 else draw(low - fbits, low - fbits + 9), 0.8),
            powers(draw(10, 10), 0.1),
        ]
    tiny = binades(runs(low - fbits, low + 2) + draw(-1, 1) if role == "a" else runs(-14, 2) + draw(-2, 2))
    huge = binades(draw(high - 3, high) if role == "a" else runs(-4, 1) + draw(-1, 0))
    if ebits < 8:  # even k make a tie at half of f16's least value, and odd k break it
        underflow = np.where(np.arange(count) % 2, draw(-24, -22), draw(-13, -12))
    else:
        underflow = draw(low, low + 4) if role == "a" else draw(-fbits - 14, -fbits) if ebits > 8 else draw(-38, -12)
    return [
        numbers(draw(-4, 4)),
        uniform,
        mix(0.05, subnormals, binades(draw(-8, 5))),
        mix(min(bits(kind), 32) / 700, specials, mix(0.1, zeros, uniform)),
        mix(0.75, binades(draw(0, 0), 1), binades(draw(-14, -4))),
        tiny,
        huge,
        np.where(runs(0, 2) == 0, zeros, mix(0.7, zeros, binades(draw(-14, 12)))),
        powers(underflow, 0.5),
        powers(mix(0.5, 5, draw(-9, -7)), 0.2),
    ]


def operand_file(seed: int, role: str, kind: str) -> tuple[str, Array]:
    """The storage type and contents of an operand: role is a, b, c, or e for sparsity metadata."""
    rng = np.random.RandomState(zlib.crc32(f"{seed} {role} {kind}".encode()))
    if role == "e":
        nibbles = rng.choice(METADATA[kind], (len(REGIMES) * TILE, 2))
        return "u8", (nibbles[:, 0] | nibbles[:, 1] << 4).astype("u1")
    if kind in FORMATS:
        return kind, np.concatenate(float_tiles(rng, kind, role)).astype(f"u{bits(kind) // 8}")
    if role == "c":
        edges = [2**31 + rng.randint(-limit, limit, TILE // 4) for limit in (100000, 200)]
        tiles = [rng.randint(-64, 64, TILE // 4), rng.randint(0, 2**32, TILE // 4), *edges]
        return "s32", np.concatenate(tiles).astype("u4")
    choices: list[list[int] | int] = [[0, 1, 2, 3, 16, 17], 256, [0x7F, 0x80, 0xFF, 0x77, 0x88], 256]
    return "u8", np.concatenate([rng.choice(values, TILE) for values in choices]).astype("u1")


def tiles_of(kind: str) -> int:
    return len(REGIMES) if kind in FORMATS else 4
