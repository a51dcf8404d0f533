"""Bulk copies and reductions between global and shared memory."""

from itertools import product

import numpy as np

import launchfile as lf

from .kernel import Kernel
from .suite import Case, Suite
from .syntax import COMPLETE, FORMATS, bits, dotted


def cache_hint(k: Kernel, wanted: bool) -> tuple[str, str]:
    """The qualifier and the operand of an L2 policy."""
    k("createpolicy.fractional.L2::evict_last.b64 %rd1, 1.0;" * wanted)
    return (".L2::cache_hint", ", %rd1") if wanted else ("", "")


def bulk_load(case: Case, pieces: list[tuple[int, int, int]], space: str = "cluster", hint: bool = False) -> None:
    """Pieces of (shared offset, global offset, size), each started by its own thread."""
    k = Kernel(case, dotted("bulk_load", space, *(size for *_, size in pieces), hint and "hint"), 64, shared=2048)
    k.source(4096)
    k.output("u32", 2048)
    k.fill(2048)
    k.barriers(len(pieces))
    k.sync(proxy=True)
    qualifier, policy = cache_hint(k, hint)
    k("@%p1 cp.async.bulk.prefetch.L2.global [%src], 4096;" * hint)
    opcode = f"cp.async.bulk.shared::{space}.global.{COMPLETE}{qualifier}"
    for i, (to, start, size) in enumerate(pieces):
        k(f"""setp.eq.u32 %p2, %t, {i * 19}; @%p2 mbarrier.arrive.expect_tx.shared::cta.b64 _, [%bar], {size};
              @%p2 {opcode} [%s+{to}], [%src+{start}], {size}, [%bar]{policy};""")
    k.wait()
    k.copy_out(2048)


def bulk_store(case: Case, pieces: list[tuple[int, int, int]], read: bool = False, hint: bool = False) -> None:
    """Pieces of (global offset, shared offset, size), one group each; with read, the source is then overwritten."""
    k = Kernel(
        case, dotted("bulk_store", *(size for *_, size in pieces), read and "read", hint and "hint"), 64, shared=4096
    )
    k.source(4096)
    k.output("u32", 2048, values=[7])
    k.copy_in("%src", 4096)
    k.sync(proxy=True)
    qualifier, policy = cache_hint(k, hint)
    k("setp.eq.u32 %p1, %t, 0;")
    for to, start, size in pieces:
        k(f"""@%p1 cp.async.bulk.global.shared::cta.bulk_group{qualifier} [%out+{to}], [%s+{start}], {size}{policy};
              @%p1 cp.async.bulk.commit_group;""")
    if read:
        k("@%p1 cp.async.bulk.wait_group.read 0; bar.sync 0;")
        k.fill(4096)
    k("@%p1 cp.async.bulk.wait_group 1; @%p1 cp.async.bulk.wait_group 0;")


def integer_operands(op: str) -> lf.Contents:
    """inc and dec get small values, so that they often wrap."""
    return {"uniform": [0, 6]} if op in ("inc", "dec") else {"bits": True}


def reduction_operands(case: Case, name: str, op: str, kind: str, count: int) -> str:
    """Creates the output and a source buffer; floats are all pairs of some edge values, then random bits."""
    stored = f"u{bits(kind)}"
    if kind not in FORMATS:
        contents = integer_operands(op)
        case.buffer(name, stored, count, **contents)
        return case.buffer(f"{name}_source", stored, count, **contents)
    (ebits, fbits), sign = FORMATS[kind], 1 << bits(kind) - 1
    inf, one = (2**ebits - 1) << fbits, (2 ** (ebits - 1) - 1) << fbits
    edges = [
        0,
        sign,
        1,
        sign + 2**fbits + 1,
        2**fbits,
        one + 1,
        one - (fbits + 1 << fbits),
        inf - 1,
        inf,
        sign + inf,
        inf + 5,
    ]
    for i, role in enumerate(("old", "new")):
        rest = lf.from_floats(np.random.RandomState(case.suite.seed + i).uniform(-4, 4, count), kind)
        data = rest.view(f"u{bits(kind) // 8}").copy()
        data[: len(edges) ** 2] = np.array([pair[i] for pair in product(edges, repeat=2)], data.dtype)
        case.suite.files[f"{role}_{kind}"] = kind, data
    case.buffer(name, kind, count, file=f"../inputs/old_{kind}.bin")
    return case.buffer(f"new_{kind}", kind, count, file=f"../inputs/new_{kind}.bin")


def bulk_reduce(case: Case, op: str, kind: str) -> None:
    size = 32 * bits(kind)
    k = Kernel(case, dotted("bulk_reduce", op, kind), shared=size)
    k.pointer("src", reduction_operands(case, k.name, op, kind, 256))
    k.pointer("out", k.name)
    k.copy_in("%src", size)
    k.sync(proxy=True)
    opcode = dotted(
        "cp.reduce.async.bulk.global.shared::cta.bulk_group", op, op == "add" and "f16" in kind and "noftz", kind
    )
    k(f"""setp.eq.u32 %p1, %t, 0; @%p1 {opcode} [%out], [%s], {size - 16};
          @%p1 cp.async.bulk.commit_group; @%p1 cp.async.bulk.wait_group 0;""")


def bulk_cases(suite: Suite) -> None:
    case = suite.case("bulk_copy", "cp.async.bulk between global and shared memory.")
    bulk_load(case, [(16, 48, 16)])
    bulk_load(case, [(0, 1024, 2048)], "cta")
    bulk_load(case, [(1040, 16, 400), (32, 3008, 976), (1600, 512, 128)], hint=True)
    bulk_store(case, [(48, 16, 16)])
    bulk_store(case, [(0, 1024, 2048)], read=True)
    bulk_store(case, [(1040, 16, 400), (32, 3008, 976), (1600, 512, 128)], hint=True)
    case = suite.case("bulk_reduce", "cp.reduce.async.bulk into global memory.")
    for op, kinds in (
        ("add", "u32 s32 u64 f16 bf16 f32 f64"),
        ("min", "u32 s32 s64 f16"),
        ("max", "s32 u64 bf16"),
        ("inc", "u32"),
        ("dec", "u32"),
        ("and", "b32"),
        ("or", "b64"),
        ("xor", "b32"),
    ):
        for kind in kinds.split():
            bulk_reduce(case, op, kind)
