"""ldmatrix, stmatrix and movmatrix."""

from itertools import product

from .kernel import Kernel
from .suite import Case, Suite
from .syntax import dotted, vec


def matrix_move(case: Case, op: str, count: int, trans: bool, space: str = "shared", pitch: int = 16) -> None:
    """ldmatrix or stmatrix in two warps; thread t names row (27t + 5) mod 64."""
    opcode = dotted(op, "sync.aligned.m8n8", f"x{count}", trans and "trans", space, "b16")
    k = Kernel(
        case, dotted(op, f"x{count}", trans and "trans", space or "generic", f"pitch{pitch}"), 64, shared=64 * pitch
    )
    registers, address = k.registers("d", "b32", count), "%row" if space else "%rd1"
    k.pointer("src", case.buffer("index", "u16", 8192, iota=[0, 1]), 0, 4 * count * (op == "stmatrix"))
    k(f"mad.lo.u32 %row, %t, 27, 5; and.b32 %row, %row, 63; mad.lo.u32 %row, %row, {pitch}, %s;")
    k("cvt.u64.u32 %rd1, %row; cvta.shared.u64 %rd1, %rd1;" * (not space))
    if op == "ldmatrix":
        k.copy_in("%src", 64 * pitch)
        k.sync()
        k(f"{opcode} {vec(registers)}, [{address}];")
        k.output("u16", 256 * count, 4 * count)
        k.transfer("st", "%out", registers)
    else:
        k.fill(64 * pitch)
        k.transfer("ld", "%src", registers)
        k.sync()
        k(f"{opcode} [{address}], {vec(registers)};")
        k.sync()
        k.output("u16", 64 * pitch)
        k.copy_out(64 * pitch)


def movmatrix(case: Case, name: str, result: str) -> None:
    k = Kernel(case, name, 64)
    k.pointer("src", case.buffer("index", "u16", 8192, iota=[0, 1]), 0, 4)
    k.output("u16", 256, 4)
    k(f"ld.global.b32 %r0, [%src]; movmatrix.sync.aligned.m8n8.trans.b16 {result}, %r0;st.global.b32 [%out], {result};")


def matrix_move_cases(suite: Suite) -> None:
    for op in ("ldmatrix", "stmatrix"):
        case = suite.case(op, f"{op}: one, two and four matrices, plain and transposed, from scattered rows.")
        for count, trans in product((1, 2, 4), (False, True)):
            matrix_move(case, op, count, trans)
        matrix_move(case, op, 4, False, "", 48)
        matrix_move(case, op, 2, True, "shared::cta", 128)
    case = suite.case("movmatrix", "movmatrix, into another register and in place.")
    movmatrix(case, "movmatrix_apart", "%r1")
    movmatrix(case, "movmatrix_in_place", "%r0")
