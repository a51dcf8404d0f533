"""Clusters: their registers and barriers, and other blocks' shared memory."""

import numpy as np

from .bulk import integer_operands
from .kernel import Kernel
from .suite import Case, Suite
from .syntax import COMPLETE, V4, bits, dotted, vec


def to_next_block(k: Kernel, cluster: int, arriving: int) -> None:
    """Expects bytes on the block's barrier, and maps %s and %bar to %far and %far_bar in the next block."""
    k.barriers(1)
    k("fence.mbarrier_init.release.cluster;")
    k.sync(proxy=True)
    k(f"""add.u32 %next, %rank, 1; rem.u32 %next, %next, {cluster}; mapa.shared::cluster.u32 %far, %s, %next;
          mapa.shared::cluster.u32 %far_bar, %bar, %next;
          @%p1 mbarrier.arrive.expect_tx.shared::cta.b64 _, [%bar], {arriving};""")


def remote_async(case: Case, how: str, op: str, kind: str, cluster: int = 2) -> None:
    """Each block changes the next one's shared memory with bulk copies or reductions, st.async or red.async."""
    k = Kernel(case, dotted(how, op, kind, f"cluster{cluster}"), 32, cluster, cluster, shared=1024)
    contents = integer_operands(op)
    k.pointer("src", case.buffer(f"{k.name}_source", "u32", 256 * cluster, **contents), 1024)
    k.output("u32", 512)
    k.copy_in("%src", 1024)
    width = int(op[1]) if op.startswith("v") else 1
    size = width * bits(kind) // 8 if kind else 0
    to_next_block(k, cluster, 496 if "bulk" in how else 32 * size)
    if "bulk" in how:
        opcode = dotted("cp.reduce" if op else "cp", "async.bulk.shared::cluster.shared::cta", COMPLETE, op, kind)
        k(f"@%p1 {opcode} [%far+16], [%s+512], 496, [%far_bar];")
    else:
        values = k.registers("d", kind, width)
        k.types["d"] = kind if kind[0] == "f" else f"b{bits(kind)}"
        k(f"mad.wide.u32 %src, %t, {size}, %src; xor.b32 %r0, %t, 21; mad.lo.u32 %far, %r0, {size}, %far;")
        k.transfer("ld", "%src", values)
        opcode = dotted(
            "st.async.weak" if how == "st_async" else "red.async.relaxed.cluster", "shared::cluster", COMPLETE, op, kind
        )
        k(f"{opcode} [%far], {vec(values) if width > 1 else values[0]}, [%far_bar];")
    k.wait(how="try_wait.parity.acquire.cluster")
    k.copy_out(512)
    k.sync()


def cluster_registers(case: Case, grid: list[int], cluster: list[int] | None, declared: bool = False) -> None:
    """Each block's cluster registers; declared puts the size in the PTX instead of the launch."""
    sizes = ["x".join(map(str, part)) if part else "none" for part in (grid, cluster)]
    k = Kernel(case, dotted("grid", sizes[0], "cluster", sizes[1], declared and "declared"), 1, int(np.prod(grid)))
    k.launch["grid"] = grid
    if cluster and declared:
        k.directives += [".explicitcluster", f".reqnctapercluster {', '.join(map(str, cluster))}"]
    elif cluster:
        k.launch["cluster"] = cluster
    names = [
        f"{name}.{axis}" for name in ("clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid") for axis in "xyz"
    ]
    k(
        f"""mov.u32 %r0, %ctaid.z; mov.u32 %r1, %ctaid.y; mad.lo.u32 %r0, %r0, {grid[1]}, %r1;
            mad.lo.u32 %blk, %r0, {grid[0]}, %blk;"""
    )
    k.output("u32", 60)
    for i, name in enumerate([*names, "cluster_ctarank", "cluster_nctarank"]):
        k(f"mov.u32 %r0, %{name}; st.global.b32 [%out+{4 * i}], %r0;")
    k("mov.pred %p0, %is_explicit_cluster; selp.u32 %r0, 1, 0, %p0; st.global.b32 [%out+56], %r0;")


def distributed(case: Case, name: str, cluster: int, text: str, generic: bool = False) -> None:
    """Runs text with %far at this thread's 16 bytes in the next block and %v0-3 random, then dumps memory and %v0-3."""
    k = Kernel(case, dotted(name, generic and "generic", f"cluster{cluster}"), 32, 2 * cluster, cluster, shared=512)
    k.source(1024)
    k.output("u32", 1024)
    k.copy_in("%src", 512)
    k(f"""mad.wide.u32 %src, %t, 16, %src; ld.global.v4.b32 {V4}, [%src+512];
          add.u32 %next, %rank, 1; rem.u32 %next, %next, {cluster}; mad.lo.u32 %near, %t, 16, %s;""")
    if generic:
        k.types["far"] = "b64"
        k("cvt.u64.u32 %rd1, %near; cvta.shared.u64 %rd1, %rd1; mapa.u64 %far, %rd1, %next;")
    else:
        k("mapa.shared::cluster.u32 %far, %near, %next;")
    if "%bar" in text:
        k.barriers(32)
    k.sync()
    for i, part in enumerate(text.replace("SPACE", "" if generic else ".shared::cluster").split("WAIT")):
        if i:
            k.wait(how="try_wait.parity.acquire.cluster")
        k(part)
    k.sync()
    k(f"mad.wide.u32 %rd2, %t, 16, %out; st.global.v4.b32 [%rd2+512], {V4};")
    k.copy_out(512)


