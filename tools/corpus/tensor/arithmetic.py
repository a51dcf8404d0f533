"""The H100's matrix arithmetic, bit for bit. Values are held as float64, in which every step here is exact."""

from fractions import Fraction
from functools import reduce

import numpy as np

import launchfile as lf
from launchfile import Array

from .generator.products import Mma, Product, Wmma
from .generator.syntax import FORMATS, bits

# The least exponent that a nonzero value counts as having.
LOWEST = {"f16": -14, "e5m2": -14, "e4m3": -6, "bf16": -126, "tf32": -126, "f32": -126}


def decode(raw: Array, kind: str) -> Array:
    """The values in the last axis of a byte array."""
    raw = np.ascontiguousarray(raw)
    if kind == "tf32":
        raw, kind = raw.view("u4") & 0xFFFFE000, "f32"
    if kind in FORMATS:
        return lf.to_floats(raw.view(lf.STORAGE[kind]), kind)
    width = bits(kind)
    values = raw.view("u4") if width == 32 else (raw[..., None] >> np.arange(0, 8, width) & 2**width - 1)
    values = values.reshape(*raw.shape[:-1], -1).astype("i8")
    return np.where(kind[0] == "s", values - (values >> width - 1 << width), values)


def encode(values: Array, kind: str) -> Array:
    if kind == "s32":
        return values.astype("u4")
    codes = values.astype(lf.STORAGE[kind]).view(f"u{bits(kind) // 8}")
    return codes if kind == "f64" else np.where(np.isnan(values), 2 ** (bits(kind) - 1) - 1, codes).astype(codes.dtype)


def exponent(x: Array, kind: str) -> Array:
    return np.where(x == 0, -9999, np.maximum(np.frexp(x)[1] - 1, LOWEST[kind]))


def cut(x: Array, unit: Array) -> Array:
    return np.ldexp(np.trunc(np.ldexp(x, -unit)), unit)


def nearest(x: Array, kind: str) -> Array:
    return x.astype(lf.STORAGE[kind]).astype("f8")


def add32(x: Array, y: Array) -> Array:
    return nearest(x + y, "f32")


def block(a: Array, b: Array, c: Array, kinds: tuple[str, ...], fraction: int = 25) -> Array:
    """One tensor-core step over the last axis of a and b; kinds are those of a, b, c and the result.

    Products are exact. Each term is cut toward zero at `fraction` bits below the largest exponent among the nonzero
    terms, and the sum of those is exact. An f32 result is then cut and an f16 result rounded; a zero is always +0.
    """
    terms = np.concatenate([a * b, c[..., None]], -1)
    top = np.maximum((exponent(a, kinds[0]) + exponent(b, kinds[1])).max(-1), exponent(c, kinds[2]))
    top = np.maximum(top, -21 if kinds[3] == "f16" else -133)
    total = cut(terms, top[..., None] - fraction).sum(-1)
    if kinds[3] == "f16":
        return nearest(total, "f16") + 0.0
    unit = np.maximum(exponent(total, "f32"), -126) - min(fraction, 23)
    return nearest(cut(total, unit), "f32") + 0.0


def fma64(a: float, b: float, c: float, mode: str) -> float:
    """IEEE fma that returns the first NaN of b, c and a, quieted."""
    if not np.isfinite([a, b, c]).all():
        nans = [x for x in (b, c, a) if np.isnan(x)]
        if nans:
            return float((np.float64(nans[0]).view("u8") | np.uint64(1 << 51)).view("f8"))
        result = c if np.isfinite([a, b]).all() else a * b + c
        return np.uint64(0xFFF8 << 48).view("f8") if np.isnan(result) else result
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    if exact == 0:
        return c if a * b == 0 and np.signbit(a * b) == np.signbit(c) else -0.0 if mode == "rm" else 0.0
    size, sign = abs(exact), 1 if exact > 0 else -1
    unit = Fraction(2) ** max(size.numerator.bit_length() - size.denominator.bit_length() - 52, -1074)
    away = mode == ("rp" if sign > 0 else "rm")
    size = unit * (round(size / unit) if mode in ("", "rn") else -(-size // unit) if away else size // unit)
    if size >= 2**1024:
        return sign * (np.inf if away or mode in ("", "rn") else np.finfo("f8").max)
    return sign * float(size)


def multiply(form: Product, a: Array, b: Array, c: Array) -> Array:
    """c[m, n] plus the products along the last axis of a[m, 1, k] and b[m or 1, n, k]."""
    a, b = np.broadcast_arrays(a, b)
    d, option = form.kinds["d"], form.option
    kinds = tuple(form.kinds[role] for role in "abcd")
    if d == "s32":
        total: Array = c + (a ^ b if "xor" in option else a * b).sum(-1)
        return total.clip(-(2**31), 2**31 - 1) if option == "satfinite" else total
    if d == "f64":
        for k in range(a.shape[-1]):
            c = np.vectorize(fma64, ["f8"])(a[..., k], b[..., k], c, option)
        return c
    if form.shape == "m8n8k4":
        p = np.moveaxis(a * b, -1, 0)
        if d == "f16":
            return nearest(add32(add32(c, add32(p[0], p[1])), add32(p[2], p[3])), d)
        return add32(c, reduce(add32, p, np.zeros_like(c)))
    if isinstance(form, Wmma) and kinds[0] == "tf32":
        return block(a[..., 4:], b[..., 4:], block(a[..., :4], b[..., :4], c, kinds), kinds)
    if kinds[2] != d:
        return nearest(block(a, b, c, (*kinds[:2], "f32", "f32")), d)
    if bits(kinds[0]) == 8 and isinstance(form, Mma):
        total, second = np.zeros_like(c), np.arange(a.shape[-1]) & 2 > 0
        for half in (~second, second):
            total = block(a[..., half], b[..., half], total, ("f16", "f16", d, d))
        return nearest(total + c, d)
    return block(a, b, c, kinds, 13 if bits(kinds[0]) == 8 else 25)
