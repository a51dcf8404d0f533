"""mbarrier."""

from .cp_async import cp_async
from .kernel import Kernel
from .suite import Case, Suite
from .syntax import V4, dotted


def mbarrier_script(
    case: Case, name: str, count: int, steps: str, space: str = ".shared::cta", test: str = "test_wait"
) -> None:
    """One thread takes the steps. Each logs: phase 0 over, phase 1 over, last arrival's phase over, pending count."""
    k = Kernel(case, f"mbarrier_{name}", 1)
    k.output("u32", 16 * len(steps.split(",")), values=[99])
    k.barriers(count)
    k("mov.u32 %v2, 0; mov.u32 %v3, 0;" + "cvt.u64.u32 %rd2, %bar; cvta.shared.u64 %rd2, %rd2;" * (not space))
    address, arrived = "[%bar]" if space else "[%rd2]", False
    for i, step in enumerate(steps.split(",")):
        op, *amount = step.split()
        k(f"mbarrier.{op}{space}.b64 {', '.join(['%rd1'] * ('arrive' in op) + [address] + amount)};")
        k("mbarrier.pending_count.b64 %v3, %rd1;" * ("noComplete" in op))
        arrived = "arrive" in op or (arrived and op != "inval")
        if op != "inval":
            for j, (how, phase) in enumerate([(".parity", 0), (".parity", 1), ("", "%rd1")][: 2 + arrived]):
                k(f"mbarrier.{test}{how}{space}.b64 %p0, {address}, {phase}; selp.u32 %v{j}, 1, 0, %p0;")
        k(f"st.global.v4.b32 [%out+{16 * i}], {V4};")


def mbarrier_rounds(case: Case, how: str, warps: int = 4, drop: bool = False, hint: str = "") -> None:
    """Warps pass values to lower warps through shared memory; with drop, the highest warp leaves after each round."""
    k = Kernel(
        case, dotted("mbarrier_rounds", how, drop and "drop", hint and "hint"), 32 * warps, 2, shared=128 * warps
    )
    k.output("u32", 128 * warps, 4)
    k.barriers(32 * warps, 32 * warps)
    k.sync()
    k("""mad.lo.u32 %sum, %blk, 1000, %t; mad.lo.u32 %r0, %t, 4, %s; shr.u32 %r1, %t, 1; mad.lo.u32 %r1, %r1, 4, %s;
         shr.u32 %warp, %t, 5;""")
    for i in range(warps):
        for j, work in enumerate(
            ("st.shared.b32 [%r0], %sum;", "ld.shared.b32 %r2, [%r1]; mad.lo.u32 %sum, %sum, 31, %r2;")
        ):
            k(work)
            if drop and j and i < warps - 1:
                k(f"setp.eq.u32 %p2, %warp, {warps - 1 - i}; @%p2 bra LEAVE;")
            k(f"mbarrier.arrive.release.cta.shared::cta.b64 %rd1, [%bar+{8 * j}];")
            k.wait(f"%bar+{8 * j}", f"{i % 2 if 'parity' in how else '%rd1'}{hint}", how)
    if drop:
        k("""bra DONE;
             LEAVE:
             mbarrier.arrive_drop.shared::cta.b64 _, [%bar]; mbarrier.arrive_drop.shared::cta.b64 _, [%bar+8];
             DONE:""")
    k("st.global.b32 [%out], %sum;")


def mbarrier_cases(suite: Suite) -> None:
    case = suite.case(
        "mbarrier_states", "One thread steps an mbarrier through its phases and tests it after each step."
    )
    mbarrier_script(case, "arrive", 3, ",".join(["arrive"] * 7))
    mbarrier_script(case, "count", 5, "arrive 2, arrive 3, arrive 5, arrive 4, arrive", test="try_wait")
    mbarrier_script(case, "pending", 9, "arrive.noComplete 2, arrive.noComplete 4, arrive 3, arrive.noComplete 1")
    mbarrier_script(case, "drop", 4, "arrive_drop, arrive 3, arrive 2, arrive_drop, arrive, arrive, arrive 2")
    mbarrier_script(
        case,
        "transactions",
        2,
        "arrive.expect_tx 64, arrive, complete_tx 48, complete_tx 16, expect_tx 32,"
        "complete_tx 32, arrive, expect_tx 8, arrive, complete_tx 8",
    )
    mbarrier_script(case, "reuse", 1, "arrive, inval, init 2, arrive, arrive", space="")
    case = suite.case(
        "mbarrier_warps", "Warps exchange data through mbarriers: each way to wait, arrive_drop, cp.async arrivals."
    )
    for how in ("test_wait", "test_wait.parity", "try_wait", "try_wait.parity"):
        mbarrier_rounds(case, how)
    mbarrier_rounds(case, "try_wait.parity", drop=True)
    cp_async(case, "cg", 16, finish="mbarrier.arrive")
    cp_async(case, "ca", 8, finish="mbarrier.arrive.noinc")
