package functional_test

import (
	"slices"
	"testing"
)

func TestATryWaitThatCountsItsAttemptsSleepsAndThenTimesOut(t *testing.T) {
	// Warp 0 gives up after 50 attempts, and stores whether the phase ended.
	const waiter = `setp.eq.u32 %p0, %i, 0; @%p0 mbarrier.init.shared.b64 [full], 32; bar.sync 0;
		setp.ge.u32 %p1, %i, 32; @%p1 bra OTHER; mov.b32 %r3, 0;
		WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [full], 0; add.u32 %r3, %r3, 1;
		setp.lt.and.u32 %p3, %r3, 50, !%p2; @%p3 bra WAIT;
		selp.u32 %r4, 1000, %r3, %p2; st.u32 [%mine], %r4; exit; OTHER: `
	got, seen := sameAtAnyJobs(t, trial{declarations: tileAndBarrier, threads: 64,
		body: waiter + "mbarrier.arrive.shared.b64 _, [full];"})
	tests, writes := seen.masksAt(got.kernel, 0, 0, "mbarrier.try_wait"), awaited(seen.blocks[0].warps[0])
	if got.words[0] != 1000 || len(tests) != 1 || !slices.Equal(writes, []uint32{32}) {
		t.Errorf("got %d, with %d tests and waits for %v; want 1000, with one that waits for 32", got.words[0], len(tests), writes)
	}
	if got := (trial{declarations: tileAndBarrier, threads: 64, body: waiter + "exit;"}).run(t); got.words[0] != 50 {
		t.Errorf("with no arrivals the loop made %d attempts, want all 50", got.words[0])
	}
}