def remote_atomic(case: Case, op: str, kind: str, cluster: int, generic: bool = False) -> None:
    value = "%rd3" if bits(kind) == 64 else "%v0"
    setup = {
        "cas": f"ldSPACE.{kind} {value}, [%far]; and.b32 %v2, %v2, 1;" + "xor.b32 %v0, %v0, %v2;" * (value == "%v0")
    }
    operands = f"{value}, %v1" if op == "cas" else value
    text = "mov.b64 %rd3, {%v0, %v1};" * (value == "%rd3") + setup.get(op, "")
    text += f"atom.relaxed.clusterSPACE.{op}.{kind} {value}, [%far], {operands};" + "mov.b64 {%v0, %v1}, %rd3;" * (
        value == "%rd3"
    )
    distributed(case, dotted("atom", op, kind), cluster, text, generic)


def cluster_ring(case: Case, cluster: int, arrive: str, wait: str, threads: int = 96) -> None:
    """Values travel round the cluster, with work between each arrive and its wait."""
    k = Kernel(
        case, dotted("barrier", arrive, wait, f"cluster{cluster}"), threads, 2 * cluster, cluster, shared=8 * threads
    )
    k.output("u32", 4 * threads, 4)
    k(f"""mad.lo.u32 %sum, %blk, 1000, %t; mad.lo.u32 %near, %t, 4, %s; add.u32 %r0, %t, 33;
          rem.u32 %r0, %r0, {threads};
          mad.lo.u32 %r0, %r0, 4, %s; add.u32 %next, %rank, 1; rem.u32 %next, %next, {cluster};
          mapa.shared::cluster.u32 %far, %r0, %next;""")
    for at in (0, 4 * threads, 0):
        k(f"""st.shared.b32 [%near+{at}], %sum; {"fence.acq_rel.cluster;" * ("relaxed" in arrive)}
              barrier.cluster.{arrive}; mul.lo.u32 %sum, %sum, 31; barrier.cluster.{wait};
              ld.shared::cluster.b32 %r0, [%far+{at}]; add.u32 %sum, %sum, %r0;""")
    k("st.global.b32 [%out], %sum;")
    k.sync()


def cluster_register_cases(suite: Suite) -> None:
    case = suite.case("cluster_registers", "The cluster special registers, with and without clusters.")
    for grid, cluster, declared in (
        ([4, 1, 1], [2, 1, 1], False),
        ([4, 4, 2], [2, 2, 2], False),
        ([3, 2, 2], None, False),
        ([6, 2, 1], [3, 2, 1], True),
        ([2, 1, 1], [1, 1, 1], False),
    ):
        cluster_registers(case, grid, cluster, declared)


def cluster_cases(suite: Suite) -> None:
    case = suite.case(
        "cluster_barrier", "barrier.cluster with each ordering, and arrivals on another block's mbarrier."
    )
    cluster_ring(case, 2, "arrive", "wait")
    cluster_ring(case, 4, "arrive.release.aligned", "wait.acquire.aligned")
    cluster_ring(case, 8, "arrive.relaxed", "wait")
    distributed(
        case,
        "remote_arrive",
        4,
        f"""stSPACE.v4.b32 [%far], {V4}; mapa.shared::cluster.u32 %r0, %bar, %next;
        mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r0]; WAIT ld.shared.b32 %v1, [%near+8];""",
    )
    case = suite.case(
        "cluster_memory", "mapa, getctarank, and loads, stores and atomics on another block's shared memory."
    )
    for generic, cluster in ((False, 2), (True, 3)):
        distributed(case, "ld", cluster, f"ldSPACE.v4.b32 {V4}, [%far]; ldSPACE.s8 %v0, [%far+5];", generic)
        distributed(case, "st", cluster, "stSPACE.v2.b32 [%far+8], {%v0, %v1}; stSPACE.b16 [%far+2], %v2;", generic)
    distributed(case, "rank", 4, "getctarank.shared::cluster.u32 %v0, %far; getctarank.shared::cluster.u32 %v1, %near;")
    distributed(
        case,
        "rank",
        2,
        """getctarank.u64 %v0, %far; isspacep.shared::cluster %p0, %far; selp.u32 %v1, 1, 0, %p0;
        isspacep.shared::cta %p0, %far; selp.u32 %v2, 1, 0, %p0; cvta.to.shared::cluster.u64 %rd3, %far;
        ld.shared::cluster.b32 %v3, [%rd3];""",
        generic=True,
    )
    for op, kind, generic in (
        ("add", "u32", False),
        ("min", "s32", True),
        ("exch", "b64", False),
        ("cas", "b32", False),
    ):
        remote_atomic(case, op, kind, 2, generic)
    distributed(
        case,
        "red_contended",
        4,
        """mapa.shared::cluster.u32 %r0, %s, 1; redSPACE.add.u32 [%r0], %v0;
        redSPACE.max.u32 [%r0+4], %v1; redSPACE.xor.b32 [%r0+8], %v2;""",
    )
    case = suite.case("cluster_async", "st.async, red.async, and bulk copies and reductions into another block.")
    for how, op, kind, cluster in (
        ("st_async", "", "b32", 2),
        ("st_async", "", "b64", 2),
        ("st_async", "v4", "b32", 4),
        ("red_async", "add", "u32", 2),
        ("red_async", "min", "s32", 2),
        ("red_async", "inc", "u32", 2),
        ("bulk_copy", "", "", 4),
        ("bulk_reduce", "add", "u32", 2),
        ("bulk_reduce", "max", "s32", 2),
        ("bulk_reduce", "xor", "b32", 2),
    ):
        remote_async(case, how, op, kind, cluster)
