"""Floating-point arithmetic, exact and approximate."""

from typing import Unpack

import launchfile as lf

from .forms import Form, op, ops
from .inputs import operands
from .opcodes import ROUND, expand, last
from .suite import Suite


def floats(suite: Suite) -> None:
    suite.case(
        "f32_add",
        "f32 add and sub in every rounding mode.",
        ops("add{|.rn|.rz|.rm|.rp}{|.ftz}{|.sat}.f32", 2) + ops("sub{|.rn|.rz|.rm|.rp}{|.ftz|.ftz.sat}.f32", 2),
    )
    suite.case(
        "f32_mul",
        "f32 mul, fma and mad in every rounding mode.",
        ops("mul{|.rn|.rz|.rm|.rp}{|.ftz}{|.sat}.f32", 2)
        + ops(f"fma{ROUND}{{|.ftz}}{{|.sat}}.f32", 3)
        + ops(f"mad{ROUND}{{|.ftz.sat}}.f32", 3),
    )
    suite.case(
        "f32_div",
        "Correctly rounded f32 div, rcp and sqrt.",
        ops(f"div{ROUND}{{|.ftz}}.f32", 2) + ops(f"{{rcp|sqrt}}{ROUND}{{|.ftz}}.f32", 1, "x"),
    )
    suite.case(
        "f64_arithmetic",
        "f64 add, sub, mul, fma and mad in every rounding mode.",
        ops("{add|sub|mul}{|.rn|.rz|.rm|.rp}.f64", 2) + ops(f"fma{ROUND}.f64", 3) + ops("mad.{rn|rm}.f64", 3),
    )
    suite.case(
        "f64_div",
        "Correctly rounded f64 div, rcp and sqrt.",
        ops(f"div{ROUND}.f64", 2) + ops(f"{{rcp|sqrt}}{ROUND}.f64", 1, "x"),
    )
    suite.case(
        "float_sign_minmax",
        "f32 and f64 min, max, abs, neg, copysign and testp.",
        ops("{min|max}{|.ftz}{|.NaN}{|.xorsign.abs}.f32", 2)
        + ops("{min|max}.f64", 2)
        + ops("{abs|neg}{.f32|.ftz.f32|.f64}", 1)
        + ops("copysign.f{32|64}", 2)
        + [
            op(o, "pred", operands(last(o), 1))
            for o in expand("testp.{finite|infinite|number|notanumber|normal|subnormal}.f{32|64}")
        ],
    )
    for kind in ("f16", "f16x2"):
        suite.case(
            f"{kind}_arithmetic",
            f"{kind} arithmetic.",
            ops("{add|sub|mul}{|.rn|.ftz|.sat|.rn.ftz.sat}." + kind, 2)
            + ops("fma.rn{|.ftz}{|.sat|.relu}." + kind, 3)
            + ops("{abs|neg}{|.ftz}." + kind, 1)
            + ops("{min|max}{|.ftz|.NaN|.xorsign.abs|.ftz.NaN.xorsign.abs}." + kind, 2),
        )
    suite.case(
        "bf16_arithmetic",
        "bf16 and bf16x2 arithmetic.",
        ops("{add|sub|mul}{|.rn}.bf16{|x2}", 2)
        + ops("fma.rn{|.relu}.bf16{|x2}", 3)
        + ops("{abs|neg}.bf16{|x2}", 1)
        + ops("{min|max}{|.NaN}{|.xorsign.abs}.bf16{|x2}", 2),
    )


def approximate(suite: Suite) -> None:
    def on(source: str, pattern: str, **rule: Unpack[lf.Tolerances]) -> list[Form]:
        return [op(o, "f32", f"%{source}_a", source, rule=rule) for o in expand(pattern)]

    suite.case(
        "approx_f32",
        "Approximate f32 functions, within the PTX ISA's error bounds.",
        ops("rcp.approx{|.ftz}.f32", 1, "x", rule={"ulp": 1})
        + ops("{sqrt|rsqrt|ex2}.approx{|.ftz}.f32", 1, "x", rule={"ulp": 2})
        + ops("div.{approx|full}{|.ftz}.f32", 2, rule={"ulp": 2})
        + ops("lg2.approx{|.ftz}.f32", 1, "x", rule={"atol": 2**-22, "rtol": 2**-22})
        + ops("tanh.approx.f32", 1, "x", rule={"rtol": 2**-11})
        + on("angle", "tanh.approx.f32", rtol=2**-11)
        + on("power", "ex2.approx{|.ftz}.f32", ulp=2)
        + on("angle", "{sin|cos}.approx{|.ftz}.f32", atol=2**-20.5)
        + on("turns", "{sin|cos}.approx{|.ftz}.f32", atol=2**-14.7),
    )
    suite.case(
        "approx_half_f64",
        "Approximate f16, bf16 and f64 functions, within the PTX ISA's error bounds.",
        ops("tanh.approx.f16{|x2}", 1, "x", rule={"atol": 2**-10.987, "ulp": 1})
        + ops("tanh.approx.bf16{|x2}", 1, "x", rule={"atol": 2**-8, "ulp": 1})
        + ops("ex2.approx.f16{|x2}", 1, "x", rule={"rtol": 2**-9.9, "ulp": 1})
        + ops("ex2.approx.ftz.bf16{|x2}", 1, "x", rule={"rtol": 2**-7, "ulp": 1})
        + ops("{rcp|rsqrt}.approx.ftz.f64", 1, "x", rule={"rtol": 2**-19})
        + ops("rsqrt.approx.f64", 1, "x", rule={"ulp": 2}),
    )
