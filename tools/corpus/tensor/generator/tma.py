"""Tiled TMA, and multicast copies."""

import numpy as np

import launchfile as lf

from .bulk import cache_hint, integer_operands
from .kernel import Kernel
from .suite import Case, Suite
from .syntax import COMPLETE, FORMATS, bits, dotted, vec


def tensor_spec(kind: str, dims: list[int], box: list[int], swizzle: int) -> tuple[lf.TensorShape, int]:
    """A tensor map's fields, with padded strides, and the number of elements they span."""
    strides, extent = [], dims[0] * bits(kind) // 8
    for size in dims[1:]:
        strides.append((extent + 31) // 16 * 16)
        extent = strides[-1] * size
    return {"dims": dims, "strides": strides, "box": box, "swizzle": swizzle}, extent * 8 // bits(kind)


def tma(
    case: Case,
    op: str,
    kind: str,
    dims: list[int],
    box: list[int],
    corner: list[int],
    swizzle: int = 0,
    at: int = 0,
    space: str = "cluster",
    hint: bool = False,
) -> None:
    """One tiled load, store or reduction; the box lies at byte offset at of a 1024-aligned shared array."""
    place = "_".join(str(x).replace("-", "m") for x in corner)
    name = dotted(
        "tma",
        op,
        kind,
        "x".join(map(str, box)),
        f"at_{place}",
        swizzle and f"swizzle{swizzle}",
        at and f"offset{at}",
        space == "cta" and space,
        hint and "hint",
    )
    spec, count = tensor_spec(kind, dims, box, swizzle)
    size = int(np.prod(box)) * bits(kind) // 8
    room = (at + max(size, size // box[0] * 8 // bits(kind) * swizzle) + 1023) // 1024 * 1024
    k = Kernel(case, name, 64, shared=room)
    contents: lf.Contents = (
        {"uniform": [-4, 4]} if kind in FORMATS else {"bits": True} if kind == "u8" else {"iota": [1, 1]}
    )
    if op == "load":
        k.tensormap("map", buffer=case.buffer(f"{k.name}_source", kind, count, **contents), **spec)
        k.output(f"u{bits(kind)}", room)
        k.fill(room)
        k.barriers(1)
    else:
        if op != "store" and kind not in FORMATS:
            contents = integer_operands(op)
        old: lf.Contents = {"values": [7]} if op == "store" else contents
        k.tensormap("map", buffer=case.buffer(k.name, kind, count, **old), **spec)
        k.pointer("src", case.buffer(f"{k.name}_source", kind, room * 8 // bits(kind), **contents))
        k.copy_in("%src", room)
        k("setp.eq.u32 %p1, %t, 0;")
    k.sync(proxy=True)
    (qualifier, policy), tensor, rank = cache_hint(k, hint), f"[%map, {vec(corner)}]", f"{len(dims)}d"
    if op == "load":
        k(f"@%p1 prefetch.tensormap [%map]; @%p1 cp.async.bulk.prefetch.tensor.{rank}.L2.global.tile {tensor};" * hint)
        opcode = f"cp.async.bulk.tensor.{rank}.shared::{space}.global.tile.{COMPLETE}{qualifier}"
        k(f"""@%p1 mbarrier.arrive.expect_tx.shared::cta.b64 _, [%bar], {size};
              @%p1 {opcode} [%s+{at}], {tensor}, [%bar]{policy};""")
        k.wait()
        k.copy_out(room)
    else:
        opcode = dotted(
            "cp", op != "store" and "reduce", "async.bulk.tensor", rank, "global.shared::cta", op != "store" and op
        )
        k(f"""@%p1 {opcode}.tile.bulk_group{qualifier} {tensor}, [%s+{at}]{policy};
              @%p1 cp.async.bulk.commit_group; @%p1 cp.async.bulk.wait_group 0;""")


def multicast(case: Case, masks: list[int], swizzle: int | None = None) -> None:
    """Block r of each of two clusters sends slice r to the blocks in masks[r]; a swizzle selects the tensor form."""
    cluster = len(masks)
    name = dotted("bulk" if swizzle is None else f"tma_swizzle{swizzle}", "multicast", *(f"{mask:x}" for mask in masks))
    k = Kernel(case, name, 64, 2 * cluster, cluster, shared=512 * cluster)
    k.types["mask"], inner = "b16", (swizzle or 64) // 2
    source = case.buffer(f"index{cluster}", "u16", 512 * cluster, iota=[1, 1])
    if swizzle is None:
        k.pointer("src", source, 512)
        copy = "cp.async.bulk.shared::cluster.global", "[%src], 512"
    else:
        k.tensormap(
            "map",
            buffer=source,
            dims=[inner, 512 * cluster // inner - 1],
            strides=[2 * inner],
            box=[inner, 256 // inner],
            swizzle=swizzle,
        )
        k(f"mul.lo.u32 %row, %blk, {256 // inner};")
        copy = "cp.async.bulk.tensor.2d.shared::cluster.global", "[%map, {0, %row}]"
    k.output("u16", 512 * cluster)
    k.fill(512 * cluster)
    k.barriers(1)
    k("fence.mbarrier_init.release.cluster;")
    k.sync(proxy=True)
    k("mad.lo.u32 %r0, %rank, 512, %s;")
    for rank, mask in enumerate(masks):
        k(f"""setp.eq.and.u32 %p2, %rank, {rank}, %p1; mov.b16 %mask, {mask};
              @%p2 mbarrier.arrive.expect_tx.shared::cta.b64 _, [%bar], {512 * sum(m >> rank & 1 for m in masks)};""")
        k(f"@%p2 {copy[0]}.{COMPLETE}.multicast::cluster [%r0], {copy[1]}, [%bar], %mask;" * bool(mask))
    k.wait()
    k.copy_out(512 * cluster)
    k.sync()


def tma_cases(suite: Suite) -> None:
    tensors = [
        ("u32", [100], [32], [8], [84], [-12]),
        ("u16", [75, 20], [24, 9], [8, 3], [64, 15], [-8, -2]),
        ("u8", [70, 6, 5], [32, 3, 4], [16, 2, 1], [48, 4, 3], [-16, -1, -2]),
        ("u64", [7, 4, 3, 4], [4, 2, 2, 3], [2, 1, 1, 0], [4, 3, 2, 2], [-2, 3, -1, 1]),
        ("f32", [10, 3, 3, 3, 3], [8, 2, 2, 2, 2], [0, 1, 0, 1, 1], [4, 2, 2, 1, 2], [-4, -1, 2, 0, -1]),
    ]
    for op in ("load", "store"):
        case = suite.case(
            f"tma_{op}", f"Tiled TMA {op}s of one to five dimensions, inside the tensor and over its edges."
        )
        for kind, dims, box, *corners in tensors:
            if op == "store":
                dims, corners = [dims[0] - dims[0] % (128 // bits(kind)), *dims[1:]], corners[:2]
            for corner in corners:
                tma(case, op, kind, dims, box, corner)
        tma(case, op, "u16", [75, 20], [24, 9], [80, 40])  # wholly outside
        tma(case, op, "bf16", [75, 20], [16, 5], [16, 1], at=128, space="cta" if op == "load" else "", hint=True)
        case = suite.case(
            f"tma_{op}_swizzle", f"Tiled TMA {op}s with each swizzle, at and off the start of its pattern."
        )
        for swizzle in (32, 64, 128):
            tma(case, op, "u16", [100, 24], [swizzle // 2, 16], [8, 2], swizzle)
            tma(case, op, "u32", [40, 6, 4], [swizzle // 4, 5, 3], [36, 2, 2], swizzle)
            tma(case, op, "u16", [100, 24], [swizzle // 2, 11], [16, 1], swizzle, at=384)
    case = suite.case(
        "tma_store_ragged", "Tiled TMA stores over the end of rows that are no multiple of 16 bytes long."
    )
    for kind, dims, box, _, corner, _ in tensors[1:]:
        tma(case, "store", kind, dims, box, corner)
    tma(case, "add", "u32", [37, 6], [16, 4], [28, 1], 64)
    case = suite.case("tma_narrow_box", "Tiled TMA whose box is narrower than its swizzle.")
    for op, inner, swizzle in (("load", 32, 128), ("load", 8, 64), ("load", 8, 32), ("store", 24, 128)):
        tma(case, op, "u16", [100, 24], [inner, 12], [8, 2], swizzle)
    case = suite.case("tma_reduce", "cp.reduce.async.bulk.tensor, partly over the tensor's edge.")
    for op, kind in (
        ("add", "f32"),
        ("add", "f16"),
        ("add", "u64"),
        ("min", "s32"),
        ("max", "bf16"),
        ("inc", "u32"),
        ("xor", "u32"),
    ):
        tma(case, op, kind, [40, 10], [512 // bits(kind), 8], [16, 4], 64 * (op == "add"))


def multicast_cases(suite: Suite) -> None:
    case = suite.case("multicast", "Bulk and tensor copies multicast within a cluster.")
    for masks, swizzle in (
        ([3, 3], None),
        ([15, 0, 9, 2], None),
        ([3, 0], 0),
        ([15, 15, 15, 15], 128),
        ([10, 5, 4, 3], 64),
    ):
        multicast(case, masks, swizzle)
