"""cp.async."""

from itertools import product

from .kernel import Kernel
from .suite import Case, Suite
from .syntax import dotted


def cp_async(case: Case, cache: str, size: int, source: str = "all", hint: str = "", finish: str = "wait_all") -> None:
    """Thread t copies piece t to place (5t + 3) mod 64; source is all, a size, "register" or "ignore"."""
    k = Kernel(case, dotted("cp_async", cache, size, f"src_{source}", hint, finish), 64, shared=1024)
    k.source(1024)
    k.output("u32", 1024, values=[7])
    k.fill(1024)
    if "mbarrier" in finish:
        k.barriers(64)
    k.sync()
    k(
        f"mad.lo.u32 %r0, %t, 5, 3; and.b32 %r0, %r0, 63; mad.lo.u32 %r0, %r0, {size}, %s;"
        f"mad.wide.u32 %src, %t, {size}, %src;"
    )
    k(
        {"register": f"rem.u32 %r1, %t, {size + 1};", "ignore": "rem.u32 %r1, %t, 3; setp.eq.u32 %p2, %r1, 0;"}.get(
            source, ""
        )
    )
    extra = {"all": "", "register": ", %r1", "ignore": ", %p2"}.get(source, f", {source}")
    if "cache_hint" in hint:
        k("createpolicy.fractional.L2::evict_first.b64 %rd1, 1.0;")
        extra += ", %rd1"
    k(f"{dotted('cp.async', cache, 'shared.global', hint)} [%r0], [%src], {size}{extra};")
    if "mbarrier" in finish:
        k(f"cp.async.{finish}.shared.b64 [%bar];" + "mbarrier.arrive.shared.b64 _, [%bar];" * ("noinc" not in finish))
        k.wait()
    else:
        k("cp.async.wait_all;" if finish == "wait_all" else "cp.async.commit_group; cp.async.wait_group 0;")
        k.sync()
    k.copy_out(1024)


def cp_async_ring(case: Case, stages: int, rounds: int = 7) -> None:
    """A ring of groups, the last ones empty; each round hashes a word that another warp copied."""
    k = Kernel(case, f"cp_async_ring{stages}", 64, 2, shared=1024 * stages)
    k.source(1024 * rounds)
    k.output("u32", 256, 4)
    k("mad.wide.u32 %src, %t, 16, %src; mad.lo.u32 %r0, %t, 16, %s; xor.b32 %r1, %r0, 532; mov.u32 %sum, 0;")
    for i in range(rounds + stages - 1):
        k(f"cp.async.cg.shared.global [%r0+{i % stages * 1024}], [%src+{i * 1024}], 16;" * (i < rounds))
        k("cp.async.commit_group;")
        if i >= stages - 1:
            k(f"""cp.async.wait_group {stages - 1}; bar.sync 0; ld.shared.b32 %r2, [%r1+{(i + 1) % stages * 1024}];
                  mad.lo.u32 %sum, %sum, 31, %r2; bar.sync 0;""")
    k("st.global.b32 [%out], %sum;")


def cp_async_cases(suite: Suite) -> None:
    case = suite.case("cp_async", "cp.async: sizes, zero fill, hints, and rings of groups.")
    for (cache, size), source in product((("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)), ("all", "register")):
        cp_async(case, cache, size, source)
    cp_async(case, "cg", 16, "0", finish="wait_group")
    cp_async(case, "ca", 16, "12", "L2::128B", "wait_group")
    cp_async(case, "cg", 16, "ignore")
    cp_async(case, "cg", 16, hint="L2::cache_hint")
    cp_async_ring(case, 2)
    cp_async_ring(case, 4)
