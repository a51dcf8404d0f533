"""wgmma."""

from itertools import product

from .kernel import Kernel
from .operands import TILE, tiles_of
from .products import Matrix, Wgmma
from .suite import Case, Suite
from .syntax import bits, dotted, vec

PLAIN = Matrix(0, 128, 256)
PLAIN_SPARSE = Matrix(0, 128, 512)
WIDE = Matrix(128, 16, 1024)


def describe(k: Kernel, register: str, address: str, matrix: Matrix) -> None:
    k(f"""and.b32 %r0, {address}, 0x3FFFF; shr.u32 %r0, %r0, 4; cvt.u64.u32 {register}, %r0;
          or.b64 {register}, {register}, 0x{matrix.descriptor():016X};""")


def wgmma(
    case: Case,
    n: int,
    d: str,
    a: str,
    b: str | None = None,
    A: Matrix | None = PLAIN,
    B: Matrix | None = None,
    tiles: int | None = None,
    keep: bool = True,
    signs: tuple[int, int] = (1, 1),
    option: str = "",
    selector: int | None = None,
    steps: int = 1,
    advance: int = 32,
    groups: int = 1,
) -> None:
    """wgmma on raw accumulators. A=None takes A from registers; each further step moves the descriptors on."""
    b, sparse = b or a, selector is not None
    B = B or (PLAIN_SPARSE if sparse else PLAIN)
    shape = f"m64n{n}k{(512 if sparse else 256) // bits(a)}"
    tail = dotted(shape, option, d, a, b, a == "b1" and "and.popc")
    name = dotted(
        "wgmma",
        sparse and f"sp{selector}",
        tail,
        "a",
        A or "registers",
        "b",
        B,
        not keep and "fresh",
        signs[0] < 0 and "nega",
        signs[1] < 0 and "negb",
        steps > 1 and f"steps{steps}",
        groups > 1 and f"groups{groups}",
    )
    moved = ((steps - 1) * advance + 1023) // 1024 * 1024
    rooms = A.room(64, 32) + moved if A else 0, B.room(n, 64 if sparse else 32) + moved
    k = Kernel(case, name, 128 * groups, tiles or tiles_of(d), shared=sum(rooms), dynamic=True)
    for role, kind, matrix, at, room, register in (("a", a, A, 0, rooms[0], "%rd1"), ("b", b, B, *rooms, "%rd2")):
        if matrix:
            k.pointer(f"{role}_in", case.operand(role, kind), TILE)
            k.copy_in(f"%{role}_in", room, at, wrap=True)
            k(f"add.u32 %r0, %s, {at + matrix.start};")
            describe(k, register, "%r0", matrix)
    operands: list[str | int | None] = ["%rd1" if A else vec(k.fragment("a", a, 4)), "%rd2"]
    result = k.fragment("c", d, n * bits(d) // 64)
    metadata = "tf32" if a == "tf32" else "ordered"
    if sparse:
        operands += [k.fragment("e", metadata, 1)[0], selector]
    operands += ["%p1", *signs * (d != "s32"), *[int(m.transposed) for m in (A, B) if m and bits(a) == 16]]
    k.sync(proxy=True)
    k("wgmma.fence.sync.aligned;")
    opcode = dotted("wgmma.mma_async", sparse and "sp", "sync.aligned", tail)
    for step in range(steps):
        k(
            f"add.u64 %rd1, %rd1, {advance >> 4};" * bool(step and A)
            + f"add.u64 %rd2, %rd2, {advance >> 4};" * bool(step)
        )
        k(f"""setp.ne.u32 %p1, {int(keep or step > 0)}, 0;
              {opcode} {vec(result)}, {", ".join(map(str, operands))};
              wgmma.commit_group.sync.aligned;""")
    k("wgmma.wait_group.sync.aligned 1;" * (steps > 1) + "wgmma.wait_group.sync.aligned 0;")
    k.output(d, 512 * groups * len(result), 4 * len(result))
    k.transfer("st", "%out", result)
    kinds = {"a": a, "b": b, "c": d, "d": d}
    k.product = Wgmma(
        kinds,
        shape,
        option,
        selector,
        metadata,
        A=A,
        B=B,
        keep=keep,
        signs=signs,
        steps=steps,
        advance=advance,
        groups=groups,
    )


def wgmma_case(suite: Suite, name: str, about: str) -> Case:
    return suite.case(f"wgmma_{name}", about, "sm_90a")


def wgmma_cases(suite: Suite) -> None:
    for name, forms in (
        ("f16", [("f32", "f16", "f16"), ("f16", "f16", "f16")]),
        ("bf16", [("f32", "bf16", "bf16")]),
        ("tf32", [("f32", "tf32", "tf32")]),
        ("fp8", [("f32", "e4m3", "e4m3"), ("f32", "e5m2", "e5m2"), ("f16", "e4m3", "e5m2"), ("f16", "e5m2", "e5m2")]),
    ):
        case = wgmma_case(suite, name, f"wgmma arithmetic on {name}, with A in shared memory and in registers.")
        for types, A in product(forms, (PLAIN, None)):
            wgmma(case, 8, *types, A=A, B=Matrix(32, 16, 256) if A is None else PLAIN)
    case = wgmma_case(suite, "int", "wgmma on s8, u8 and single bits.")
    for n, a, b, A, option in (
        (8, "s8", "s8", PLAIN, ""),
        (8, "s8", "s8", None, "satfinite"),
        (16, "u8", "u8", None, ""),
        (8, "u8", "s8", PLAIN, "satfinite"),
        (8, "b1", "b1", PLAIN, ""),
        (16, "b1", "b1", None, ""),
    ):
        wgmma(case, n, "s32", a, b, A=A, option=option)
    case = wgmma_case(suite, "widths", "wgmma with N from 16 to 256.")
    for n, d, a, A in (
        (16, "f32", "f16", WIDE),
        (24, "f16", "f16", None),
        (40, "f32", "tf32", WIDE),
        (64, "f32", "bf16", None),
        (96, "s32", "s8", WIDE),
        (128, "f32", "e4m3", WIDE),
        (256, "f32", "f16", WIDE),
        (256, "f16", "f16", None),
    ):
        wgmma(case, n, d, a, A=A, B=WIDE, tiles=2 if n <= 64 else 1)


def wgmma_descriptor_cases(suite: Suite) -> None:
    A: Matrix | None
    case = wgmma_case(
        suite, "k_major", "wgmma descriptors for K-major operands: swizzles, byte offsets and start addresses."
    )
    for A, B in (
        (Matrix(0, 1024, 128), Matrix(0, 144, 400, start=48)),
        (Matrix(32, 16, 256), Matrix(32, 16, 768)),
        (Matrix(64, 16, 512), Matrix(64, 16, 1024, start=32)),
        (Matrix(128, 16, 1024, start=96), Matrix(128, 0, 2048)),
        (Matrix(64, 512, 1024, start=32), Matrix(0, 256, 0)),
    ):
        wgmma(case, 24, "f32", "f16", A=A, B=B, tiles=2)
    for d, a, swizzle in (("f32", "tf32", 64), ("f32", "e4m3", 32), ("s32", "s8", 128), ("s32", "b1", 64)):
        wgmma(case, 16, d, a, A=Matrix(swizzle, 16, 8 * swizzle), B=Matrix(swizzle, 16, 16 * swizzle), tiles=1)
    case = wgmma_case(suite, "transposed", "wgmma descriptors for M-major and N-major operands.")
    for n, kind, A, B in (
        (24, "f16", Matrix(0, 1024, 128, True), Matrix(0, 128, 272, True)),
        (40, "f16", Matrix(32, 256, 1024, True), Matrix(32, 512, 256, True)),
        (72, "bf16", Matrix(64, 1024, 512, True), Matrix(64, 512, 1536, True)),
        (136, "f16", Matrix(128, 0, 1024, True), Matrix(128, 2048, 1024, True)),
        (16, "bf16", Matrix(128, 1024, 2048, True), WIDE),
        (16, "f16", WIDE, Matrix(128, 16, 1024, True, 64)),
        (16, "f16", None, Matrix(64, 16, 512, True)),
    ):
        wgmma(case, n, "f32", kind, A=A, B=B, tiles=2 if n < 40 else 1)
    case = wgmma_case(
        suite, "base_offset", "wgmma on swizzled operands that start off their pattern, with and without a base offset."
    )
    for swizzle, at, base in ((128, 384, 0), (128, 384, 3), (128, 0, 5), (64, 128, 1), (64, 256, 0), (32, 128, 1)):
        wgmma(case, 16, "f32", "f16", B=Matrix(swizzle, 16, 8 * swizzle, False, at, base), tiles=1)
    wgmma(case, 16, "f32", "f16", A=Matrix(128, 0, 1024, True, 256, 2), B=Matrix(64, 16, 512, True, 384), tiles=1)


def wgmma_option_cases(suite: Suite) -> None:
    case = wgmma_case(
        suite, "scale_chain", "wgmma with scale-d off, negated operands, chains along K, and two warpgroups."
    )
    wgmma(case, 8, "f32", "f16", keep=False)
    wgmma(case, 8, "s32", "s8", keep=False, tiles=2)
    for d, a, A, signs in (
        ("f32", "f16", PLAIN, (-1, 1)),
        ("f16", "f16", None, (1, -1)),
        ("f32", "tf32", None, (-1, -1)),
        ("f32", "e4m3", PLAIN, (-1, 1)),
    ):
        wgmma(case, 8, d, a, A=A, signs=signs, tiles=4)
    wgmma(case, 8, "f32", "bf16", A=WIDE, B=WIDE, steps=4, keep=False, tiles=4)
    wgmma(case, 8, "f32", "e4m3", A=WIDE, B=WIDE, steps=4, tiles=4)
    wgmma(case, 8, "f32", "f16", A=None, B=WIDE, steps=2, groups=2, tiles=2)
    case = wgmma_case(suite, "sparse", "wgmma.sp: each type and selector.")
    for d, a, A, selector in (
        ("f32", "f16", PLAIN, 0),
        ("f16", "f16", None, 1),
        ("f32", "bf16", None, 1),
        ("f32", "tf32", PLAIN, 1),
        ("f32", "e4m3", PLAIN, 0),
        ("s32", "s8", None, 0),
    ):
        wgmma(case, 8, d, a, A=A, selector=selector)
    wgmma(case, 16, "f32", "tf32", A=None, B=Matrix(64, 16, 512), selector=0, tiles=1)
    wgmma(case, 32, "f32", "f16", A=Matrix(64, 16, 512), B=WIDE, selector=1, tiles=1)
    wgmma(case, 16, "f32", "f16", A=Matrix(128, 0, 1024, True), B=Matrix(32, 16, 256, True), selector=0, tiles=1)
    wgmma(case, 16, "f32", "bf16", B=Matrix(32, 768, 256), selector=0, tiles=1)
