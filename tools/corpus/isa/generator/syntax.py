"""Module variables, constants, scopes, directives and old PTX versions."""

from .atomics import atomic
from .conversions import converts
from .forms import Form, op, ops, program
from .opcodes import expand, find
from .suite import Suite


def variable(name: str, declaration: str, size: int) -> Form:
    """Writes the bytes of a variable."""
    space, symbol = find(r"\.(global|const)", declaration)[1], find(r"([\w$]+)(\[\d*\])* *[=;]", declaration)[1]
    return Form(
        name,
        "u8",
        f"""rem.u32 %r0, %i, {size}; mov.u64 %rd0, {symbol}; mad.wide.u32 %rd0, %r0, 1, %rd0;
        ld.{space}.u8 %d8, [%rd0];""",
        module=declaration,
    )


def constants(kind: str, *texts: str) -> list[Form]:
    return [op(f"mov.{kind}", kind, text, text.replace("/", "over")) for text in texts]


def syntax(suite: Suite) -> None:
    suite.case(
        "module_variables",
        "Module variables, their initialisers, and addresses among them.",
        [
            variable("scalar", ".global .s32 scalar = -123456;", 4),
            variable("bytes", ".visible .global .align 4 .b8 $str[6] = {104, 101, 108, 108, 111, 0};", 6),
            variable("short initialiser", ".global .u16 few[8] = {1, 0xffff, 3};", 16),
            variable("no initialiser", ".global .align 8 .b8 blank[24];", 24),
            variable("length from initialiser", ".const .s8 open[] = {-1, 2, -3, 4, -128};", 5),
            variable("two dimensions", ".const .s32 grid[3][2] = {{1, -2}, {3, 4}, {5, 6}};", 24),
            variable("f32", ".const .f32 singles[4] = {0.1, -2.5e-3, 0f7FC00001, 1.0};", 16),
            variable("f64", ".weak .global .f64 doubles[3] = {0.1, 0d400921FB54442D18, -1e300};", 24),
            variable("u64", ".global .u64 longs[2] = {0xfedcba9876543210, -2};", 16),
            variable("vector", ".global .v4 .u16 quad = {1, 2, 3, 4};", 8),
            variable("expressions", ".const .u32 sums[3] = {1 << 4, 3 * 5 + 1, ~0 & 0xff0};", 12),
            variable("set by the launch file", ".const .align 4 .b8 given[64];", 64),
            program(
                "generic address",
                "ld.global.u64 %rd0, [to_few]; ld.u16 %d32, [%rd0];",
                ".global .u64 to_few = generic(few)+2;",
            ),
            program(
                "generic address of a constant",
                "ld.const.u64 %rd0, [to_grid+8]; ld.u32 %d32, [%rd0];",
                ".const .u64 to_grid[2] = {generic(grid), generic(grid)+4};",
            ),
            program(
                "address within a space",
                "ld.global.u64 %rd0, [in_const]; ld.const.u32 %d32, [%rd0+8];",
                ".global .u64 in_const = grid;",
            ),
            program(
                "address by bytes",
                "ld.global.u64 %rd0, [packed]; ld.u32 %d32, [%rd0];",
                ".global .align 8 .u8 packed[8] = {"
                + ", ".join(f"0xFF{'00' * k}(generic(longs)+4)" for k in range(8))
                + "};",
            ),
            program(
                "alignment",
                "mov.u64 %rd0, wide; cvt.u32.u64 %r0, %rd0; and.b32 %r0, %r0, 255; add.u32 %d32, %r0, 1;",
                ".global .align 256 .b8 wide[4];",
            ),
            program(
                "written by one launch", "red.global.add.u32 [kept], %i; mov.b32 %d32, 1;", ".global .u32 kept = 1000;"
            ),
            program("read by the next", "ld.global.u32 %d32, [kept];"),
        ],
        grid=1,
        block=64,
        apart=True,
        symbols={"given": {"type": "u8", "count": 64, "iota": [3, 7]}},
    )
    suite.case(
        "syntax_constants",
        "Literals and constant expressions.",
        constants(
            "u32",
            "0x7fffFFFF",
            "0777",
            "0b1011",
            "4294967295U",
            "-1",
            "1 + 2 * 3",
            "(1 << 5) | 3",
            "-7 / 2",
            "17 % 5",
            "~5 & 0xff",
            "!0 + !7",
            "3 > 2 ? 10 : 20",
            "(2 <= 2) + (1 == 2) + (1 != 2)",
            "6 ^ 3",
            "1 && 2 || 0",
            "WARP_SZ * 2",
        )
        + constants(
            "u64", "-8 >> 1", "(.u64)-8 >> 1", "0xffffffffffffffff", "-9223372036854775808", "1 << 40", "-1 < 1U"
        )
        + constants(
            "f32",
            "0f3F800001",
            "0F7FC12345",
            "0f80000000",
            "0.1",
            "1e-40",
            "-1.5E+3",
            "0d3FB999999999999A",
            "1.0 / 3.0",
        )
        + constants("f64", "0d3FF0000000000001", "0D7FF0000000000000", "0.1", "-0d4000000000000000", "2.5 * 4.0 - 1.")
        + constants("b16", "0x3C00", "-2")
        + constants("b32", "0f40490FDB")
        + constants("pred", "-1", "1", "0")
        + [
            op("xor.pred", "pred", "%pa, -1", "immediate"),
            op("and.pred", "pred", "%pa, !%pb", "negated"),
            op("sub.s32", "s32", "5, %rnd_a", "immediate first"),
            op("add.s16", "s16", "%i16_a, -32768", "immediate"),
            op("fma.rn.f32", "f32", "%f32_a, 0f40000000, 0.25", "immediates"),
            op("selp.f64", "f64", "1.5, 0dBFF0000000000000, %pa", "immediates"),
            op("mad.wide.s32", "s64", "%rnd_a, -3, -1", "immediates"),
            op("cvt.rn.f32.s32", "f32", "16777217", "immediate"),
            op("setp.lt.u32", "pred", "%rnd_a, -2147483648", "immediate"),
        ],
        grid=1,
        block=64,
    )
    suite.case(
        "syntax_scopes",
        "Nested scopes, vector registers, odd names and comments.",
        [
            program(
                "shadowed register",
                """mov.b32 %r0, %i;
            {
            .reg .b32 %r0; mov.b32 %r0, 100;
            {
            .reg .b64 %r0; mov.b64 %r0, 7; cvt.u32.u64 %r1, %r0;
            }
            add.u32 %r1, %r1, %r0;
            }
            mad.lo.u32 %d32, %r0, 1000, %r1;""",
            ),
            program(
                "labels reused",
                "mov.b32 %d32, %i;"
                + "".join(
                    f"""
            {{
            .reg .pred p; .reg .b32 n; mov.b32 n, {k}; LOOP: mad.lo.u32 %d32, %d32, 3, n; sub.u32 n, n, 1;
            setp.ne.u32 p, n, 0; @p bra LOOP;
            }}"""
                    for k in (2, 3)
                ),
            ),
            program(
                "branch out of a scope", "mov.b32 %d32, 1;\n{\n@%pa bra $L__BB0_1; mov.b32 %d32, 2;\n}\n$L__BB0_1:"
            ),
            program("inline assembly", "{.reg .f16 low,high;mov.b32 {low,high},%rnd_a;mov.b32 %d32,{high,low};}"),
            program(
                "vector register",
                """.reg .v4 .b32 v; .reg .v2 .b32 w; mov.v4.b32 v, {%i, %rnd_a, %rnd_b, 4}; add.u32 v.w, v.x, v.y;
            mov.b32 w.x, v.b; mov.b32 w.y, v.a; mov.v2.b32 {v.g, v.r}, w; st.global.v4.b32 [%at], v;""",
                each=4,
            ),
            program(
                "vector load",
                ".reg .v2 .u32 v; ld.param.u64 %rd0, [in_rnd]; ld.global.v2.u32 v, [%rd0+8]; sub.u32 %d32, v.x, v.y;",
            ),
            program(
                "names",
                """.reg .u32 $a, _b$1, %c_, x<3>, add1; mov.u32 $a, %i; add.u32 _b$1, $a, 1; add.u32 %c_, _b$1, $a;
            add.u32 x2, %c_, 2; add.u32 add1, x2, x2; mov.b32 %d32, add1;""",
            ),
            program("comments", "add.u32 /* ; } */ %d32, // exit\n%i,\n/* two\nlines */ 3\n;"),
            program(
                "typed registers",
                """.reg .f16x2 pair; .reg .s32 signed; .reg .u32 unsigned; mov.b32 pair, %rnd_a;
            mov.b32 signed, pair; shr.u32 unsigned, signed, 3; shr.s32 %d32, unsigned, 1;""",
            ),
        ],
        grid=1,
        block=64,
        apart=True,
    )
    suite.case(
        "syntax_directives",
        "Debugging and tuning directives, which change no result.",
        [
            program(
                "loc",
                """.loc 1 10 3
            add.u32 %r0, %i, 1;
            .loc 2 4 9, function_name $L__info_string0, inlined_at 1 10 3
            mul.lo.u32 %d32, %r0, %r0;""",
            ),
            program(
                "pragma",
                """mov.b32 %d32, %i; mov.b32 %r0, 0; TOP:
            .pragma "nounroll"; mad.lo.u32 %d32, %d32, 5, %r0; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 9;
            @%p0 bra TOP;""",
            ),
        ],
        grid=1,
        block=64,
        directives="\n.maxntid 64, 1, 1\n.minnctapersm 2\n.maxnreg 40",
        module=""".file 1 "kernel.cu"
        .file 2 "lib/helper.h", 1700000000, 120
        .pragma "nounroll";
        .section .debug_str
        {
        $L__info_string0:
        .b8 115,113,117,97,114,101,0
        }
        .section .debug_macinfo { }""",
        target=".version 9.0\n.target sm_90",
    )
    suite.case(
        "legacy_sm20",
        "A PTX 3.2 module for sm_20, with vote that has no .sync.",
        ops("{add|mul}.f32", 2)
        + ops("mad.rn.f32", 3)
        + ops("div.rn.f64", 2)
        + ops("mul24.lo.s32", 2)
        + converts("cvt.rzi.s32.f32")
        + [
            op(o, "b32" if "b32" in o else "pred", "%p0", before="setp.lt.s32 %p0, %few32_a, 0;")
            for o in expand("vote.{all.pred|any.pred|uni.pred|ballot.b32}")
        ]
        + [atomic("atom.global.add.f32")],
        directives="\n.reqntid 256",
        target=".version 3.2\n.target sm_20, texmode_independent",
    )
    suite.case(
        "legacy_sm35",
        "A PTX 4.3 module for sm_35, with shfl that has no .sync.",
        [
            op(f"shfl.{mode}.b32", "b32", f"%i, 3, {0 if mode == 'up' else 31}")
            for mode in ("up", "down", "bfly", "idx")
        ],
        block=128,
        target=".version 4.3\n.target sm_35",
    )
