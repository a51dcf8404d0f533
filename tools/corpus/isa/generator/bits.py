"""Logic, shifts and bit fields."""

from .forms import Form, immediates, op, ops
from .inputs import operands
from .opcodes import expand, last
from .suite import Suite


def shifts(pattern: str) -> list[Form]:
    return [op(o, last(o), f"{operands(last(o), 1)}, %shift_a") for o in expand(pattern)]


def lop3(tables: list[int]) -> list[Form]:
    return [op("lop3.b32", "b32", f"%rnd_a, %rnd_b, %rnd_c, {table:#04x}", f"{table:#04x}") for table in tables]


def permutes(selectors: list[int]) -> list[Form]:
    return [op("prmt.b32", "b32", f"%rnd_a, %rnd_b, {selector:#06x}", f"{selector:#06x}") for selector in selectors]


def bit_fields(source: str) -> list[Form]:
    return [
        op(o, last(o), f"%rnd{'64' * ('64' in o)}_a, %{source}_a, %{source}_b") for o in expand("bfe.{u|s}{32|64}")
    ] + [op(o, last(o), f"{operands(last(o), 2)}, %{source}_a, %{source}_b") for o in expand("bfi.b{32|64}")]


def bit_operations(suite: Suite) -> None:
    suite.case(
        "bit_logic",
        "Logic on bits and on predicates; lop3.",
        ops("{and|or|xor}.b{16|32|64}", 2)
        + ops("{not|cnot}.b{16|32|64}", 1)
        + [op(o, "pred", "%pa, %pb") for o in expand("{and|or|xor}.pred")]
        + [op(o, "pred", "%pa") for o in expand("{not|mov}.pred")]
        + lop3([0x01, 0x1E, 0x80, 0x96, 0xCA, 0xE8, 0xFE])
        + [
            Form(f"lop3.{o}.b32", "pred", f"lop3.{o}.b32 %r0|%dp, {operands('b32', 3)}, 0x80, %pa;")
            for o in ("and", "or")
        ],
    )
    suite.case(
        "bit_shift",
        "Shifts and funnel shifts, with counts up to and beyond the width.",
        shifts("shl.b{16|32|64}")
        + shifts("shr.{b|u|s}{16|32|64}")
        + [op(o, "b32", "%rnd_a, %rnd_b, %shift_a") for o in expand("shf.{l|r}.{clamp|wrap}.b32")]
        + immediates("{shl.b32|shr.s32|shr.u64}", [5, 32, 70], "x"),
    )
    suite.case(
        "bit_count",
        "popc, clz, brev, bfind and fns.",
        [
            op(o, "u32", operands(last(o), 1, "x"))
            for o in expand("{popc|clz}.b{32|64}") + expand("bfind{|.shiftamt}.{u|s}{32|64}")
        ]
        + ops("brev.b{32|64}", 1, "x")
        + [op("fns.b32", "b32", "%xi32_a, %r0, %r1", before="and.b32 %r0, %rnd_a, 31; shr.s32 %r1, %rnd_b, 28;")],
    )
    suite.case(
        "bit_field",
        "bfe, bfi, bmsk, szext, prmt, and mov that packs and unpacks.",
        bit_fields("field")
        + [op(o, "b32", "%shift_a, %shift_b") for o in expand("bmsk.{clamp|wrap}.b32")]
        + [op(o, "b32", "%rnd_a, %shift_a") for o in expand("szext.{clamp|wrap}.{u|s}32")]
        + [op(o, "b32", "%rnd_a, %rnd_b, %rnd_c") for o in expand("prmt.b32{|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16}")]
        + permutes([0x0123, 0x5410, 0x9B80])
        + [
            op("mov.b64", "b64", "{%rnd_a, %rnd_b}", "pack"),
            op("mov.b32", "b32", "{%h1, %h0}", "unpack, pack", "mov.b32 {%h0, %h1}, %rnd_a;"),
            op("mov.b32", "b32", "{%h3, %h1}", "quarters", "mov.b64 {%h0, %h1, %h2, %h3}, %rnd64_a;"),
            Form("mov.b64(sink)", "b32", "mov.b64 {_, %d32}, %rnd64_a;"),
            op(
                "mov.b32",
                "b32",
                "{%b2, %b0, %b3, %b1}",
                "bytes",
                ".reg .b8 %b<4>; mov.b32 {%b0, %b1, %b2, %b3}, %rnd_a;",
            ),
        ],
    )
