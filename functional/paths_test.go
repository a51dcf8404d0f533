package functional_test

import (
	"slices"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

func TestLanesMeetAgain(t *testing.T) {
	const all = 0xFFFFFFFF
	cases := map[string]struct {
		declarations, body string
		want               []uint32
	}{
		"after a diamond": {body: `setp.lt.u32 %p0, %i, 5; @%p0 bra A; mov.b32 %r3, 1; bra B; A: mov.b32 %r3, 2; B:`,
			want: []uint32{all}},
		"after a loop of unequal trips": {body: `mov.b32 %r3, 0; L: add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, %i; @%p0 bra L;`,
			want: []uint32{all}},
		"despite an early return in one arm": {
			body: `setp.lt.u32 %p0, %i, 8; @%p0 bra B; setp.eq.u32 %p1, %i, 31; @%p1 bra END; mov.b32 %r3, 1; B:`,
			want: []uint32{all >> 1}},
		"despite an exit in one arm": {
			body: `setp.lt.u32 %p0, %i, 8; @%p0 bra B; setp.eq.u32 %p1, %i, 31; @%p1 exit; mov.b32 %r3, 1; B:`,
			want: []uint32{all >> 1}},
		"after returns from different places": {
			declarations: `.func f(.reg .u32 x) { .reg .pred p; setp.lt.u32 p, x, 3; @p ret; add.u32 x, x, 1; ret; }`,
			body:         `call f, (%i);`, want: []uint32{all}},
		"after a table of branches": {
			body: `T: .branchtargets A, B, C; rem.u32 %r3, %i, 3; brx.idx %r3, T; A: bra D; B: bra D; C: mov.b32 %r3, 0; D:`,
			want: []uint32{all}},
		"in each trip of a loop that only returns leave": {
			body: `mov.b32 %r4, 0; L: setp.eq.u32 %p1, %r4, 2; @%p1 bra END; setp.lt.u32 %p0, %i, 5; @%p0 bra B;
				mov.b32 %r3, 1; B: st.u32 [%mine], %r3; add.u32 %r4, %r4, 1; bra L;`,
			want: []uint32{all, all}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var seen recording
			got := trial{declarations: c.declarations, body: c.body + " st.u32 [%mine], %r3; END: ret;", observer: &seen}.run(t)
			if masks := seen.masksAt(got.kernel, 0, 0, "st."); !slices.Equal(masks, c.want) {
				t.Errorf("the store ran with masks %x, want %x", masks, c.want)
			}
		})
	}
}

func TestRegistersKeepTheirValuesWhereStorageIsShared(t *testing.T) {
	// %r5 is read before it is written, %r6 is live round the loop, and %r7 is written only under a guard.
	got := trial{blocks: 3, options: functional.Options{Jobs: 1}, body: `
		mov.b32 %r4, 0; mov.b32 %r6, %i; setp.lt.u32 %p1, %i, 0;
		L: add.u32 %r8, %r6, %r5; mov.b32 %r5, 100; @%p1 mov.b32 %r7, 9; add.u32 %r9, %r8, %r7; xor.b32 %r10, %r9, 0;
		st.u32 [%mine], %r10; add.u32 %r4, %r4, 1; setp.lt.u32 %p0, %r4, 2; @%p0 bra L;`}.run(t)
	got.expect(t, func(i int) uint32 { return uint32(i + 100) })
}

func TestNothingIsLeftFromTheBlockBefore(t *testing.T) {
	got := trial{
		declarations: ".shared .u32 s;", blocks: 4, options: functional.Options{Jobs: 1},
		body: `.local .u32 l; ld.shared.u32 %r3, [s]; ld.local.u32 %r4, [l]; add.u32 %r3, %r3, %r4; add.u32 %r3, %r3, %r5;
			st.u32 [%mine], %r3; mov.b32 %r5, 7; bar.sync 0; st.shared.u32 [s], %r5; st.local.u32 [l], %r5;`,
	}.run(t)
	got.expect(t, func(int) uint32 { return 0 })
}

