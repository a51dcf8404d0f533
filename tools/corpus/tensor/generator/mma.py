"""mma.sync and mma.sp."""

from itertools import cycle, product

from .kernel import Kernel
from .operands import tiles_of
from .products import Mma
from .suite import Case, Suite
from .syntax import bits, dimensions, dotted, vec

LAYOUTS = list(product(("row", "col"), ("row", "col")))


def mma(
    case: Case,
    shape: str,
    d: str,
    a: str,
    b: str | None = None,
    c: str | None = None,
    layout: tuple[str, str] = ("row", "col"),
    option: str = "",
    sparse: str = "",
    selector: int = 0,
    metadata: str = "",
) -> None:
    """mma.sync or mma.sp on raw fragments; option is a rounding mode, satfinite, or and/xor.popc."""
    b, c, (m, n, depth) = b or a, c or d, dimensions(shape)
    before, after = (option, "") if option == "satfinite" else ("", option)
    tail = dotted(shape, *layout, before, d, a, b, c, after)
    k = Kernel(case, dotted("mma", sparse, tail, sparse and f"sel{selector}", metadata), blocks=tiles_of(d))
    lanes = 8 if (shape, a) == ("m8n8k4", "f16") else 32

    def count(elements: int, kind: str) -> int:
        return elements * bits(kind) // lanes // max(32, bits(kind))

    operands = [
        vec(k.fragment("a", a, count(m * depth // (2 if sparse else 1), a))),
        vec(k.fragment("b", b, count(n * depth, b))),
        vec(k.fragment("c", c, count(m * n, c))),
    ]
    if sparse:
        metadata = "tf32" if a == "tf32" else metadata or "ordered"
        operands += [k.fragment("e", metadata, 1)[0], str(selector)]
    result, size = k.registers("d", d, count(m * n, d)), m * n * bits(d) // 8 // lanes
    k(f"{dotted('mma', sparse, 'sync.aligned', tail)} {vec(result)}, {', '.join(operands)};")
    k.output(d, 32 * size, size)
    k.transfer("st", "%out", result)
    kinds = {"a": a, "b": b, "c": c, "d": d}
    k.product = Mma(kinds, shape, option, selector if sparse else None, metadata, layout=layout)


def mma_cases(suite: Suite) -> None:
    case = suite.case("mma_m8n8k4_f16", "mma.sync m8n8k4 on f16: four layouts, f16 and f32 accumulators.")
    for layout, d in product(LAYOUTS, ("f16", "f32")):
        mma(case, "m8n8k4", d, "f16", layout=layout)
    mma(case, "m8n8k4", "f32", "f16", c="f16")
    for kind, results, depths in (
        ("f16", ("f16", "f32"), (8, 16)),
        ("bf16", ("f32",), (8, 16)),
        ("tf32", ("f32",), (4, 8)),
    ):
        case = suite.case(f"mma_{kind}", f"mma.sync on {kind}.")
        for depth, d in product(depths, results):
            mma(case, f"m16n8k{depth}", d, kind)
    case = suite.case("mma_f64", "mma.sync on f64, with rounding modes.")
    for shape, option in (
        ("m8n8k4", ""),
        ("m8n8k4", "rz"),
        ("m8n8k4", "rm"),
        ("m8n8k4", "rp"),
        ("m16n8k4", "rn"),
        ("m16n8k8", ""),
        ("m16n8k16", ""),
    ):
        mma(case, shape, "f64", "f64", option=option)
    for width, shapes in ((8, ("m8n8k16", "m16n8k16", "m16n8k32")), (4, ("m8n8k32", "m16n8k32", "m16n8k64"))):
        case = suite.case(f"mma_int{width}", f"mma.sync on s{width} and u{width}, wrapping and saturating.")
        for shape, (a, b, option) in product(
            shapes, (("s", "s", ""), ("s", "s", "satfinite"), ("u", "u", ""), ("u", "s", "satfinite"))
        ):
            mma(case, shape, "s32", f"{a}{width}", f"{b}{width}", option=option)
    case = suite.case("mma_b1", "mma.sync on single bits.")
    for shape, op in product(("m8n8k128", "m16n8k128", "m16n8k256"), ("and", "xor")):
        mma(case, shape, "s32", "b1", option=f"{op}.popc")
    case = suite.case("mma_fp8", "mma.sync on e4m3 and e5m2, with f16 and f32 accumulators.")
    for depth, d, (a, b) in product((16, 32), ("f32", "f16"), (("e4m3", "e4m3"), ("e5m2", "e5m2"), ("e4m3", "e5m2"))):
        mma(case, f"m16n8k{depth}", d, a, b)


def sparse_mma_cases(suite: Suite) -> None:
    variants = cycle(("sp", "sp::ordered_metadata", "sp::ordered_metadata"))
    for kind, depth in (("f16", 16), ("bf16", 16), ("tf32", 8)):
        case = suite.case(f"mma_sp_{kind}", f"mma.sp on {kind}: both shapes, every selector.")
        for scale, selector in ((1, 0), (1, 1), (1, 2), (1, 3), (2, 0), (2, 1)):
            mma(case, f"m16n8k{depth * scale}", "f32", kind, sparse=next(variants), selector=selector)
        for scale in (1, 2) * (kind == "f16"):
            mma(case, f"m16n8k{depth * scale}", "f16", kind, sparse=next(variants), selector=scale % 2)
    for width in (8, 4):
        case = suite.case(f"mma_sp_int{width}", f"mma.sp on s{width} and u{width}: both shapes, every selector.")
        for (depth, selector), (a, b, option) in product(
            ((256, 0), (256, 1), (512, 0)), (("s", "s", "satfinite"), ("s", "s", ""), ("u", "s", ""))
        ):
            mma(
                case,
                f"m16n8k{depth // width}",
                "s32",
                f"{a}{width}",
                f"{b}{width}",
                option=option,
                sparse="sp" if (option and not selector) or a == "u" else "sp::ordered_metadata",
                selector=selector,
            )
    case = suite.case("mma_sp_fp8", "mma.sp on e4m3 and e5m2.")
    for a, b in (("e4m3", "e4m3"), ("e5m2", "e5m2"), ("e4m3", "e5m2")):
        mma(case, "m16n8k64", "f32", a, b, sparse=next(variants))
    case = suite.case("mma_sp_unordered", "mma.sp whose two indices come in either order.")
    for shape, d, a in (("m16n8k16", "f32", "f16"), ("m16n8k32", "f32", "bf16"), ("m16n8k32", "s32", "s8")):
        mma(case, shape, d, a, sparse="sp", metadata="unordered")
