"""Barriers within a block."""

from .forms import TILE, op, program
from .opcodes import expand
from .suite import CaseOptions, Suite

# Leaves the shared word of thread t in %r14; `slot` finds another's.
SLOT = "mov.u32 %r15, tile; mad.lo.u32 %r14, %t, 4, %r15;"
SHARING = CaseOptions(block=128, apart=True, module=TILE, setup=SLOT)


def slot(mask: int, load: str = "ld.shared.u32 %d32") -> str:
    """Reads the word of thread t xor mask."""
    return f" xor.b32 %r13, %t, {mask}; mad.lo.u32 %r13, %r13, 4, %r15; {load}, [%r13]; "


def barriers(suite: Suite) -> None:
    put = "st.shared.u32 [%r14], %rnd_a; "
    suite.case(
        "barrier_sync",
        "Barriers: spellings, names, thread counts, arrive, and loops.",
        [
            *(
                program(o, f"{put} {o} 0; {slot(127)}")
                for o in [*expand("{bar|barrier}{|.cta}.sync"), "barrier.sync.aligned"]
            ),
            program("bar.sync(15)", f"{put} bar.sync 15; {slot(96)}"),
            program(
                "bar.sync(two groups)", f"{put} shr.u32 %r0, %t, 6; add.u32 %r0, %r0, 1; bar.sync %r0, 64; {slot(63)}"
            ),
            program("bar.sync(count in a register)", f"{put} bar.sync 2, %n; {slot(65)}"),
            program(
                "bar.arrive",
                f"""mov.b32 %d32, 0; mov.b32 %r0, 0; setp.lt.u32 %p0, %t, 64; @%p0 bra TAKE;
            GIVE: add.u32 %r1, %rnd_a, %r0; st.shared.u32 [%r14], %r1; bar.arrive 1, 128; bar.sync 2, 128;
            add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 5; @%p1 bra GIVE; bra DONE;
            TAKE: bar.sync 1, 128; {slot(64, "ld.shared.u32 %r1")} mad.lo.u32 %d32, %d32, 3, %r1; bar.arrive 2, 128;
            add.u32 %r0, %r0, 1; setp.lt.u32 %p1, %r0, 5; @%p1 bra TAKE; DONE:""",
            ),
            program(
                "barrier.sync(in both arms)",
                f"""@%pb bra OTHER; {put} barrier.sync 0; {slot(37)} bra DONE;
            OTHER: st.shared.u32 [%r14], %t; barrier.sync 0; {slot(70)} DONE:""",
            ),
            program(
                "bar.sync(scan)",
                """mov.b32 %d32, %rnd_a; mov.b32 %r0, 1;
            STEP: st.shared.u32 [%r14], %d32; bar.sync 0; setp.ge.u32 %p0, %t, %r0; mad.lo.s32 %r1, %r0, -4, %r14;
            @%p0 ld.shared.u32 %r1, [%r1]; @%p0 add.u32 %d32, %d32, %r1; bar.sync 0; shl.b32 %r0, %r0, 1;
            setp.lt.u32 %p0, %r0, 128; @%p0 bra STEP;""",
            ),
            program("bar.warp.sync", f"{put} bar.warp.sync -1; {slot(31)}"),
        ],
        **SHARING,
    )
    some = "mov.u32 %r0, %ctaid.x; mul.lo.u32 %r0, %r0, 43; setp.lt.u32 %p0, %t, %r0;"  # no, some, or all threads
    suite.case(
        "barrier_red",
        "Barriers that reduce a predicate.",
        [
            op(o, "u32" if "popc" in o else "pred", f"{name}, {sign}%p0", f"{name}, {sign}p", some)
            for o in expand("{bar|barrier.cta}.red.{popc.u32|and.pred|or.pred}")
            for name, sign in (("0", ""), ("3, 128", "!"))
        ]
        + [op("bar.red.popc.u32", "u32", "%r0, 64, %pa", "two groups", "shr.u32 %r0, %t, 6; add.u32 %r0, %r0, 4;")],
        grid=4,
        block=128,
    )
    suite.case(
        "barrier_exit",
        "Barriers in a block with a short last warp, after threads have left.",
        [
            program("bar.sync(short warp)", f"{put} bar.sync 0; {slot(3)}"),
            program("bar.sync(warps exited)", f"setp.ge.u32 %p0, %t, 64; @%p0 exit; {put} bar.sync 0; {slot(63)}"),
            program("bar.sync(lanes returned)", f"setp.ge.u32 %p0, %t, 40; @%p0 ret; {put} bar.sync 0; {slot(7)}"),
            program("barrier.sync(random lanes exited)", f"{put} @%pb exit; barrier.sync 0; {slot(2)}"),
            program(
                "bar.sync(a warp exits last)",
                f"""setp.ge.u32 %p0, %t, 32; @%p0 bra WAIT; mov.b32 %r0, 0; mov.b32 %r1, %i;
            WORK: mad.lo.u32 %r1, %r1, %r1, 7; add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 200; @%p0 bra WORK;
            st.global.u32 [%at], %r1; exit; WAIT: {put} bar.sync 0; {slot(1)}""",
            ),
            program("bar.red.popc.u32(short warp)", "bar.red.popc.u32 %d32, 0, %pa;"),
            program(
                "bar.red.popc.u32(warps exited)", "setp.lt.u32 %p0, %t, 32; @%p0 exit; bar.red.popc.u32 %d32, 0, %pa;"
            ),
        ],
        **SHARING | CaseOptions(grid=3, block=108),
    )
