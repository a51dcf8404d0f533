"""Input sets. Each is N columns (a, b, c) of bit patterns."""

import math
import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from .opcodes import FLOATS, FORMATS, width

N = 512
Columns = Sequence[Sequence[int]]


def encode(value: float, kind: str) -> int:
    with np.errstate(over="ignore"):
        if kind == "bf16":
            return encode(value, "f32") >> 16
        return int(np.array(value, f"f{width(kind) // 8}").view(f"u{width(kind) // 8}"))


def float_edges(kind: str) -> list[int]:
    e, m = FORMATS[kind]
    sign, normal, inf, one = 1 << e + m, 1 << m, 2**e - 1 << m, encode(1, kind)
    small = [0, sign, 1, sign | normal - 1, normal, sign | normal + 1]
    middling = [one, sign | one, one + 1, one - 1, encode(2.0 ** (-m - 1), kind), encode(-3, kind)]
    large = [inf - 1, sign | inf - 1, inf, sign | inf]
    nans = [inf | normal // 2 | 5, sign | inf | 3]
    return small + middling + large + nans


def crossed(rng: random.Random, edges: list[int], draw: Callable[[int], Sequence[int]]) -> Columns:
    columns: list[Sequence[int]] = [(a, b, rng.choice(edges)) for a in edges for b in edges]
    return columns + [draw(k) for k in range(N - len(columns))]


def float_operands(rng: random.Random, kind: str) -> Columns:
    e, m = FORMATS[kind]
    bias = 2 ** (e - 1) - 1

    def near(power: int, digits: int = m) -> float:
        return rng.choice([1, -1]) * math.ldexp(1 + rng.getrandbits(digits) / 2**digits, power)

    def draw(k: int) -> list[int]:
        if k % 7 == 0:
            return [rng.getrandbits(1 + e + m) for _ in range(3)]
        p, a, b = rng.randint(-3, 3), near(rng.randint(-2, 1)), near(rng.randint(-2, 1))
        return [
            encode(value, kind)
            for value in [
                (a, b, near(p)),
                (a, b, -a * b),  # cancels in fma
                (near(p), near(p - m - 1 + rng.randint(0, 2), 1), near(p)),  # ties in add
                (near(p, m // 2 + 1), near(0, m - m // 2), near(p - m - rng.randint(0, 40))),  # ties in mul
                # underflow
                (near(1 - bias + rng.randint(-2, 2)), near(rng.choice([-1, -3, 2, 1 - bias])), near(-bias)),
                (near(bias - rng.randint(0, 1)), near(rng.choice([0, -1, bias])), near(bias)),  # overflow
            ][k % 7 - 1]
        ]

    return crossed(rng, float_edges(kind), draw)


def float_singles(rng: random.Random, kind: str) -> Columns:
    """For conversions and unary functions: integer limits, and the ties and limits of every narrower format."""
    n, edges = width(kind), float_edges(kind)
    values = [0.5, 1.5, 2.5, 127.5, 255.5, 448, 464, 32767.5, 65535.5, 2**31 - 0.5, 2**32 - 0.5]
    values += [2.0**p for p in (7, 8, 15, 16, 31, 32, 63, 64)]
    ties = []
    for e, m in (f for f in FORMATS.values() if f[1] < FORMATS[kind][1] and (n < 64 or f[1] > 3)):
        top = 2 ** (e - 1) - 1
        values += [math.ldexp(2 - 2.0 ** (-m - 1), top), math.ldexp(1, -top - m), math.ldexp(2 - 2.0**-m, -top)]
        for power in [1 - top] + [rng.randint(max(1 - top, -14), min(top, 14)) for _ in range(5)]:
            ties.append(math.ldexp(rng.getrandbits(m + 1) + 0.5, power - m) * rng.choice([1, -1]))
    ties += values + [-value for value in values]
    codes = edges + [code ^ 1 << n - 1 for code in edges]
    codes += [(encode(value, kind) + step) % 2**n for value in ties for step in (-1, 0, 1)]
    codes = list(dict.fromkeys(codes))
    while len(codes) < N:
        codes.append(
            rng.choice(
                [
                    rng.getrandbits(n),
                    encode(rng.randint(-600, 600) / 2, kind),
                    encode(rng.uniform(-1, 1) * 2.0 ** rng.randint(-2, min(n, 40) - 1), kind),
                    encode(rng.uniform(0, 1.2), kind),
                    rng.getrandbits(FORMATS[kind][1] + 1),
                ]
            )
        )
    return [(a, rng.choice(codes), 0) for a in codes]


def int_operands(rng: random.Random, n: int) -> Columns:
    half, top = 1 << n // 2, 1 << n - 1
    edges = [0, 1, 2, 7, -1, -2, top, top + 1, top - 1]
    edges += [half - 1, half, half // 2, -half // 2, top + half // 2 - 1]
    edges += [(top >> 8) - 1, top >> 8, 0x7F80FF017F80FF01, 0x5555555555555555]

    def draw(k: int) -> list[int]:
        return [(rng.getrandbits(rng.randint(1, n) if k % 2 else n) * rng.choice([1, -1])) % 2**n for _ in range(3)]

    return crossed(rng, [edge % 2**n for edge in edges], draw)


def int_singles(rng: random.Random, n: int) -> Columns:
    """Powers of two and their neighbours, and values halfway between two floats."""
    values = [
        sign * 2**p + step
        for p in (0, 1, 3, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63)
        if p < n
        for sign in (1, -1)
        for step in (-1, 0, 1)
    ] + [65504, 65519, 65520]
    for digits in (d for d in (8, 11, 24, 53) if d < n - 1):
        for _ in range(12):
            tie = (1 << digits | rng.getrandbits(digits) | 1) << rng.randint(0, min(n, digits * 2) - digits - 1)
            values += [rng.choice([1, -1]) * (tie + step) for step in (-1, 0, 1)]
    values += [rng.getrandbits(rng.randint(1, n)) * rng.choice([1, -1]) for _ in range(N - len(values))]
    return [(a % 2**n, rng.choice(values) % 2**n, 0) for a in values]


def divisions(rng: random.Random, n: int) -> Columns:
    return [(a, 3 if b == 0 or (a, b) == (1 << n - 1, 2**n - 1) else b, c) for a, b, c in int_operands(rng, n)]


def pairs(rng: random.Random, make: Callable[[random.Random, str], Columns], kind: str) -> Columns:
    return [
        [lo | hi << 16 for lo, hi in zip(*both, strict=True)]
        for both in zip(make(rng, kind), make(rng, kind)[::-1], strict=True)
    ]


def counts(rng: random.Random, large: list[int]) -> Columns:
    def draw() -> int:
        return rng.choice(
            [
                rng.randrange(32),
                rng.randrange(32),
                rng.randrange(66),
                rng.choice([0, 1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 255, *large]),
            ]
        )

    return [(draw(), draw(), draw()) for _ in range(N)]


def within(rng: random.Random, kind: str, limit: float) -> Columns:
    special = [code for code in float_edges(kind) if code % 2 ** (width(kind) - 1) + 1 != encode(math.inf, kind)]
    spread = [encode(rng.uniform(-limit, limit) / rng.choice([1, 1, 16]), kind) for _ in range(N - len(special))]
    return [(a, 0, 0) for a in special + spread]


def few_values(rng: random.Random, n: int) -> Columns:
    """Each warp draws from one, two, three or nine values."""
    pools = [
        [rng.getrandbits(2) << n - 2 | rng.getrandbits(3) for _ in range([1, 2, 3, 9][w % 4])] for w in range(N // 32)
    ]
    return [(rng.choice(pools[i // 32]), 0, 0) for i in range(N)]


class InputSet(NamedTuple):
    kind: str
    make: Callable[[random.Random], Columns] | None  # None leaves the launch file to draw random bits


SETS = {
    **{f"i{n}": InputSet(f"u{n}", partial(int_operands, n=n)) for n in (16, 32, 64)},
    **{f"xi{n}": InputSet(f"u{n}", partial(int_singles, n=n)) for n in (16, 32, 64)},
    **{f"div{n}": InputSet(f"u{n}", partial(divisions, n=n)) for n in (16, 32, 64)},
    **{f"few{n}": InputSet(f"u{n}", partial(few_values, n=n)) for n in (32, 64)},
    **{kind: InputSet(kind, partial(float_operands, kind=kind)) for kind in FLOATS},
    **{f"x{kind}": InputSet(kind, partial(float_singles, kind=kind)) for kind in FLOATS},
    **{f"{kind}x2": InputSet("u32", partial(pairs, make=float_operands, kind=kind)) for kind in FLOATS[:2]},
    **{f"x{kind}x2": InputSet("u32", partial(pairs, make=float_singles, kind=kind)) for kind in FLOATS[:2]},
    "shift": InputSet("u32", partial(counts, large=[256, 257, 0x10001, 2**31, 2**32 - 1])),
    "field": InputSet("u32", partial(counts, large=[])),
    "angle": InputSet("f32", partial(within, kind="f32", limit=2 * math.pi)),
    "turns": InputSet("f32", partial(within, kind="f32", limit=100 * math.pi)),
    "power": InputSet("f32", partial(within, kind="f32", limit=152)),
    "rnd": InputSet("u32", None),
    "rnd64": InputSet("u64", None),
}


def operands(kind: str, count: int, prefix: str = "") -> str:
    name = prefix + (kind if "f" in kind else f"i{max(16, width(kind))}")
    return ", ".join(f"%{name}_{row}" for row in "abc"[:count])
