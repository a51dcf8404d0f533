"""Divergence, indexed branches, and lanes that wait for each other."""

from .barriers import SHARING, slot
from .forms import program
from .suite import PROGRAMS, CaseOptions, Suite


def branches(suite: Suite) -> None:
    suite.case(
        "branch_divergence",
        "Divergent branches and loops, and where lanes meet again.",
        [
            program(
                "guards",
                "mov.b32 %d32, 1; @%pa add.u32 %d32, %d32, 2; @!%pb shl.b32 %d32, %d32, 4; @%pc not.b32 %d32, %d32;",
            ),
            program("guard overwritten", "mov.b32 %d32, 1; @%pa setp.lt.s32 %pa, %rnd_b, 0; @%pa mov.b32 %d32, 2;"),
            program(
                "nested if",
                """@%pa bra A; @%pb bra B; add.u32 %d32, %i, 1000; bra DONE; B: mul.lo.u32 %d32, %i, 3; bra DONE;
            A: mov.b32 %d32, %i; @!%pc bra DONE; neg.s32 %d32, %d32; DONE:""",
            ),
            program(
                "collatz",
                """add.u32 %r0, %i, 1; mov.b32 %d32, 0; TOP: setp.eq.u32 %p0, %r0, 1; @%p0 bra DONE;
            add.u32 %d32, %d32, 1; and.b32 %r1, %r0, 1; setp.eq.u32 %p0, %r1, 0; @%p0 bra EVEN;
            mad.lo.u32 %r0, %r0, 3, 1;
            bra TOP; EVEN: shr.u32 %r0, %r0, 1; bra TOP; DONE:""",
            ),
            program(
                "break out of two loops",
                """mov.b32 %d32, 0; mov.b32 %r0, %rnd_a; OUTER: and.b32 %r1, %r0, 7;
            INNER: mad.lo.u32 %d32, %d32, 5, %r1; and.b32 %r2, %d32, 63; setp.eq.u32 %p0, %r2, 17; @%p0 bra DONE;
            sub.s32 %r1, %r1, 1; setp.ge.s32 %p0, %r1, 0; @%p0 bra INNER; shr.u32 %r0, %r0, 3; setp.ne.u32 %p0, %r0, 0;
            @%p0 bra OUTER; DONE:""",
            ),
            program(
                "loop with two entries",
                """mov.b32 %d32, %i; and.b32 %r0, %rnd_b, 15; @%pa bra B; A: mad.lo.u32 %d32, %d32, 3, 1;
            B: xor.b32 %d32, %d32, %r0; sub.s32 %r0, %r0, 1; setp.gt.s32 %p0, %r0, 0; @%p0 bra A;""",
            ),
            program(
                "join placed before the arms",
                """bra START; JOIN: shfl.sync.bfly.b32 %d32, %r0, 1, 31, -1; bra DONE;
            ARM: mul.lo.u32 %r0, %i, 7; bra JOIN; START: @%pa bra ARM; add.u32 %r0, %i, 9; bra JOIN; DONE:""",
            ),
            program(
                "bra.uni",
                """mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 0; mov.b32 %d32, 5; @%p0 bra.uni DONE;
            mov.b32 %d32, %i; DONE:""",
            ),
            program(
                "exit in a loop",
                """mov.b32 %r0, %rnd_a; TOP: st.global.u32 [%at], %r0; and.b32 %r1, %r0, 3;
            setp.eq.u32 %p0, %r1, 0; @%p0 exit; shr.u32 %r0, %r0, 1; bra TOP;""",
            ),
            program(
                "redux after a loop",
                """and.b32 %r0, %rnd_a, 31; mov.b32 %r1, 1; TOP: mad.lo.u32 %r1, %r1, 3, %r0;
            sub.s32 %r0, %r0, 1; setp.gt.s32 %p0, %r0, 0; @%p0 bra TOP; redux.sync.add.u32 %d32, %r1, -1;""",
            ),
            program(
                "ballot in a shrinking loop",
                """and.b32 %r0, %rnd_a, 7; mov.b32 %r1, -1; mov.b32 %d32, 0;
            TOP: setp.gt.s32 %p0, %r0, 0; vote.sync.ballot.b32 %r1, %p0, %r1; mad.lo.u32 %d32, %d32, 3, %r1;
            sub.s32 %r0, %r0, 1; @%p0 bra TOP;""",
            ),
            program("trap not taken", "setp.gt.u32 %p0, %i, 999; @%p0 trap; mov.b32 %d32, %i;"),
        ],
        **PROGRAMS,
    )
    arms = "A: add.u32 %d32, %d32, 10; bra DONE; B: mul.lo.u32 %d32, %d32, 3; C: not.b32 %d32, %d32; DONE:"
    start = "mov.b32 %d32, %i; table: .branchtargets A, B, C, A;"
    suite.case(
        "branch_indexed",
        "brx.idx.",
        [
            program("brx.idx", f"{start} and.b32 %r0, %rnd_a, 3; brx.idx %r0, table; {arms}"),
            program("brx.idx.uni", f"{start} shr.u32 %r0, %t, 5; brx.idx.uni %r0, table; {arms}"),
            program(
                "brx.idx(predicated)",
                f"{start} and.b32 %r0, %rnd_a, 3; @%pb brx.idx %r0, table; add.u32 %d32, %d32, 500; {arms}",
            ),
            program(
                "brx.idx(interpreter)",
                """mov.b32 %d32, %i; mov.b32 %r0, %rnd_a; table: .branchtargets TEST, A, B, C;
            NEXT: and.b32 %r1, %r0, 3; shr.u32 %r0, %r0, 2; brx.idx %r1, table; A: add.u32 %d32, %d32, 11; bra NEXT;
            B: mul.lo.u32 %d32, %d32, 5; bra NEXT; C: brev.b32 %d32, %d32; TEST: setp.ne.u32 %p0, %r0, 0;
            @%p0 bra NEXT;""",
            ),
        ],
        **PROGRAMS,
    )
    clear = "st.shared.u32 [%r14], 0; bar.sync 0; "
    count = "ld.volatile.shared.u32 %r1, [tile+4]; add.u32 %r1, %r1, %rnd_a; st.volatile.shared.u32 [tile+4], %r1;"
    total = "barrier.sync 0; ld.shared.u32 %d32, [tile+4];"
    suite.case(
        "independent_scheduling",
        "Lanes of one warp that wait for each other: each must make progress.",
        [
            program(
                "spin lock in shared memory",
                f"""{clear} LOCK: atom.acquire.cta.shared.cas.b32 %r0, [tile], 0, 1;
            setp.ne.u32 %p0, %r0, 0; @%p0 bra LOCK; {count} atom.release.cta.shared.exch.b32 %r0, [tile], 0; {total}""",
            ),
            program(
                "spin lock in global memory",
                """LOCK: atom.acquire.gpu.global.exch.b32 %r0, [%out], 1; setp.eq.u32 %p0, %r0, 0;
            @%p0 bra HELD; nanosleep.u32 20; bra LOCK; HELD: ld.global.u32 %r1, [%out+4]; add.u32 %r1, %r1, %rnd_a;
            st.global.u32 [%out+4], %r1; st.release.gpu.global.u32 [%out], 0;""",
                buffer={"count": 2},
            ),
            program(
                "ticket lock",
                f"""{clear} atom.shared.add.u32 %r2, [tile+8], 1; WAIT: ld.acquire.cta.shared.u32 %r0, [tile];
            setp.ne.u32 %p0, %r0, %r2; @%p0 bra WAIT; {count} red.release.cta.shared.add.u32 [tile], 1; {total}""",
            ),
            program(
                "chain from the last lane down",
                f"""{clear} mov.b32 %d32, 1; setp.eq.u32 %p0, %t, 127; @%p0 bra GIVE;
            WAIT: ld.volatile.shared.u32 %d32, [%r14+4]; setp.eq.u32 %p0, %d32, 0; @%p0 bra WAIT;
            GIVE: mad.lo.u32 %d32, %d32, 3, %rnd_a; or.b32 %d32, %d32, 1; st.volatile.shared.u32 [%r14], %d32;""",
            ),
            program(
                "consumer placed before producer",
                f"""{clear} and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 1; @%p0 bra GIVE;
            WAIT: {slot(1, "ld.acquire.cta.shared.u32 %d32")} setp.eq.u32 %p0, %d32, 0; @%p0 bra WAIT; bra DONE;
            GIVE: or.b32 %d32, %rnd_a, 1; st.release.cta.shared.u32 [%r14], %d32; DONE:""",
            ),
            program(
                "ping-pong",
                f"""{clear} and.b32 %r0, %t, 1; and.b32 %r2, %r14, -8; mov.b32 %d32, 0;
            WAIT: ld.acquire.cta.shared.u32 %r1, [%r2]; setp.ne.u32 %p0, %r1, %r0; @%p0 bra WAIT;
            ld.shared.u32 %d32, [%r2+4]; mad.lo.u32 %d32, %d32, 3, %rnd_a; st.shared.u32 [%r2+4], %d32;
            red.release.cta.shared.add.u32 [%r2], 1; add.u32 %r0, %r0, 2; setp.lt.u32 %p0, %r0, 8; @%p0 bra WAIT;""",
            ),
            program(
                "shfl.sync in both arms",
                """@%pa bra OTHER; add.u32 %r0, %i, 1000; shfl.sync.bfly.b32 %d32, %r0, 1, 31, -1;
            bra DONE; OTHER: shfl.sync.bfly.b32 %r1, %i, 2, 31, -1; neg.s32 %d32, %r1; DONE:""",
            ),
            program(
                "vote.sync in both arms",
                """@%pa bra OTHER; vote.sync.ballot.b32 %d32, %pb, -1; bra DONE;
            OTHER: vote.sync.ballot.b32 %r1, %pc, -1; not.b32 %d32, %r1; DONE:""",
            ),
            program(
                "bar.warp.sync in both arms",
                f"""@%pb bra OTHER; st.shared.u32 [%r14], %rnd_a; bar.warp.sync -1; {slot(5)}
            bra DONE; OTHER: st.shared.u32 [%r14], %t; bar.warp.sync -1; {slot(18)} DONE:""",
            ),
        ],
        **SHARING | CaseOptions(module=".shared .align 16 .b8 tile[1024];"),
    )
