"""cvt."""

from .forms import Form, op
from .inputs import operands
from .opcodes import ROUND, expand, width
from .suite import Suite

ALL_INTS = "{u8|s8|u16|s16|u32|s32|u64|s64}"
WHOLE = "{.rni|.rzi|.rmi|.rpi}"


def converts(*patterns: str) -> list[Form]:
    forms = []
    for o in (o for pattern in patterns for o in expand(pattern)):
        to, source = o.split(".")[-2:]
        count = 2 if to.endswith("x2") and source == "f32" else 1
        forms.append(
            op(o, to, "%h0", before="cvt.u16.u32 %h0, %i; mul.lo.u16 %h0, %h0, 0x2501;")
            if source[0] == "e"
            else op(o, to, operands(source, count, "x"))
        )
    return forms


def can_overflow(to: str, source: str) -> bool:
    if to[0] == source[0]:
        return width(to) < width(source)
    return to[0] == "u" or width(to) <= width(source)


def conversions(suite: Suite) -> None:
    suite.case(
        "cvt_int",
        "cvt between integer types, also into and out of registers wider than the type.",
        converts(f"cvt.{ALL_INTS}.{ALL_INTS}")
        + [op(o, "b32", "%xi32_a", "32-bit registers") for o in expand("cvt.{u8|s8|u16|s16}.{s8|u16|s32}")],
    )
    suite.case(
        "cvt_int_sat",
        "Saturating and packing integer cvt.",
        [form for form in converts(f"cvt.sat.{ALL_INTS}.{ALL_INTS}") if can_overflow(*form.name.split(".")[-2:])]
        + [op(o, "b32", "%xi32_a, %xi32_b") for o in expand("cvt.pack.sat.{u16|s16}.s32")]
        + [op(o, "b32", "%xi32_a, %xi32_b, %rnd_a") for o in expand("cvt.pack.sat.{u|s}{8|4|2}.s32.b32")],
    )
    suite.case(
        "cvt_int_to_float",
        "cvt from integers to f32 and f64.",
        converts(
            f"cvt{ROUND}.f32.{{u32|s32|u64|s64}}",
            f"cvt{ROUND}.f64.{{u64|s64}}",
            "cvt.rn.{f32|f64}.{u8|s8|u16|s16}",
            "cvt.{rn|rz}.f64.{u32|s32}",
            "cvt.rn{.ftz|.sat}.f32.s32",
        ),
    )
    suite.case(
        "cvt_int_to_half",
        "cvt from integers to f16 and bf16.",
        converts(f"cvt{ROUND}.{{f16|bf16}}.{{u16|s32|u32|s64}}", "cvt.rn.{f16|bf16}.{s16|u64}", "cvt.rn.f16.{u8|s8}"),
    )
    suite.case(
        "cvt_f32_to_int",
        "cvt from f32 to integers.",
        converts(f"cvt{WHOLE}.{ALL_INTS}.f32", f"cvt{WHOLE}.ftz.{{u32|s32|s64}}.f32", "cvt.rzi.sat.{u8|s32}.f32"),
    )
    suite.case("cvt_f64_to_int", "cvt from f64 to integers.", converts(f"cvt{WHOLE}.{ALL_INTS}.f64"))
    suite.case(
        "cvt_half_to_int",
        "cvt from f16 and bf16 to integers.",
        converts(
            f"cvt{WHOLE}.{{s16|u32|s32|s64}}.{{f16|bf16}}",
            "cvt.{rni|rzi}.{u16|u64}.{f16|bf16}",
            "cvt.{rni|rzi}.{u8|s8}.f16",
        ),
    )
    suite.case(
        "cvt_float_narrow",
        "cvt to a narrower float.",
        converts(
            f"cvt{ROUND}{{|.ftz|.sat}}.{{f32.f64|f16.f32}}",
            f"cvt{ROUND}{{|.ftz}}.bf16.f32",
            f"cvt{ROUND}.{{f16.f64|bf16.f64|bf16.f16|f16.bf16}}",
        ),
    )
    suite.case(
        "cvt_float_widen_round",
        "cvt to a wider float, and to a whole number of the same type.",
        converts(
            "cvt{|.ftz|.sat}.{f32.f16|f64.f32|f32.f32}",
            "cvt.{f64.f16|f32.bf16|f64.bf16|ftz.f32.bf16}",
            "cvt.sat.{f16.f16|f64.f64}",
            f"cvt{WHOLE}.{{f16.f16|bf16.bf16|f32.f32|ftz.f32.f32|f64.f64}}",
        ),
    )
    suite.case(
        "cvt_packed_fp8_tf32",
        "cvt with relu and satfinite, to packed pairs, fp8 and tf32.",
        converts(
            "cvt.{rn|rz}{.relu|.satfinite|.relu.satfinite}.{f16|bf16}.f32",
            "cvt.{rn|rz}{|.relu|.satfinite}.{f16x2|bf16x2}.f32",
            "cvt.rna{|.satfinite}.tf32.f32",
            "cvt.{rn|rz}{|.relu}.tf32.f32",
            "cvt.rn.satfinite{|.relu}.{e4m3x2|e5m2x2}.{f32|f16x2}",
            "cvt.rn{|.relu}.f16x2.{e4m3x2|e5m2x2}",
        ),
    )
