"""wmma."""

from itertools import cycle, product

import launchfile as lf

from .kernel import Kernel
from .operands import TILE, tiles_of
from .products import Wmma
from .suite import Case, Suite
from .syntax import bits, dimensions, dotted, vec

SHAPES = ("m16n16k16", "m8n32k16", "m32n8k16")


def wmma_matrix(role: str, shape: str, kind: str, layout: str, padded: bool) -> tuple[int, str, int]:
    """A matrix's registers per thread, its stride operand, and its size in bytes."""
    m, n, depth = dimensions(shape)
    rows, columns = {"a": (m, depth), "b": (depth, n)}.get(role, (m, n))
    count = 8 if kind == "f16" and role in "ab" else rows * columns * bits(kind) // 32 // max(32, bits(kind))
    lines, pitch = (rows, columns * bits(kind) // 8) if layout == "row" else (columns, rows * bits(kind) // 8)
    if padded:
        pitch = (pitch + 31) // 16 * 16
    return count, f", {pitch * 8 // bits(kind)}" if padded else "", lines * pitch


def wmma(
    case: Case,
    shape: str,
    d: str,
    a: str,
    letters: str,
    c: str | None = None,
    space: str = "global",
    padded: bool = False,
    option: str = "",
    tiles: int | None = None,
) -> None:
    """wmma.load, mma and store; letters has r or c for each of a, b, c and d. The generic space points at shared."""
    kinds = dict(zip("abcd", (a, a, c or d, d), strict=True))
    layouts = dict(zip("abcd", ({"r": "row", "c": "col"}[letter] for letter in letters), strict=True))
    name = dotted("wmma", shape, *layouts.values(), d, a, kinds["c"], option, space, padded and "padded")
    k = Kernel(case, name, blocks=tiles or tiles_of(d), shared=0 if space == "global" else 4 * TILE)
    matrices = {role: wmma_matrix(role, shape, kinds[role], layouts[role], padded) for role in "abcd"}
    registers = {role: vec(k.registers(role, kinds[role], matrices[role][0])) for role in "abcd"}
    for i, role in enumerate("abc"):
        k.pointer(f"{role}_in", case.operand(role, kinds[role]), TILE)
        if space != "global":
            k.copy_in(f"%{role}_in", TILE, i * TILE)
    size = matrices["d"][2]
    k.output(d, size)
    if space != "global":
        k.fill(size, 3 * TILE)
        k.sync()
        k("cvt.u64.u32 %rd1, %s; cvta.shared.u64 %rd1, %rd1;" * (space == "generic"))

    def access(op: str, role: str) -> None:
        skew = k.skew(role, 32, 512) if op == "load" else 0
        base = {"global": "%out" if role == "d" else f"%{role}_in", "generic": "%rd1"}.get(space, "%s")
        address = f"[{base}+{skew + ('abcd'.index(role) * TILE if space != 'global' else 0)}]"
        operands = f"{registers[role]}, {address}" if op == "load" else f"{address}, {registers[role]}"
        opcode = dotted(
            "wmma", op, role, "sync.aligned", layouts[role], shape, space != "generic" and space, kinds[role]
        )
        k(f"{opcode} {operands}{matrices[role][1]};")

    for role in "abc":
        access("load", role)
    types = dotted(d, kinds["c"]) if a == "f16" else dotted(d, a, a, d)
    opcode = dotted(
        "wmma.mma",
        a == "b1" and option,
        "sync.aligned",
        layouts["a"],
        layouts["b"],
        shape,
        a == "f64" and option,
        types,
        option == "satfinite" and option,
    )
    k(f"{opcode} {', '.join(registers[role] for role in 'dabc')};")
    access("store", "d")
    if space != "global":
        k.sync()
        k.copy_out(size, 3 * TILE)
    k.product = Wmma(kinds, shape, option, layouts=layouts, padded=padded)


def wmma_fragment(case: Case, role: str, shape: str, kind: str, layout: str) -> None:
    """Which element each register holds: a load's raw registers, or for d a store of raw registers."""
    k = Kernel(case, dotted("wmma", "store" if role == "d" else "load", role, shape, layout, kind))
    count, _, size = wmma_matrix(role, shape, kind, layout, False)
    registers, each = k.registers("d", kind, count), count * max(4, bits(kind) // 8)
    stored = f"u{max(8, bits(kind))}"
    contents: lf.Contents = {"bits": True} if bits(kind) <= 8 else {"iota": [0, 1]}
    k.pointer("src", case.buffer(f"index_{kind}", stored, 1024, **contents), 0, each * (role == "d"))
    opcode = dotted(role, "sync.aligned", layout, shape, "global", kind)
    if role == "d":
        k.output(stored, size)
        k.transfer("ld", "%src", registers)
        k(f"wmma.store.{opcode} [%out], {vec(registers)};")
    else:
        k.output(stored, 32 * each, each)
        k(f"wmma.load.{opcode} {vec(registers)}, [%src];")
        k.transfer("st", "%out", registers)


def wmma_cases(suite: Suite) -> None:
    places = cycle((("global", False), ("shared", True), ("global", True), ("shared", False), ("generic", True)))

    def add(
        case: Case,
        shape: str,
        d: str,
        a: str,
        layouts: str,
        c: str | None = None,
        option: str = "",
        tiles: int | None = None,
    ) -> None:
        space, padded = next(places)
        wmma(case, shape, d, a, layouts, c, space, padded, option, tiles)

    for shape in SHAPES:
        case = suite.case(
            f"wmma_f16_{shape}", f"wmma {shape} on f16: layouts, accumulator types, strides and state spaces."
        )
        for layouts, d in product(("rrrr", "rccr", "crrc", "cccc"), ("f32", "f16")):
            add(case, shape, d, "f16", layouts, tiles=None if layouts == "rccr" else 4)
        add(case, shape, "f32", "f16", "rcrr", c="f16")
        add(case, shape, "f16", "f16", "rcrc", c="f32")
    case = suite.case("wmma_bf16_tf32", "wmma on bf16 and tf32.")
    for shape, layouts in product(SHAPES, ("rcrr", "crcc")):
        add(case, shape, "f32", "bf16", layouts, tiles=None if layouts == "rcrr" else 4)
    for layouts in ("rcrr", "crcc", "rrcr", "ccrc"):
        add(case, "m16n16k8", "f32", "tf32", layouts, tiles=None if layouts == "rcrr" else 4)
    case = suite.case("wmma_f64", "wmma on f64, with rounding modes.")
    for layouts, option in (("rcrr", ""), ("crcc", "rz"), ("rrcr", "rm"), ("ccrc", "rp")):
        add(case, "m8n8k4", "f64", "f64", layouts, option=option)
    case = suite.case("wmma_int", "wmma on 8-bit, 4-bit and single-bit integers.")
    for shape, (kind, layouts, option) in product(
        SHAPES, (("s8", "rcrr", ""), ("u8", "crcc", ""), ("s8", "rrcr", "satfinite"))
    ):
        add(case, shape, "s32", kind, layouts, option=option)
    for shape, kind, layouts, option in (
        ("m8n8k32", "s4", "rcrr", ""),
        ("m8n8k32", "u4", "rccc", "satfinite"),
        ("m8n8k128", "b1", "rcrc", "xor.popc"),
        ("m8n8k128", "b1", "rccr", "and.popc"),
    ):
        add(case, shape, "s32", kind, layouts, option=option)


def wmma_fragment_cases(suite: Suite) -> None:
    case = suite.case(
        "wmma_operand_fragments", "The registers that wmma.load.a and .b fill. PTX leaves this layout to the GPU."
    )
    forms = [*product(SHAPES, ("f16", "bf16", "s8")), ("m16n16k8", "tf32"), ("m8n8k4", "f64")]
    for (shape, kind), role, layout in product(forms, "ab", ("row", "col")):
        wmma_fragment(case, role, shape, kind, layout)
    for (shape, kind), (role, layout) in product((("m8n8k32", "s4"), ("m8n8k128", "b1")), (("a", "row"), ("b", "col"))):
        wmma_fragment(case, role, shape, kind, layout)
    case = suite.case(
        "wmma_accumulator_fragments", "The registers of wmma.load.c and store.d. PTX leaves this layout to the GPU."
    )
    forms = [*product(SHAPES, ("f16", "f32", "s32")), ("m16n16k8", "f32"), ("m8n8k4", "f64"), ("m8n8k32", "s32")]
    for (shape, kind), (role, layout) in product(forms, (("c", "row"), ("c", "col"), ("d", "row"))):
        wmma_fragment(case, role, shape, kind, layout)
