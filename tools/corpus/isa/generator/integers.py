"""Integer arithmetic."""

from .forms import Form, immediates, op, ops, program
from .inputs import operands
from .opcodes import INTS, expand, last, width
from .suite import Suite


def widening(pattern: str) -> list[Form]:
    forms = []
    for o in expand(pattern):
        wide = f"{last(o)[0]}{2 * width(last(o))}"
        forms.append(op(o, wide, operands(last(o), 2) + (f", %i{width(wide)}_c" if "mad" in o else "")))
    return forms


def carry(opcode: str) -> Form:
    """Writes the result and, if the instruction sets it, the carry. The carry in is that of adding c to itself."""
    kind, n = last(opcode), width(last(opcode))
    x, y, family = ("%r0", "%r1", opcode[:3]) if n == 32 else ("%rd0", "%rd1", opcode[:3])
    body = ""
    if opcode[3] == "c":
        body = f"sub.cc.{kind} {y}, %i{n}_c, %i{n}_a;" if family == "sub" else f"add.cc.{kind} {y}, %i{n}_c, %i{n}_c;"
    body += f" {opcode} {x}, {operands(kind, 3 if family == 'mad' else 2)};"
    if ".cc" not in opcode:
        return Form(opcode, kind, f"{body} st.global.b{n} [%at], {x};")
    body += f" {'subc' if family == 'sub' else 'addc'}.{kind} {y}, 0, 0; st.global.v2.b{n} [%at], {{{x}, {y}}};"
    return Form(opcode, kind, body, each=2)


def integers(suite: Suite) -> None:
    ints = "{" + "|".join(INTS) + "}"
    suite.case(
        "int_add",
        "Integer add, sub, abs, neg and sad.",
        ops("{add|sub}." + ints, 2)
        + ops("{add|sub}.sat.s32", 2)
        + ops("add.{u16x2|s16x2}", 2)
        + ops("{abs|neg}.s{16|32|64}", 1)
        + ops("sad." + ints, 3),
    )
    suite.case(
        "int_mul",
        "Integer mul and mad: low, high, wide and 24-bit.",
        ops("mul.{lo|hi}." + ints, 2)
        + ops("mad.{lo|hi}." + ints, 3)
        + ops("mad{|24}.hi.sat.s32", 3)
        + widening("{mul|mad}.wide.{u|s}{16|32}")
        + ops("mul24.{lo|hi}.{u|s}32", 2)
        + ops("mad24.{lo|hi}.{u|s}32", 3),
    )
    suite.case(
        "int_div",
        "Integer div and rem, without zero divisors or overflow.",
        [op(o, last(o), f"%div{width(last(o))}_a, %div{width(last(o))}_b") for o in expand("{div|rem}." + ints)]
        + immediates("{div|rem}.{u32|s32|s64}", [7, -16], "x"),
    )
    suite.case(
        "int_minmax_dot",
        "Integer min and max, with relu and packed halves; dp2a and dp4a.",
        ops("{min|max}." + ints, 2)
        + ops("{min|max}.{u16x2|s16x2|relu.s16x2|relu.s32}", 2)
        + ops("{dp4a|dp2a.lo|dp2a.hi}.{u|s}32.{u|s}32", 3),
    )
    chain = program(
        "add.cc.u32(128 bits)",
        """
        add.cc.u32 %r0, %i32_a, %i32_b; addc.cc.u32 %r1, %i32_b, %i32_c; xor.b32 %r4, %i32_a, -1;
        addc.cc.u32 %r2, %i32_a, %r4; addc.u32 %r3, 0, 0; st.global.v4.b32 [%at], {%r0, %r1, %r2, %r3};""",
        each=4,
    )
    guarded = program(
        "add.cc.u32(predicated)",
        """
        add.cc.u32 %r0, %i32_a, %i32_b; @%pa add.cc.u32 %r0, %i32_a, %i32_c; addc.u32 %d32, %r0, 0;""",
    )
    suite.case(
        "int_carry",
        "Carry chains. A form with .cc writes its result, then the carry out.",
        [
            carry(o)
            for o in expand("{add.cc|addc|addc.cc|sub.cc|subc|subc.cc}.{u32|s32|u64}")
            + expand("{mad.lo.cc|mad.hi.cc|madc.lo|madc.hi|madc.lo.cc|madc.hi.cc}.{u32|s64}")
        ]
        + [chain, guarded],
    )
