"""Calls, recursion and the stack."""

from .forms import program
from .suite import PROGRAMS, Suite


def function(name: str, body: str, head: str = ".func") -> str:
    """A function from %a to %y."""
    return f"""{head} (.param .b32 y) {name}(.param .b32 a)
        {{
        .reg .b32 %a, %y, %r<4>; .reg .b64 %rd<4>; .reg .pred %p; ld.param.b32 %a, [a]; {body}
        st.param.b32 [y], %y; ret;
        }}
        """


def call(target: str, argument: str, result: str = "%d32", after: str = "", opcode: str = "call") -> str:
    return f"""
        {{
        .param .b32 param0; .param .b32 retval0; st.param.b32 [param0], {argument};
        {opcode} (retval0), {target}, (param0){after}; ld.param.b32 {result}, [retval0];
        }}
        """


def calls(suite: Suite) -> None:
    leaves = (
        function("triple", "mul.lo.u32 %y, %a, 3;")
        + function("reverse", "brev.b32 %y, %a;", ".visible .func")
        + function("ones", "popc.b32 %y, %a;", ".weak .func")
    )
    negate = ".func negate(.reg .b64 p)\n{\n.reg .b32 x; ld.u32 x, [p]; neg.s32 x, x; st.u32 [p], x; ret;\n}"
    suite.case(
        "call_direct",
        "Direct calls and ways to pass arguments.",
        [
            program("call.uni", call("triple", "%rnd_a", opcode="call.uni")),
            program(
                "call(divergent)",
                f"@%pa bra OTHER; {call('triple', '%i')} bra DONE; OTHER: {call('reverse', '%i')} DONE:",
            ),
            program(
                "call(nested)",
                call("outer", "%rnd_a"),
                function("outer", call("ones", "%a", "%r0") + call("triple", "%r0", "%r1") + "add.u32 %y, %r1, %a;"),
            ),
            program(
                "call(register arguments)",
                "mov.b32 %d32, 7; @%pa call (%d32), difference, (%rnd_b, %i);",
                ".func (.reg .u32 y) difference(.reg .u32 a, .reg .u32 b)\n{\nsub.u32 y, a, b; ret;\n}",
            ),
            program(
                "call(no arguments)",
                "call bump; call.uni bump, (); bar.sync 0; ld.global.u32 %r0, [bumps]; setp.ge.u32 %p0, %r0, 256;"
                " selp.b32 %d32, 1, 0, %p0;",
                ".global .u32 bumps;\n.func bump()\n{\nred.global.add.u32 [bumps], 1;\n}",
            ),
            program(
                "call(struct)",
                """{
            .param .align 16 .b8 s[32]; .param .align 16 .b8 r[16]; st.param.b8 [s], %rnd_a; st.param.b16 [s+2], %rnd_b;
            st.param.b64 [s+8], %rnd64_a; st.param.v2.b32 [s+16], {%rnd_c, %i}; call (r), mix, (s);
            ld.param.v4.b32 {%r0, %r1, %r2, %r3}, [r];
            }
            st.global.v4.b32 [%at], {%r0, %r1, %r2, %r3};""",
                """.func (.param .align 16 .b8 r[16]) mix(.param .align 16 .b8 s[32])
            {
            .reg .b32 %r<4>; .reg .b64 %rd; ld.param.s8 %r0, [s]; ld.param.u16 %r1, [s+2]; ld.param.b64 %rd, [s+8];
            ld.param.v2.b32 {%r2, %r3}, [s+16]; add.u32 %r1, %r1, %r2; add.u32 %r0, %r0, %r3; st.param.b64 [r], %rd;
            st.param.v2.b32 [r+8], {%r0, %r1}; ret;
            }""",
                each=4,
            ),
            program(
                "call(address of a parameter)",
                """{
            .param .align 4 .b8 s[16]; .param .b32 k; .param .b32 r; st.param.b32 [s], %rnd_a;
            st.param.b32 [s+4], %rnd_b;
            st.param.b32 [s+8], %i; st.param.b32 [s+12], 12; st.param.b32 [k], %rnd_c; call (r), pick, (s, k);
            ld.param.b32 %d32, [r];
            }""",
                """.func (.param .b32 r) pick(.param .align 4 .b8 s[16], .param .b32 k)
            {
            .reg .b32 %k; .reg .b64 %s; ld.param.b32 %k, [k]; and.b32 %k, %k, 3; mov.b64 %s, s;
            mad.wide.u32 %s, %k, 4, %s;
            ld.local.b32 %k, [%s]; st.param.b32 [r], %k; ret;
            }""",
            ),
            program(
                "call(pointer to the caller's frame)",
                """.local .u32 word; st.local.u32 [word], %rnd_a; cvta.local.u64 %rd0, word;
            call negate, (%rd0); ld.local.u32 %d32, [word];""",
                negate,
            ),
            program(
                "call(barrier inside)",
                call("swap", "%rnd_a"),
                function(
                    "swap",
                    """.shared .u32 words[128]; mov.u32 %r0, %tid.x;
            mov.u32 %r1, words; mad.lo.u32 %r2, %r0, 4, %r1; st.shared.u32 [%r2], %a; bar.sync 0; xor.b32 %r0, %r0, 127;
            mad.lo.u32 %r2, %r0, 4, %r1; ld.shared.u32 %y, [%r2];""",
                ),
            ),
            program(
                "call(exit inside)",
                call("leave", "%rnd_a"),
                function("leave", "setp.lt.s32 %p, %a, 0; @%p exit; mov.b32 %y, %a;"),
            ),
        ],
        module=leaves,
        **PROGRAMS,
    )
    prototype = "shape: .callprototype (.param .b32 _) _ (.param .b32 _);"
    choose = "mov.u64 %rd0, triple; @%pa mov.u64 %rd0, reverse; @%pb mov.u64 %rd0, ones;"
    fetch = (
        "rem.u32 %r0, %rnd_a, 3; mov.u64 %rd0, methods; mad.wide.u32 %rd0, %r0, 8, %rd0; ld.global.u64 %rd0, [%rd0];"
    )
    suite.case(
        "call_indirect",
        "Calls through pointers that differ between lanes.",
        [
            program("call(prototype)", f"{choose} {prototype} {call('%rd0', '%rnd_c', after=', shape')}"),
            program(
                "call(calltargets)",
                f"{choose} list: .calltargets triple, reverse, ones; {call('%rd0', '%rnd_c', after=', list')}",
            ),
            program("call(table)", f"{fetch} {call('%rd0', '%rnd_c', after=', methods')}"),
            program(
                "call(table and prototype)",
                f"{fetch} {prototype} {call('%rd0', '%rnd_c', '%r1', ', shape')}"
                " shfl.sync.bfly.b32 %d32, %r1, 1, 31, -1;",
            ),
        ],
        module=leaves + ".global .align 8 .u64 methods[3] = {triple, reverse, ones};",
        **PROGRAMS,
    )
    down = "mov.b32 %y, {}; setp.eq.u32 %p, %a, 0; @%p bra DONE; sub.u32 %r0, %a, 1;"
    depth = "and.b32 %r0, %rnd_a, 7;"
    suite.case(
        "call_stack",
        "Recursion, frames of local memory, and alloca.",
        [
            program(
                "recursion(fibonacci)",
                depth + call("fibonacci", "%r0"),
                function(
                    "fibonacci",
                    f"""mov.b32 %y, %a;
            setp.lt.u32 %p, %a, 2; @%p bra DONE; sub.u32 %r0, %a, 1;
            {call("fibonacci", "%r0", "%r1")} sub.u32 %r0, %a, 2;
            {call("fibonacci", "%r0", "%r2")} add.u32 %y, %r1, %r2; DONE:""",
                ),
            ),
            program(
                "recursion(mutual)",
                depth + call("ping", "%r0"),
                ".func (.param .b32 y) pong(.param .b32 a);\n"
                + function("ping", down.format(1) + call("pong", "%r0", "%r1") + "mad.lo.u32 %y, %r1, 3, %a; DONE:")
                + function("pong", down.format(2) + call("ping", "%r0", "%r1") + "mad.lo.u32 %y, %r1, 7, %a; DONE:"),
            ),
            program(
                "recursion(local array)",
                depth + call("framed", "%r0"),
                function(
                    "framed",
                    f""".local .u32 words[2];
            {down.format(5)} mov.u64 %rd0, words; st.local.u32 [%rd0], %a; st.local.u32 [%rd0+4], 99;
            {call("framed", "%r0", "%r1")}
            and.b32 %r2, %r1, 1; mad.wide.u32 %rd0, %r2, 4, %rd0; ld.local.u32 %r2, [%rd0];
            mad.lo.u32 %y, %r1, 3, %r2; DONE:""",
                ),
            ),
            program(
                "alloca.u64",
                depth + call("squares", "%r0"),
                function(
                    "squares",
                    """mad.wide.u32 %rd0, %a, 4, 4;
            alloca.u64 %rd1, %rd0, 16; mov.b32 %r0, 0; FILL: mad.wide.u32 %rd2, %r0, 4, %rd1;
            mad.lo.u32 %r1, %r0, %r0, %a;
            st.local.u32 [%rd2], %r1; add.u32 %r0, %r0, 1; setp.le.u32 %p, %r0, %a; @%p bra FILL; shr.u32 %r0, %a, 1;
            mad.wide.u32 %rd2, %r0, 4, %rd1; ld.local.u32 %y, [%rd2];""",
                ),
            ),
        ],
        **PROGRAMS,
    )
    suite.case(
        "call_stacksave",
        "stacksave and stackrestore: without them the loop would overflow the stack.",
        [
            program(
                "stacksave.u64",
                call("reuse", "%rnd_a"),
                function(
                    "reuse",
                    """mov.b32 %r0, 0; mov.b32 %y, %a;
            TOP: stacksave.u64 %rd0; and.b32 %r1, %y, 7; mad.wide.u32 %rd3, %r1, 4, 32; alloca.u64 %rd1, %rd3;
            mad.wide.u32 %rd2, %r1, 4, %rd1; st.local.u32 [%rd2], %y; cvta.local.u64 %rd2, %rd2; call negate, (%rd2);
            ld.u32 %r1, [%rd2]; mad.lo.u32 %y, %r1, 5, %r0; membar.cta; stackrestore.u64 %rd0;
            add.u32 %r0, %r0, 1; setp.lt.u32 %p, %r0, 100; @%p bra TOP;""",
                ),
            ),
        ],
        module=negate,
        **PROGRAMS,
    )
