"""Shuffles, votes and other instructions across a warp."""

from itertools import product

from .forms import Form, op, program
from .opcodes import expand, last
from .suite import Suite

# Two groups of lanes, each with its mask in %r1.
HALVES = "setp.lt.u32 %p0, %lane, 11; selp.b32 %r1, 0x7ff, 0xfffff800, %p0;"


def shuffles(variants: list[tuple[str, int]]) -> list[Form]:
    """Writes the value, plus 1024 if the source lane was in range."""
    forms = []
    for mode, (lane, segment) in product(["up", "down", "bfly", "idx"], variants):
        c = (32 - segment) << 8 | (0 if mode == "up" else 31)
        forms.append(
            program(
                f"shfl.sync.{mode}.b32({lane.strip('%')}, width {segment})",
                f"shfl.sync.{mode}.b32 %d32|%p0, %i, {lane}, {c:#x}, -1; @%p0 add.u32 %d32, %d32, 1024;",
            )
        )
    return forms


def collectives(mask: str, note: str = "", before: str = "") -> list[Form]:
    odd = before + " and.b32 %r0, %few32_a, 1; setp.ne.u32 %p1, %r0, 0;"
    return (
        [
            op(
                o,
                "b32" if "b32" in o else "pred",
                f"{sign}%p1, {mask}",
                (f"{note} negated" if sign else note).strip(),
                odd,
            )
            for o in expand("vote.sync.{all.pred|any.pred|uni.pred|ballot.b32}")
            for sign in ("", "!")
        ]
        + [op(o, "b32", f"%few{o[-2:]}_a, {mask}", note, before) for o in expand("match.{any|all}.sync.b{32|64}")]
        + [
            op(o, last(o), f"%{'few32' if 'b32' in o else 'rnd'}_a, {mask}", note, before)
            for o in expand("redux.sync.{add|min|max}.{u|s}32") + expand("redux.sync.{and|or|xor}.b32")
        ]
    )


def warps(suite: Suite) -> None:
    suite.case(
        "warp_shfl",
        "shfl.sync: modes, segment widths, clamps and partial masks.",
        shuffles([("1", 32), ("5", 8), ("16", 16), ("%field_a", 32), ("%field_a", 4)])
        + [
            program(
                f"{o}(any c)",
                f"and.b32 %r0, %rnd_b, 0x1f1f; {o} %d32|%p0, %i, %rnd_a, %r0, -1; @%p0 add.u32 %d32, %d32, 1024;",
            )
            for o in expand("shfl.sync.{up|down|bfly|idx}.b32")
        ]
        + [
            program("shfl.sync.bfly.b32(in place)", "mov.b32 %d32, %i; shfl.sync.bfly.b32 %d32, %d32, 7, 31, -1;"),
            program(
                "shfl.sync.idx.b32(two masks)",
                HALVES + " selp.b32 %r0, 3, 20, %p0; shfl.sync.idx.b32 %d32, %i, %r0, 31, %r1;",
            ),
            program(
                "shfl.sync.bfly.b32(predicated)",
                "mov.b32 %d32, 0; setp.lt.u32 %p0, %lane, 16; @%p0 shfl.sync.bfly.b32 %d32, %i, 9, 31, 0xffff;",
            ),
        ],
    )
    suite.case(
        "warp_vote",
        "vote, match, redux and elect, over whole warps and over two groups of lanes.",
        collectives("0xffffffff")
        + collectives("%r1", "two masks", HALVES)
        + [
            Form("match.all.sync.b32(predicate)", "pred", "match.all.sync.b32 %r0|%dp, %few32_a, -1;"),
            Form("elect.sync(predicate)", "pred", "elect.sync _|%dp, -1;"),
            program("elect.sync(lane)", "elect.sync %d32|%p0, -1; @%p0 add.u32 %d32, %d32, 100;"),
        ],
    )
    suite.case(
        "warp_partial",
        "Warps that are not full, or some of whose lanes have exited.",
        [
            program("activemask.b32", "activemask.b32 %d32;"),
            program("activemask.b32(after exit)", "@%pa exit; activemask.b32 %d32;"),
            program("vote.sync.ballot.b32(short warp)", "vote.sync.ballot.b32 %d32, %pa, -1;"),
            program("vote.sync.ballot.b32(after exit)", "@%pa exit; vote.sync.ballot.b32 %d32, %pb, -1;"),
            program("redux.sync.add.u32(activemask)", "activemask.b32 %r0; redux.sync.add.u32 %d32, %i, %r0;"),
            program(
                "match.any.sync.b32(ballot mask)",
                """vote.sync.ballot.b32 %r0, %pa, -1; mov.b32 %d32, 0; @!%pa bra DONE;
            match.any.sync.b32 %d32, %few32_a, %r0; DONE:""",
            ),
        ],
        grid=4,
        block=77,
        apart=True,
    )
