"""Comparison and selection."""

import re

from .forms import Form, op
from .inputs import operands
from .opcodes import expand, last
from .suite import Suite

ORDER = "{eq|ne|lt|le|gt|ge}"
FLOAT_ORDER = "{eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan}"


def compares(*patterns: str) -> list[Form]:
    """set and setp. Where setp has two results they are written as p + 2q."""
    forms = []
    for k, o in enumerate(o for pattern in patterns for o in expand(pattern)):
        combined = re.search(r"\.(and|or|xor)\.", o)
        sources = operands(last(o), 2) + (f", {'!' * (k % 2)}%pa" if combined else "")
        if o.startswith("set."):
            forms.append(op(o, o.split(".")[-2], sources))
        elif o.endswith("x2") or (combined and not o.endswith("f16")):
            forms.append(
                Form(
                    o,
                    "u8",
                    f"{o} %p0|%p1, {sources}; selp.b16 %h0, 1, 0, %p0; @%p1 add.u16 %h0, %h0, 2;"
                    " st.global.b8 [%at], %h0;",
                )
            )
        else:
            forms.append(op(o, "pred", sources))
    return forms


def selects(pattern: str) -> list[Form]:
    return [
        op(o, o.split(".")[-2], f"{operands(o.split('.')[-2], 2)}, %{'f32' if last(o) == 'f32' else 'i32'}_c")
        for o in expand(pattern)
    ]


def comparisons(suite: Suite) -> None:
    suite.case(
        "setp_int",
        "setp on integers.",
        compares(
            f"setp.{ORDER}.{{u|s}}{{16|32|64}}",
            "setp.{lo|ls|hi|hs}.u{32|64}",
            "setp.{eq|ne}.b{16|32|64}",
            "setp.{lt|ne}.{and|or|xor}.{s32|u64}",
        ),
    )
    suite.case(
        "setp_float",
        "setp on f32 and f64.",
        compares(f"setp.{FLOAT_ORDER}.{{f32|ftz.f32|f64}}", "setp.{gt|leu}.{and|or|xor}.{f32|f64}"),
    )
    suite.case(
        "setp_half",
        "setp on f16, bf16 and their pairs.",
        compares(
            f"setp.{FLOAT_ORDER}.{{f16|bf16|f16x2|bf16x2}}",
            "setp.{eq|ltu}.ftz.f16{|x2}",
            "setp.ge.{and|xor}.{f16|bf16x2}",
        ),
    )
    suite.case(
        "set",
        "set, with integer, float and packed results.",
        suite.sample(compares(f"set.{ORDER}{{|.and|.or|.xor}}.{{u32|s32|f32}}.{{u|s}}{{16|32|64}}"), 18)
        + suite.sample(compares(f"set.{FLOAT_ORDER}{{|.and|.or|.xor}}.{{u32|s32|f32}}.f{{32|64}}"), 18)
        + compares(
            "set.{eq|gtu}.ftz.{u32|f32}.f32",
            "set.{lt|neu}.{f16|u16|s32}.f16",
            "set.le.{f16|bf16}.{f32|s32}",
            "set.{ge|equ}.{f16x2|u32}.f16x2",
            "set.{gt|nan}.{bf16x2|u32}.bf16x2",
            "set.lt.u32.bf16",
        ),
    )
    suite.case(
        "select",
        "selp and slct.",
        [op(o, last(o), operands(last(o), 2) + ", %pa") for o in expand("selp.{b16|s16|b32|u32|s64|f32|f64}")]
        + selects("slct.{b16|u32|s64|f32|f64}.{s32|f32}")
        + selects("slct.ftz.{b32|f32}.f32"),
    )
