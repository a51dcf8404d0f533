"""The tensor maps and copies that measure.py tries. Types and other choices have the driver's numbers."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

# A JSON object: a tensor map, or a case with one.
Record = dict[str, Any]

U8, U16, U32, S32, U64, S64, F16, F32, F64, BF16, F32_FTZ, TF32, TF32_FTZ = range(13)
BYTES = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4]
REDUCTIONS = ["add", "min", "max", "inc", "dec", "and", "or", "xor"]
draw = random.Random(1)


def tensor(kind: int, sizes: list[int], unit: int = 0, **fields: object) -> Record:
    """A map with a gap after each row. unit is the size of an innermost element, if that is not the type's."""
    strides, stride = [], (sizes[0] * (unit or BYTES[kind]) + 63) // 32 * 32
    for size in sizes[1:]:
        strides.append(stride)
        stride *= size
    return {
        "Type": kind,
        "Address": 4096,
        "Sizes": sizes,
        "Strides": strides,
        "ElementStrides": [1] * len(sizes),
    } | fields


def copy(m: Record, action: str, at: list[int], offsets: Sequence[int] = (), shift: int = 0, **rest: object) -> Record:
    """action is load, prefetch, store or a reduction. shift moves the box in shared memory."""
    rank, place = f"{len(at)}d", f"[%map, {{{', '.join(map(str, at))}}}]"
    mode = "tile" if "Box" in m else "im2col" if action in ("load", "prefetch") else "im2col_no_offs"
    last = f", {{{', '.join(map(str, offsets))}}}" if mode == "im2col" else ""
    text = {
        "load": f"cp.async.bulk.tensor.{rank}.shared::cluster.global.{mode}.mbarrier::complete_tx::bytes "
        f"[tile+{shift}], {place}, [full]{last};",
        "prefetch": f"cp.async.bulk.prefetch.tensor.{rank}.L2.global.{mode} {place}{last};",
        "store": f"cp.async.bulk.tensor.{rank}.global.shared::cta.{mode}.bulk_group {place}, [tile+{shift}];",
    }.get(action, f"cp.reduce.async.bulk.tensor.{rank}.global.shared::cta.{action}.{mode}.bulk_group {place}, [tile];")
    return {"Map": m, "Copy": text} | rest


def numbers(count: int, low: int, high: int) -> list[int]:
    return [draw.randint(low, high) for _ in range(count)]


def tiled() -> Iterator[Record]:
    for i in range(60):
        rank, kind, swizzle = 1 + i % 5, draw.choice([U8, U16, U32, U64]), draw.randrange(4)
        piece, action = 16 // BYTES[kind], draw.choice(["load", "load", "store"])
        box = [piece * draw.randint(1, 1 << (swizzle or 2)), *numbers(rank - 1, 1, 3 if rank > 3 else 7)]
        m = tensor(kind, [draw.randint(1, 5 * piece), *numbers(rank - 1, 2, 4)], Box=box, Swizzle=swizzle)
        m["ElementStrides"] = [draw.choice([1, 1, 1, 2]), *numbers(rank - 1, 1, 3)]
        at = numbers(rank, -1 if action == "load" else 0, 1)
        yield copy(m, action, [at[0] * piece, *at[1:]], shift=128 * draw.randrange(8))


