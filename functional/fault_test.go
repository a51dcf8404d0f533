package functional_test

import (
	"context"
	"errors"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

func TestFaultsNameTheirCauseAndPlace(t *testing.T) {
	cases := map[string]struct {
		trial
		want []string
	}{
		"past the end": {trial{threads: 64, body: "st.u32 [%mine+12], 1;"},
			[]string{place(0), "out of bounds", `offset 256 of buffer "out"`, "kernel k", "thread (61,0,0)"}},
		"before the start":   {trial{body: "ld.u32 %r3, [%mine+-4];"}, []string{"out of bounds", `offset -4 of buffer "out"`}},
		"straddling the end": {trial{threads: 1, body: "ld.u64 %d0, [%out];"}, []string{"out of bounds", "8-byte"}},
		"misaligned":         {trial{body: "ld.v2.u32 {%r3, %r4}, [%mine];"}, []string{"misaligned", "thread (1,0,0)"}},
		"null":               {trial{body: "mov.b64 %d0, 0; ld.global.u32 %r3, [%d0+8];"}, []string{"null pointer", "0x8"}},
		"truncated pointer": {trial{body: "xor.b64 %d0, %out, 0x100000000000; ld.u32 %r3, [%d0];"},
			[]string{"outside every buffer"}},
		"one lane far away": {trial{body: "setp.eq.u32 %p0, %i, 9; selp.b64 %d0, 0, %mine, %p0; st.u32 [%d0], 1;"},
			[]string{"null pointer", "thread (9,0,0)"}},
		"shared": {trial{declarations: ".shared .u32 s[4];", body: "st.shared.u32 [s+16], 1;"},
			[]string{"out of bounds", "offset 16 of shared memory"}},
		"local":          {trial{body: ".local .u32 l[2]; st.local.u32 [l+8], 1;"}, []string{"out of bounds", "local memory"}},
		"local, of none": {trial{body: "ld.local.u32 %r3, [0];"}, []string{"out of bounds", "local memory"}},
		"constant": {trial{declarations: ".const .u32 c;", body: "cvta.const.u64 %d0, c; st.u32 [%d0], 1;"},
			[]string{"read-only"}},
		"trap":           {trial{blocks: 3, body: "setp.eq.u32 %p0, %i, 70; @%p0 trap;"}, []string{"trap", "block (2,0,0)", "thread (6,0,0)"}},
		"branch index":   {trial{body: "T: .branchtargets A; brx.idx %i, T; A: ret;"}, []string{"index is 1", "thread (1,0,0)"}},
		"call pointer":   {trial{body: "P: .callprototype _ (); call %out, (), P;"}, []string{"not the address of a function"}},
		"recursion":      {trial{declarations: ".func f() { call f; ret; }", body: "call f;"}, []string{"stack overflow"}},
		"alloca":         {trial{body: "alloca.u64 %d0, 1000000;"}, []string{"stack overflow"}},
		"barrier number": {trial{body: "bar.sync 16;"}, []string{"no barrier 16"}},
		"barriers": {trial{threads: 96, body: "setp.lt.u32 %p0, %i, 32; @%p0 bra A;\nbar.sync 1; ret;\nA: bar.sync 2;"},
			[]string{"deadlock", "warp 0 at " + place(2) + " waits at barrier 2, which 1 of 3", "warp 1, 2 at " + place(1)}},
		"member mask": {trial{body: "setp.lt.u32 %p0, %i, 16; @%p0 bra A;\nbar.warp.sync -1;\nA: bar.sync 0;"},
			[]string{"deadlock", place(1) + " waits for lanes 0x0000ffff"}},
		"spin": {trial{blocks: 4, body: "L: ld.volatile.u32 %r3, [%out+8]; setp.eq.u32 %p0, %r3, 0; @%p0 bra L;"},
			[]string{"deadlock", `spins forever on offset 8 of buffer "out"`, "3 other blocks"}},
		"spin in shared memory": {trial{declarations: ".shared .u32 s;",
			body: "L: ld.volatile.shared.u32 %r3, [s]; setp.eq.u32 %p0, %r3, 0; @%p0 bra L;"},
			[]string{"deadlock", "offset 0 of shared memory"}},
		"spin of more blocks than fit": {trial{blocks: 1100, threads: 1024,
			body: "L: ld.volatile.u32 %r3, [%out]; setp.eq.u32 %p0, %r3, 0; @%p0 bra L;"},
			[]string{"deadlock", "76 more cannot start"}},
		"endless loop": {trial{body: "\nL: bra L;", options: functional.Options{MaxInstructions: 1000}},
			[]string{place(1), "--max-instructions"}},
		"inlined source": {trial{declarations: `.file 1 "a.cu" .file 2 "b.h"`,
			body: ".loc 1 7 1\n.loc 2 30 1, function_name f, inlined_at 1 7 1\ntrap;"},
			[]string{"from b.h:30", "inlined at a.cu:7"}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { c.fails(t, c.want...) })
	}
}

func TestTheLowestFaultingBlockIsReported(t *testing.T) {
	for _, ordering := range []string{"", "atom.add.u32 %r4, [%out], 1; st.u32 [%mine], %r4;"} {
		for range 20 {
			// Block 17 dawdles, so later blocks fault first.
			_, err := trial{blocks: 400, options: functional.Options{Jobs: 8}, body: ordering + `
				setp.lt.u32 %p0, %r0, 17; @%p0 exit; setp.gt.u32 %p0, %r0, 17; @%p0 trap;
				L: add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, 20000; @%p0 bra L; trap;`}.try(t)
			if fault, ok := errors.AsType[*functional.Fault](err); !ok || fault.Block[0] != 17 {
				t.Fatalf("want a fault in block 17, got: %v", err)
			}
		}
	}
}

func TestCancellingStopsALaunch(t *testing.T) {
	device := functional.NewDevice(functional.Options{})
	module, err := device.Load("test.ptx", []byte(kernelText("", "L: bra L;")))
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Kernel("k")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	_, err = device.Run(ctx, functional.Launch{
		Kernel: kernel, Grid: functional.Dim{9, 1, 1}, Block: functional.Dim{1, 1, 1}, Params: make([]byte, 8),
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestBadCodeIsRefusedWithItsLine(t *testing.T) {
	for body, want := range map[string]string{
		"mvo.b32 %r3, 1;":                    `unknown instruction (did you mean "mov"?)`,
		"add.u32 %r3, %r4;":                  "more than 2 operands",
		"add.u32 %r3, %r4, 1, 2;":            "takes 3 operands, not 4",
		"add.rn.u32 %r3, %r4, 1;":            "modifier .rn",
		"add.b32 %r3, %r4, 1;":               "type .b32 is not allowed",
		"add %r3, %r4, 1;":                   "type is missing",
		"add.u64 %d0, %r4, 1;":               "%r4 is a .b32",
		"add.u32 %r3, %r77, 1;":              "%r77 is not declared",
		"add.u32 5, %r3, 1;":                 "must be a register",
		"add.u32 %r3, %r3, 1.5;":             "cannot be a .u32",
		"mov.u32 %r3, %ctaidx.x;":            `did you mean "%ctaid.x"`,
		"bra NOWHERE;":                       "no label NOWHERE",
		"ld.param.u32 %r3, [p+8];":           "past the 8 bytes",
		"st.param.u32 [p], 1;":               "read-only",
		"ld.u32 %r3, %out;":                  "must be an address",
		"@%r3 ret;":                          "%r3 is a .b32",
		"tcgen05.fence::before_thread_sync;": "Blackwell",
		"ld.v4.u32 {%r3, %r4}, [%out];":      "must have 4 elements",
		"cvt.f32.f64 %r3, %d0;":              ".rn",
	} {
		t.Run(body, func(t *testing.T) { trial{body: "\n" + body}.fails(t, place(1), want) })
	}
}

func TestOneBadKernelLeavesTheOthersUsable(t *testing.T) {
	trial{declarations: ".entry other() { frobnicate; } .func unused() { %%% }", body: "st.u32 [%mine], 4;"}.run(t).
		expect(t, func(int) uint32 { return 4 })
}

func TestReservedSharedMemoryIsThereOnlyForKernelsThatAskForIt(t *testing.T) {
	const use = " st.shared.u32 [%r3+8], 7; ld.shared.u32 %r4, [%r3+8]; st.global.u32 [%mine], %r4;"
	trial{body: "mov.u32 %r3, %reserved_smem_offset_1;" + use}.run(t).expect(t, always(7))
	trial{body: "mov.u32 %r3, 0;" + use}.fails(t, "out of bounds")
}
