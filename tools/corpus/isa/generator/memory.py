"""Loads, stores and addresses in every state space."""

from .forms import TILE, Form, op, program
from .opcodes import braces, expand, last, shape
from .suite import CaseOptions, Suite

# Gives each thread 16 bytes in every space, and their generic addresses.
CELLS = """.local .align 16 .b8 frame[16]; .reg .b64 %global, %shared, %local, %gshared, %glocal;
    mov.u64 %shared, tile; mad.wide.u32 %shared, %t, 16, %shared; cvta.shared.u64 %gshared, %shared;
    mov.u64 %local, frame; cvta.local.u64 %glocal, %local; """
OFFSETS = ".reg .b64 %offset<17>; " + " ".join(
    f"mul.wide.u32 %offset{size}, %t, {size}; and.b64 %offset{size}, %offset{size}, 15;" for size in (1, 2, 4, 8, 16)
)
LOADS = CaseOptions(
    block=64,
    module=TILE + " .const .align 16 .b8 table[1024];",
    symbols={"table": {"type": "u32", "count": 256, "bits": True, "seed": 3}},
    setup=CELLS
    + OFFSETS
    + """
    .reg .b64 %const, %gconst, %mixed, %policy;
    ld.param.u64 %global, [in_rnd]; mad.wide.u32 %global, %i, 16, %global;
    mov.u64 %const, table; mad.wide.u32 %const, %t, 16, %const; cvta.const.u64 %gconst, %const;
    ld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%global]; st.shared.v4.b32 [%shared], {%r1, %r2, %r3, %r0};
    st.local.v4.b32 [%local], {%r2, %r3, %r0, %r1};
    selp.b64 %mixed, %gshared, %glocal, %pa; selp.b64 %mixed, %mixed, %global, %pb;
    createpolicy.fractional.L2::evict_last.b64 %policy, 0.5;""",
)
STORES = CaseOptions(
    block=64,
    module=TILE,
    setup=CELLS
    + OFFSETS
    + """
    .reg .b64 %mixed, %policy; createpolicy.fractional.L2::evict_first.b64 %policy;""",
)


def loads(*patterns: str, via: str = "", into: int = 32) -> list[Form]:
    """Loads into registers of at least `into` bits. A generic address points where `via` says."""
    forms = []
    for o in (o for pattern in patterns for o in expand(pattern)):
        space, count, n = shape(o)
        held = n if "f" in last(o) else max(n, into)
        values = braces([f"%{ {16: 'h', 32: 'r', 64: 'rd'}[held] }{k + 1}" for k in range(count)])
        note = ", ".join(filter(None, [via, f"{into}-bit register" * (into != 32)]))
        forms.append(
            Form(
                o + (note and f"({note})"),
                f"b{held}",
                f"""
            add.u64 %rd0, %{via or space}, %offset{count * n // 8}; {o} {values}, [%rd0]{", %policy" * ("hint" in o)};
            st.global{f".v{count}" * (count > 1)}.b{held} [%at], {values};""",
                each=count,
            )
        )
    return forms


def stores(*patterns: str, via: str = "") -> list[Form]:
    """Stores into a cleared cell and writes all 16 bytes of it."""
    forms = []
    for o in (o for pattern in patterns for o in expand(pattern)):
        space, count, n = shape(o)
        values = braces([f"%rnd{'64' * (n == 64)}_{row}" for row in "abca"[:count]])
        if "f" in last(o) or (n < 32 and count > 1):
            values = braces([f"%{'i16' if n < 32 else last(o)}_{row}" for row in "abca"[:count]])
        cell, where = via or space, f".{space}" if space else ""
        before = {
            "global": "mov.b64 %global, %at;",
            "mixed": "selp.b64 %mixed, %gshared, %glocal, %pa; selp.b64 %mixed, %mixed, %at, %pb;",
        }.get(cell, "")
        forms.append(
            Form(
                o + (f"({via})" if via else ""),
                "u64",
                f"""{before} st{where}.v2.b64 [%{cell}], {{0, 0}};
            add.u64 %rd0, %{cell}, %offset{count * n // 8}; {o} [%rd0], {values}{", %policy" * ("hint" in o)};
            ld{where}.v2.b64 {{%rd1, %rd2}}, [%{cell}]; st.global.v2.b64 [%at], {{%rd1, %rd2}};""",
                each=2,
            )
        )
    return forms


