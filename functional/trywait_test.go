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

func TestALoopThatBacksOffByTheClockKeepsOnlyItsLastPass(t *testing.T) {
	// Warp 0 gives up after a millisecond, and stores the flag that it last read.
	const waiter = `setp.eq.u32 %p0, %i, 0; @%p0 st.shared.u32 [full], 0; bar.sync 0;
		setp.ge.u32 %p1, %i, 32; @%p1 bra OTHER; mov.u32 %r2, %globaltimer_lo;
		WAIT: ld.volatile.shared.u32 %r4, [full]; setp.ne.u32 %p2, %r4, 0; @%p2 bra END;
		mov.u32 %r3, %globaltimer_lo; sub.u32 %r3, %r3, %r2; nanosleep.u32 %r3;
		setp.lt.u32 %p3, %r3, 1000000; @%p3 bra WAIT;
		END: add.u32 %r4, %r4, 1; st.u32 [%mine], %r4; exit; OTHER: `
	got, seen := sameAtAnyJobs(t, trial{declarations: tileAndBarrier, threads: 64,
		body: waiter + "setp.eq.u32 %p0, %i, 32; @%p0 st.volatile.shared.u32 [full], 6;"})
	polls, writes := seen.masksAt(got.kernel, 0, 0, "ld.volatile"), awaited(seen.blocks[0].warps[0])
	if got.words[0] != 7 || len(polls) != 1 || !slices.Equal(writes, []uint32{1}) {
		t.Errorf("got %d, with %d polls and waits for %v; want 7, with one that waits for 1", got.words[0], len(polls), writes)
	}
	if got := (trial{declarations: tileAndBarrier, threads: 64, body: waiter + "exit;"}).run(t); got.words[0] != 1 {
		t.Errorf("with no write the loop must time out and store 1, not %d", got.words[0])
	}
}