def types() -> Iterator[Record]:
    for kind in range(13):
        m = tensor(kind, [168 // BYTES[kind], 14], Box=[192 // BYTES[kind], 16])
        for action in ["load", "store", "add", "min", "max"][: 5 if kind in (U32, S32, F16, BF16) else 3]:
            if action != "add" or kind not in (U8, U16, S64):
                yield copy(m, action, [0, 0], Floats=True)
        if kind >= F16:
            yield copy(m | {"Fill": 1}, "load", [0, -1], Floats=True)
    for kind, actions in [(U32, REDUCTIONS[3:]), (U64, ["min", "xor", "inc"]), (S64, ["add", "max", "or"]),
                          (S32, ["and", "inc"]), (F32, ["min", "and"]), (U16, ["add"]), (F64, ["max"])]:  # fmt: skip
        for action in actions:
            yield copy(tensor(kind, [32, 8], Box=[32, 8]), action, [0, 0], Floats=True)


def im2col() -> Iterator[Record]:
    for i in range(72):
        rank, kind, swizzle = 3 + i % 3, draw.choice([U16, U32]), draw.randrange(4)
        piece, action = 16 // BYTES[kind], "load" if i < 56 else "store" if kind == U16 else "add"
        loads, sizes = action == "load", [draw.randint(piece, 4 * piece), *numbers(rank - 2, 4, 5), 2]
        lower = numbers(rank - 2, -2, 1) if loads else numbers(rank - 2, 0, 1)
        m = tensor(kind, sizes, Lower=lower, Upper=numbers(rank - 2, -2, int(loads)), Swizzle=swizzle)
        m.update(Channels=piece * draw.randint(1, 1 << (swizzle or 2)), Pixels=draw.randint(1, 100))
        if i % 2:
            m["ElementStrides"] = [1, *numbers(rank - 2, 1, 3), draw.choice([1, 1, 2])]
        at = [piece * draw.randint(-loads, 1), *[low + draw.randint(0, 0 if low > 0 else 1) for low in lower]]
        yield copy(m, action, [*at, draw.randint(-loads, 1)], numbers(rank - 2, 0, 2), 128 * draw.randrange(8))


def interleaved() -> Iterator[Record]:
    for i in range(48):
        rank, kind, interleave = 3 + i % 3, draw.choice([U16, U16, U32]), 1 + i // 3 % 2
        swizzle = 1 if interleave == 2 else 0 if i < 24 else draw.randrange(4)
        sizes = [draw.randint(5, 12), *numbers(rank - 1, 3, 4)]
        m = tensor(kind, sizes, 16 * interleave, Interleave=interleave, Swizzle=swizzle)
        action, at = "store" if i % 8 == 7 else "load", numbers(rank, 0, 2)
        if i % 4 == 1:
            m["ElementStrides"] = numbers(rank, 1, 2)
        if i % 12 < 9 or i < 12:
            m["Box"] = [draw.choice([8, 8, 4, 3]), *numbers(rank - 1, 1, 3)]
        else:
            corners = {"Lower": numbers(rank - 2, -1, 0), "Upper": numbers(rank - 2, -1, 0)}
            m.update(corners, Channels=16 * interleave // BYTES[kind], Pixels=draw.randint(8, 40))
            action = "load"
        yield copy(m, action, at, numbers(rank - 2, 0, 1))


def replaced() -> Iterator[Record]:
    for changes, at in [
        ([("global_address", "%address"), ("global_dim", "0, 20"), ("global_dim", "1, 3")], [0, 0]),
        ([("global_stride", "0, 256"), ("box_dim", "0, 8"), ("box_dim", "1, 7"), ("element_stride", "1, 2")], [4, 1]),
        ([("rank", "2"), ("global_dim", "2, 2"), ("global_stride", "1, 4096"), ("box_dim", "2, 3"),
          ("element_stride", "2, 1"), ("global_stride", "3, 0xfedcba9870"), ("global_dim", "4, 0")], [0, 0, 0]),
        ([("swizzle_mode", "3"), ("fill_mode", "1")], [32, -1]),
        ([("interleave_layout", "1"), ("interleave_layout", "0"), ("rank", "0")], [8]),
        *[([("elemtype", str(code))], [0, 0]) for code in range(13)],
    ]:  # fmt: skip
        text = "add.u64 %address, %buffer, 8192;"
        for field, value in changes:
            bits = 64 if field in ("global_address", "global_stride") else 32
            text += f" tensormap.replace.tile.{field}.shared::cta.b1024.b{bits} [draft], {value};"
        kind = TF32 if changes[0] in (("elemtype", "7"), ("elemtype", "2")) else F32
        yield copy(tensor(kind, [40, 9], Box=[16, 4]), "load", at, Replace=text, Floats=True)


def misuses() -> Iterator[Record]:
    m = tensor(U16, [40, 9], Box=[16, 4])
    yield from [copy(m, "load", [3, 0]), copy(m, "store", [3, 0]), copy(m, "store", [-8, 0]), copy(m, "store", [0, -1])]
    yield from [copy(m, "load", [0, 0], shift=64), copy(m, "load", [0]), copy(m, "load", [0, 0, 0])]
    yield from [copy(m, "prefetch", [8, -1]), copy(m, "store", [48, 20]), copy(m, "load", [-(2**31), 2**31 - 1])]
    columns = tensor(U16, [16, 5, 4, 2], Lower=[-1, -1], Upper=[-1, -1], Channels=16, Pixels=24)
    for at in [[0, -2, 0, 0], [0, 4, 0, 0], [0, 0, 3, 0]]:
        yield copy(columns, "load", at, [0, 0])
    yield from [copy(columns, "store", [0, 0, 0, 0]), copy(columns, "prefetch", [0, 0, 0, 0], [1, 1])]
    yield copy(columns | {"Lower": [0, 0], "Upper": [1, 1]}, "store", [0, 0, 0, 0])
    yield copy(columns, "load", [0, 0, 0, 0], [257, 1])
    yield copy(tensor(U16, [16, 5, 4, 2], Box=[16, 2, 2, 1]), "load", [0, 0, 0, 0]) | {"Map": columns}
    yield copy(columns, "load", [0, 0, 0, 0], [0, 0]) | {"Map": tensor(U16, [16, 5, 4, 2], Box=[16, 2, 2, 1])}


def encodings() -> Iterator[Record]:
    base = tensor(F16, [64, 8, 8], Box=[16, 2, 2])
    columns = tensor(F16, [64, 8, 8, 2], Lower=[-1, -2], Upper=[-3, 1], Channels=16, Pixels=8)
    common: list[Record] = [
        *[{"Address": address} for address in (8, 16)], *[{"Promotion": n} for n in range(1, 5)], {"Type": 13},
        {"Type": 16}, {"Type": U32, "Fill": 1}, {"Fill": 2}, {"Swizzle": 4}, {"Interleave": 3}, {"Interleave": 2},
        {"Interleave": 2, "Swizzle": 3}, {"Interleave": 2, "Swizzle": 1, "Address": 16}, {"Type": F64, "Swizzle": 2},
        {"Interleave": 2, "Swizzle": 1, "Strides": [144, 2048, 32768]},
        *[{"Strides": [n, 2**39 + 16, 2**37]} for n in (0, 8, 16, 2**40 - 16, 2**40)],
        *[{"ElementStrides": [n, 8, 1, 1]} for n in (0, 8, 9)],
    ]  # fmt: skip
    for change in common:
        for m in (base | change, columns | change):
            rank = len(m["Sizes"])
            yield {"Map": m | {"Strides": m["Strides"][: rank - 1], "ElementStrides": m["ElementStrides"][:rank]}}
    boxes: list[Record] = [
        *[{"Sizes": [64, n, 8]} for n in (0, 2**32, 2**32 + 1)],
        *[{"Box": box} for box in ([16, 0, 1], [256, 256, 1], [16, 257, 1], [4, 1, 1], [256, 256, 256], [256, 228, 2],
                                   [256, 229, 2], [256, 227, 2])],
        {"Box": [256, 256, 4], "ElementStrides": [1, 4, 1]}, {"Box": [4, 1, 1], "Interleave": 1},
        {"Box": [256, 64, 1], "Interleave": 1}, {"Box": [8, 256, 8], "Swizzle": 3},
    ]  # fmt: skip
    for change in boxes:
        yield {"Map": base | change}
    pixels: list[Record] = [
        *[{"Channels": n} for n in (0, 4, 256, 264)], *[{"Pixels": n} for n in (0, 1024, 1025)],
        *[{"Lower": [n, 0]} for n in (-129, -128, 4, 5, 6)], *[{"Upper": [0, n]} for n in (127, 128, -9, -10)],
        {"Channels": 256, "Pixels": 1024}, {"Channels": 4, "Interleave": 1}, {"Channels": 32, "Interleave": 1},
    ]  # fmt: skip
    for change in pixels:
        yield {"Map": columns | change}
    for rank, corner in [(2, 0), (3, -32768), (3, -32769), (5, -16), (5, -17)]:
        corners = {"Lower": [corner] * (rank - 2), "Upper": [-corner - 1] * (rank - 2)}
        yield {"Map": tensor(F16, [8] * rank, Channels=8, Pixels=8) | corners}
    yield from [{"Map": tensor(F16, [8] * 6, Box=[8] * 6)}, {"Map": tensor(F16, [8, 8], Box=[8, 8], Interleave=1)}]
    for rows in (511, 512, 513):
        yield {"Map": tensor(F16, [128, rows], Box=[8, 8], Strides=[256])}


def all_cases() -> list[Record]:
    return [case for group in (tiled, types, im2col, interleaved, replaced, misuses, encodings) for case in group()]