func TestAWarpArrivesWhenItsLastLanesDo(t *testing.T) {
	var seen recording
	trial{threads: 64, observer: &seen, body: `
		setp.ge.u32 %p0, %i, 40; @%p0 bra LEAVE; barrier.sync 3; bra END; LEAVE: st.u32 [%mine], 1; exit; END: st.u32 [%mine], 2;`,
	}.run(t)
	for warp := range 2 {
		var arrivals []functional.Arrival
		for _, step := range seen.blocks[0].warps[warp] {
			if step.Arrival.Kind != functional.NoArrival {
				arrivals = append(arrivals, step.Arrival)
			}
		}
		if want := []functional.Arrival{{Kind: functional.ArriveAndWait, Barrier: 3}}; !slices.Equal(arrivals, want) {
			t.Errorf("warp %d arrived as %v, want %v", warp, arrivals, want)
		}
	}
}

func TestACountedBarrierDoesNotWaitForExitedWarps(t *testing.T) {
	trial{threads: 64, body: `setp.ge.u32 %p0, %i, 32; @%p0 exit; bar.sync 1, 64; st.u32 [%mine], 1;`}.run(t).
		expect(t, func(i int) uint32 { return uint32(1 - i/32) })
}

func TestCountsIncludeEveryActiveLane(t *testing.T) {
	// Six instructions of the harness, two here, then the return: once for the lanes that branch, once after the move.
	got := trial{threads: 40, body: `setp.lt.u32 %p0, %i, 4; @%p0 bra END; mov.b32 %r3, 0; END: ret;`}.run(t)
	if want := (functional.Result{ResidentBlocks: 1, WarpInstructions: 11 + 10, ThreadInstructions: 40*9 + 36}); got.Result != want {
		t.Errorf("got %+v, want %+v", got.Result, want)
	}
}

func TestLanesThatStayInALoopMeetInEachIteration(t *testing.T) {
	// Odd lanes take a detour, in which lane 2n+1 breaks out in iteration n.
	var steps recording
	got := trial{observer: &steps, body: `and.b32 %r3, %i, 1; setp.eq.u32 %p0, %r3, 0; shr.u32 %r4, %i, 1; mov.u32 %r5, 0;
		LOOP: @%p0 bra SKIP;
		setp.eq.u32 %p1, %r5, %r4; @%p1 bra BREAK;
		SKIP: add.u32 %r5, %r5, 1; setp.lt.u32 %p2, %r5, 3; @%p2 bra LOOP;
		bra AFTER;
		BREAK: sub.u32 %r5, %r5, 100;
		AFTER: st.global.u32 [%mine], %r5;`}.run(t)
	for prefix, want := range map[string][]uint32{
		"add.u32": {^uint32(0b10), ^uint32(0b1010), ^uint32(0b101010)}, "sub.u32": {0b10, 0b1000, 0b100000}, "st.global": {^uint32(0)},
	} {
		if masks := steps.masksAt(got.kernel, 0, 0, prefix); !slices.Equal(masks, want) {
			t.Errorf("%s ran with the masks %x, want %x", prefix, masks, want)
		}
	}
}

// Debug builds store to the stack in every loop, so that no pass can be forgotten.
func TestLanesThatWaitApartDoNotSlowEachOther(t *testing.T) {
	trial{declarations: `.global .u32 turn; .func await(.reg .u32 wanted) { .local .u32 spilled; .reg .u32 seen; .reg .pred p;
		again: st.local.u32 [spilled], 0; ld.volatile.u32 seen, [turn]; setp.ne.u32 p, seen, wanted; @p bra again; }`,
		options: functional.Options{MaxInstructions: 200_000},
		body:    "call await, (%i); red.add.u32 [turn], 1; call await, (32); ld.volatile.u32 %r1, [turn]; st.u32 [%mine], %r1;",
	}.run(t).expect(t, func(int) uint32 { return 32 })
}
