"""Warp-specialised GEMMs that use TMA, mbarriers and wgmma together."""

from .kernel import Kernel
from .suite import Case, Suite
from .syntax import COMPLETE, bits, dotted, vec
from .wgmma import WIDE, describe


def pipeline(case: Case, kind: str, n: int, stages: int, rounds: int, cluster: int | None = None) -> None:
    """A 128 x n GEMM tile per block: one warpgroup feeds a ring with TMA, two consume it with wgmma.

    In a cluster each block multicasts its share of B, and consumers free a stage in every block.
    """
    blocks, depth, stage = cluster or 1, 1024 // bits(kind), (128 + n) * 128
    k = Kernel(
        case,
        dotted("pipeline", kind, f"n{n}", f"stages{stages}", cluster and f"cluster{cluster}"),
        384,
        blocks,
        cluster,
        stages * stage,
        dynamic=True,
    )
    k.directives += [".maxntid 384, 1, 1", ".minnctapersm 1"]
    for name, rows, box in (("a", 128 * blocks, 128), ("b", n, n // blocks)):
        buffer = case.buffer(f"{k.name}_{name}", kind, rows * depth * rounds, uniform=[-1, 1])
        k.tensormap(
            f"{name}_map",
            buffer=buffer,
            dims=[depth * rounds, rows],
            strides=[128 * rounds],
            box=[depth, box],
            swizzle=128,
        )
    k.output("f32", 512 * n)
    k.barriers(*[1] * stages, *[2 * blocks] * stages)
    k("fence.mbarrier_init.release.cluster;")
    k.sync(proxy=True)
    ring = f"""rem.u32 %slot, %round, {stages}; div.u32 %phase, %round, {stages}; and.b32 %phase, %phase, 1;
               mad.lo.u32 %full, %slot, 8, %bar; add.u32 %empty, %full, {8 * stages};
               mad.lo.u32 %stage, %slot, {stage}, %s;"""
    again = f"add.u32 %round, %round, 1; setp.lt.u32 %p2, %round, {rounds}; @%p2 bra"
    load = f"cp.async.bulk.tensor.2d.shared::cluster.global.{COMPLETE}"
    k(f"""mov.u32 %round, 0; shr.u32 %group, %t, 7; setp.ne.u32 %p2, %group, 0; @%p2 bra CONSUMER;
          setmaxnreg.dec.sync.aligned.u32 40; setp.ge.u32 %p2, %t, 32; @%p2 bra DONE;
          elect.sync _|%p2, 0xFFFFFFFF; @!%p2 bra DONE;
          PRODUCE:
          {ring} xor.b32 %phase, %phase, 1;""")
    k.wait("%empty", "%phase")
    k(f"""mbarrier.arrive.expect_tx.shared::cta.b64 _, [%full], {stage}; mul.lo.u32 %column, %round, {depth};
          shl.b32 %row, %blk, 7; {load} [%stage], [%a_map, {{%column, %row}}], [%full];
          mul.lo.u32 %row, %blk, {n // blocks}; mad.lo.u32 %stage, %row, 128, %stage;""")
    k.types["mask"] = "b16"
    k(
        f"mov.b16 %mask, {2**blocks - 1};"
        f"{load}.multicast::cluster [%stage+16384], [%b_map, {{%column, %row}}], [%full], %mask;"
        if cluster
        else f"{load} [%stage+16384], [%b_map, {{%column, %row}}], [%full];"
    )
    result, operand = k.registers("d", "f32", n // 2), "tf32" if kind == "f32" else kind
    k(f"{again} PRODUCE; bra DONE;\nCONSUMER:\nsetmaxnreg.inc.sync.aligned.u32 232; and.b32 %member, %t, 127;")
    k("".join(f"mov.f32 {register}, 0f00000000;" for register in result) + f"\nCONSUME:\n{ring}")
    k.wait("%full", "%phase")
    k("bar.warp.sync 0xFFFFFFFF; sub.u32 %r1, %group, 1; mad.lo.u32 %r1, %r1, 8192, %stage;add.u32 %r2, %stage, 16384;")
    describe(k, "%rd1", "%r1", WIDE)
    describe(k, "%rd2", "%r2", WIDE)
    k("wgmma.fence.sync.aligned;")
    for step in range(4):
        k("add.u64 %rd1, %rd1, 2; add.u64 %rd2, %rd2, 2;" * bool(step))
        k(
            f"wgmma.mma_async.sync.aligned.m64n{n}k{depth // 4}.f32.{operand}.{operand} "
            f"{vec(result)}, %rd1, %rd2, 1, 1, 1" + ", 0, 0" * (bits(kind) == 16) + ";"
        )
    k(
        f"wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; bar.sync %group, 128;"
        f"setp.lt.u32 %p2, %member, {blocks};"
    )
    k(
        "@%p2 mapa.shared::cluster.u32 %empty, %empty, %member;"
        "@%p2 mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%empty];"
        if cluster
        else "@%p2 mbarrier.arrive.shared::cta.b64 _, [%empty];"
    )
    k(f"{again} CONSUME; sub.u32 %r0, %t, 128; mad.wide.u32 %out, %r0, {2 * n}, %out;")
    k.transfer("st", "%out", result)
    k("DONE:\n" + "barrier.cluster.arrive; barrier.cluster.wait;" * bool(cluster))


def pipeline_cases(suite: Suite) -> None:
    case = suite.case(
        "pipeline", "A warp-specialised GEMM: setmaxnreg, elect, TMA, mbarrier rings and wgmma.", "sm_90a"
    )
    pipeline(case, "f16", 32, 3, 8)
    case = suite.case(
        "pipeline_cluster", "A warp-specialised GEMM in a cluster: multicast and remote arrivals.", "sm_90a"
    )
    pipeline(case, "bf16", 16, 2, 5, cluster=2)