def memory(suite: Suite) -> None:
    kinds = "{u8|s8|u16|s16|u32|f32|u64|f64|v2.s8|v4.u8|v2.u16|v4.s16|v2.f32|v4.b32|v2.b64}"
    suite.case(
        "ld_spaces",
        "ld from each state space: widths, sign extension and vectors.",
        loads("ld.{global|shared|local|const}." + kinds)
        + loads("ld.global.{s8|u16|s32|u32}", into=64)
        + loads("ld.shared.{s8|b8|b16}", into=16),
        **LOADS,
    )
    suite.case(
        "ld_generic_hints",
        "ld through generic addresses (mixed: a space per lane), and with cache and order qualifiers.",
        [
            form
            for via in ("global", "gshared", "glocal", "gconst", "mixed")
            for form in loads("ld.{s8|u32|v2.f64}", via=via)
        ]
        + loads(
            "ld.global.{ca|cg|cs|lu|cv|nc|nc.L1::no_allocate|L1::evict_last|L1::evict_first|L2::128B}.u32",
            "ld.global{|.nc}.L2::cache_hint.v2.u32",
            "ld.global.nc.L2::256B.v4.f32",
            "ld.shared::cta.u32",
            "ld.{weak|volatile|relaxed.cta|acquire.gpu|relaxed.sys}.{global|shared}.u32",
        ),
        **LOADS,
    )
    suite.case(
        "st_spaces",
        "st to each state space: widths, truncation and vectors.",
        stores("st.{global|shared|local}.{u8|s16|b32|f32|u64|f64|v2.u8|v4.s8|v2.b16|v4.u16|v2.u32|v4.f32|v2.f64}"),
        **STORES,
    )
    suite.case(
        "st_generic_hints",
        "st through generic addresses (mixed: a space per lane), and with cache and order qualifiers.",
        [form for via in ("global", "gshared", "glocal", "mixed") for form in stores("st.{u8|u32|v2.u64}", via=via)]
        + stores(
            "st.global.{wb|cg|cs|wt|L1::no_allocate|L2::cache_hint}.u32",
            "st.{weak|volatile|relaxed.gpu|release.cta|release.sys}.{global|shared}.u32",
        ),
        **STORES,
    )
    suite.case(
        "address_spaces",
        "cvta, isspacep, ways to write an address, and instructions that only order or prefetch.",
        [
            op("isspacep.global", "pred", "%mixed"),
            *(
                op(o, "pred", "%rd0", before="selp.b64 %rd0, %mixed, %gconst, %pc;")
                for o in expand("isspacep.{shared|local|const}")
            ),
            *(
                program(f"cvta.to.{space}.u64", f"cvta.to.{space}.u64 %rd0, %{via}; ld.{space}.u32 %d32, [%rd0+4];")
                for space, via in (
                    ("global", "global"),
                    ("shared", "gshared"),
                    ("local", "glocal"),
                    ("const", "gconst"),
                )
            ),
            program("cvta.const.u64(variable)", "cvta.const.u64 %rd0, table; ld.u32 %d32, [%rd0+8];"),
            program(
                "cvta.shared.u64(variable+offset)", "bar.sync 0; cvta.shared.u64 %rd0, tile+32; ld.u32 %d32, [%rd0];"
            ),
            program(
                "ld.shared.u32(32-bit address)",
                "mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 16, %r0; ld.shared.u32 %d32, [%r0+12];",
            ),
            program(
                "ld.shared.u32(negative offset)",
                "cvt.u32.u64 %r0, %shared; add.u32 %r0, %r0, 64; ld.shared.u32 %d32, [%r0+-60];",
            ),
            program("ld.shared.u32(variable+offset)", "ld.shared.u32 %d32, [tile+20];"),
            program("ld.local.u32(variable+offset)", "ld.local.u32 %d32, [frame+8];"),
            program("ld.const.u32(variable+offset)", "ld.const.u32 %d32, [table+1020];"),
            program(
                "ld.param.u64(address)", "mov.u64 %rd0, in_rnd; ld.param.u64 %rd0, [%rd0]; ld.global.u32 %d32, [%rd0];"
            ),
            program("ldu.global.u32", "ld.param.u64 %rd0, [in_rnd]; ldu.global.u32 %d32, [%rd0+40];"),
            program(
                "ld.global.b128",
                """.reg .b128 %q; ld.global.b128 %q, [%global]; mov.b128 {%rd0, %rd1}, %q;
            mov.b128 %q, {%rd1, %rd0}; st.global.b128 [%at], %q;""",
                each=4,
            ),
            program(
                "ld.shared.u32(dynamic)",
                """mov.u32 %r0, spill; mad.lo.u32 %r1, %t, 1024, %r0; st.shared.u32 [%r1], %rnd_a;
            bar.sync 0; xor.b32 %r1, %t, 63; mad.lo.u32 %r1, %r1, 1024, %r0; ld.shared.u32 %d32, [%r1];""",
                ".extern .shared .align 16 .b8 spill[];",
            ),
            *(
                program(o, f"{o} [%global]; ld.global.u32 %d32, [%global];")
                for o in expand("{prefetch.global.L1|prefetch.global.L2|prefetch.global.L2::evict_last|prefetchu.L1}")
            ),
            *(
                program(o, f"st.global.u32 [%at], %i; {o}; ld.global.u32 %r0, [%at]; add.u32 %d32, %r0, 1;")
                for o in expand("membar.{cta|gl|sys}") + expand("fence.{sc|acq_rel}.{cta|gpu|sys}")
            ),
        ],
        shared=65536,
        **LOADS,
    )
