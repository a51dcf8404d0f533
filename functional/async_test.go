package functional_test

import (
	"slices"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

const tileAndBarrier = ".shared .align 16 .b8 tile[256]; .shared .align 8 .b64 full;"

func TestAPhaseIsRecordedAsTheEventsThatEndIt(t *testing.T) {
	// Warp 1 arrives with all its lanes, twice; warp 0 waits for each phase, the first time before it has begun.
	got, seen := sameAtAnyJobs(t, trial{declarations: tileAndBarrier, threads: 64, body: `
		setp.eq.u32 %p0, %i, 0; @%p0 mbarrier.init.shared.b64 [full], 32; bar.sync 0; setp.lt.u32 %p1, %i, 32; mov.b32 %r3, 0;
		ROUND: @%p1 bra WAIT; mbarrier.arrive.shared.b64 _, [full]; bra NEXT;
		WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [full], %r3; @!%p2 bra WAIT;
		NEXT: bar.sync 0; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 2; @%p2 bra ROUND;`})
	if writes := awaited(seen.blocks[0].warps[0]); !slices.Equal(writes, []uint32{32, 64}) {
		t.Errorf("the waits are for %v events, want [32 64]", writes)
	}
	if tests := seen.masksAt(got.kernel, 0, 0, "mbarrier.try_wait"); len(tests) != 2 {
		t.Errorf("%d tests were recorded, want only the 2 that passed", len(tests))
	}
}

func TestCopiesPadWithZerosAndNeedNoAddressForNothing(t *testing.T) {
	// Lane i copies i%5 bytes of its own word. Those that copy none point nowhere.
	got := trial{declarations: tileAndBarrier, body: `
		st.u32 [%mine], 0x44332211; rem.u32 %r3, %i, 5; setp.eq.u32 %p0, %r3, 0; selp.b64 %d0, 0, %mine, %p0;
		mov.u32 %r4, tile; mad.lo.u32 %r4, %i, 4, %r4; st.shared.u32 [%r4], -1;
		cp.async.ca.shared.global [%r4], [%d0], 4, %r3; cp.async.wait_all; ld.shared.u32 %r5, [%r4]; st.u32 [%mine], %r5;`}.run(t)
	got.expect(t, func(i int) uint32 { return uint32(0x44332211 & (uint64(1)<<(i%5*8) - 1)) })
}

func TestClusterBlocksSeeEachOther(t *testing.T) {
	got, _ := sameAtAnyJobs(t, trial{declarations: tileAndBarrier, blocks: 12, cluster: 4, threads: 1, body: `
		st.shared.u32 [tile], %i; barrier.cluster.arrive; barrier.cluster.wait;
		mov.u32 %r3, %cluster_ctarank; xor.b32 %r3, %r3, 3; mapa.shared::cluster.u32 %r4, tile, %r3;
		ld.shared::cluster.u32 %r5, [%r4]; st.u32 [%mine], %r5; barrier.cluster.arrive; barrier.cluster.wait;`})
	if got.expect(t, func(i int) uint32 { return uint32(i ^ 3) }); got.ResidentBlocks != 4 {
		t.Errorf("%d blocks had to be resident, want the cluster's 4", got.ResidentBlocks)
	}
}

func TestABulkCopyIsReportedWithItsBarrier(t *testing.T) {
	var seen recording
	trial{declarations: tileAndBarrier, threads: 1, words: 64, observer: &seen, body: `
		mbarrier.init.shared.b64 [full], 1; mbarrier.arrive.expect_tx.shared.b64 _, [full], 128;
		cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%out+64], 128, [full];
		W: mbarrier.test_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra W;`}.run(t)
	steps := seen.blocks[0].warps[0]
	if len(steps[0].Transfers) != 1 {
		t.Fatalf("got the transfers %+v, want one", steps[0].Transfers)
	}
	got := steps[0].Transfers[0]
	if got.Kind != functional.GlobalToShared || got.Bytes != 128 || got.Box.RowBytes != 128 || got.Box.Address%512 != 64 ||
		got.Blocks != 1 || got.Barrier != 1024+256 || !slices.Equal(awaited(steps), []uint32{2}) {
		t.Errorf("got %+v, and waits for %v events", got, awaited(steps))
	}
}

func TestMisusedBarriersAndCopiesFault(t *testing.T) {
	const start = "mbarrier.init.shared.b64 [full], 2; "
	for body, want := range map[string][]string{
		start + "mbarrier.arrive.expect_tx.shared.b64 _, [full], 48; W: mbarrier.try_wait.parity.shared.b64 %p0, [full], 0; @!%p0 bra W;": {
			"deadlock", "offset 256 of shared memory", "lacks 1 of 2 arrivals and 48 bytes"},
		start + "mbarrier.arrive.shared.b64 _, [full], 3;":                {"3 arrivals are too many"},
		start + "mbarrier.arrive.noComplete.shared.b64 %d0, [full], 2;":   {".noComplete"},
		"mbarrier.arrive.shared.b64 _, [full];":                           {"not been initialised"},
		"mbarrier.init.b64 [%out], 1;":                                    {"must be in shared memory"},
		"mbarrier.init.shared.b64 [full], 0;":                             {"from 1 to"},
		"cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 8;":  {"multiple of 16"},
		"cp.async.bulk.global.shared::cta.bulk_group [%out], [tile], 32;": {"out of bounds", `buffer "out"`},
		"barrier.cluster.arrive; barrier.cluster.wait; mapa.shared::cluster.u32 %r3, tile, 1; ld.shared::cluster.u32 %r3, [%r3];": {
			"out of bounds"},
	} {
		trial{declarations: tileAndBarrier, threads: 1, words: 4, body: "ld.shared.u32 %r9, [tile]; " + body}.fails(t, want...)
	}
	trial{blocks: 2, cluster: 2, body: `setp.eq.u32 %p0, %r0, 0; @%p0 bra A;
		L: ld.volatile.u32 %r3, [%out]; setp.eq.u32 %p0, %r3, 0; @%p0 bra L; A: barrier.cluster.arrive; barrier.cluster.wait;`,
	}.fails(t, "block (0,0,0): warp 0", "cluster's barrier, which 1 of 2 warps", "block (1,0,0): warp 0")
	trial{blocks: 3, cluster: 2}.fails(t, "does not divide")
}
