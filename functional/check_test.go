package functional_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

// checked is a trial of two warps with a shared array s. %r3 points to the thread's own word of it, %r4 to that of the
// same lane in the other warp, and %r5 to that of the neighbouring lane. The body starts at place(3).
func checked(body string) trial {
	return trial{threads: 64, options: functional.Options{Check: true}, body: `.shared .align 16 .b32 s[80]; .local .b32 l[4];
		mov.u32 %r0, s; mad.lo.u32 %r3, %r2, 4, %r0; xor.b32 %r4, %r2, 32; mad.lo.u32 %r4, %r4, 4, %r0;
		xor.b32 %r5, %r2, 1; mad.lo.u32 %r5, %r5, 4, %r0; setp.lt.u32 %p0, %r2, 32; setp.eq.u32 %p1, %r2, 0;
		` + body}
}

func TestCheckFindsRaces(t *testing.T) {
	for name, test := range map[string]struct {
		body string
		want []string
	}{
		"read after write": {"st.shared.u32 [%r3], %r2;\n ld.shared.u32 %r6, [%r4];",
			[]string{place(3) + ": race in shared memory", "offset 128 of shared", "that read is at " + place(4), "thread (0,0,0)", "thread (32,0,0)"}},
		"write after read": {"st.shared.u32 [%r3], %r2; bar.sync 0;\n ld.shared.u32 %r6, [%r4];\n st.shared.u32 [%r3], 99;",
			[]string{"race", place(4), place(5)}},
		"two writes":           {"st.shared.u32 [s], %r2;", []string{"this write", "another thread's write"}},
		"part of a word":       {"@%p0 st.shared.u8 [s+1], 1;\n @!%p0 ld.shared.u16 %h0, [s];", []string{"race", place(3), place(4)}},
		"atomic against plain": {"@%p1 st.shared.u32 [s], 0;\n red.shared.add.u32 [s], 1;", []string{"race", place(3), place(4)}},
		"arriving orders nothing after it": {`@%p0 bra A; bar.sync 1, 64; ld.shared.u32 %r6, [%r4]; ret;
			A: bar.arrive 1, 64; st.shared.u32 [%r3], 1;`, []string{"race", place(3), place(4)}},
		"arms of a branch": {`and.b32 %r6, %r2, 1; setp.eq.u32 %p2, %r6, 0; @%p2 bra A;
			st.shared.u32 [%r3], 1; bra B;
			A: ld.shared.u32 %r6, [%r5]; B: add.u32 %r6, %r6, 1;`, []string{"race", place(4), place(5)}},
		"an asynchronous copy": {"@%p1 cp.async.ca.shared.global [s], [%out], 16; cp.async.wait_all;\n @!%p0 ld.shared.u32 %r6, [s+8];",
			[]string{"race", place(3), place(4)}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := checked(test.body)
			tr.fails(t, test.want...)
			tr.options.Check = false
			tr.run(t)
		})
	}
}

func TestCheckFindsRacesInAClusterUnlessItsBarrierOrdersThem(t *testing.T) {
	body := func(barrier string) trial {
		tr := checked(`st.shared.u32 [%r3], 1; ` + barrier + ` mov.u32 %r6, %cluster_ctarank; xor.b32 %r6, %r6, 1;
			mapa.shared::cluster.u32 %r6, %r3, %r6; ld.shared::cluster.u32 %r6, [%r6];`)
		tr.blocks, tr.cluster = 2, 2
		return tr
	}
	body("bar.sync 0;").fails(t, "race", "block (0,0,0)", "block (1,0,0)")
	body("barrier.cluster.arrive; barrier.cluster.wait;").run(t)
}

func TestCheckFindsUsesOfUnwrittenMemory(t *testing.T) {
	for name, test := range map[string]struct{ body, use, place string }{
		"stored":      {"ld.shared.u32 %r6, [%r3];\n add.u32 %r7, %r6, 1; st.global.u32 [%mine], %r7;", "the value that is stored", "of shared memory"},
		"local":       {"st.local.u32 [l], 1; ld.local.u32 %r6, [l+4];\n st.global.u32 [%mine], %r6;", "stored", "offset 4 of the thread's local"},
		"address":     {"ld.shared.u32 %r6, [s+8]; add.u32 %r6, %r6, %r0;\n ld.shared.u32 %r7, [%r6];", "the address", "offset 8 of shared"},
		"condition":   {"ld.shared.u32 %r6, [s]; setp.eq.u32 %p2, %r6, 7;\n @%p2 bra A; mov.u32 %r6, 1; A: mov.u32 %r7, 1;", "the condition", "offset 0"},
		"an element":  {"@%p1 st.shared.u32 [s], 1; bar.sync 0; ld.shared.v2.u32 {%r6, %r7}, [s];\n st.global.u32 [%mine], %r7;", "stored", "offset 4"},
		"a neighbour": {"mov.u32 %r6, 0; @%p1 ld.shared.u32 %r6, [s];\n shfl.sync.bfly.b32 %r7, %r6, 1, 31, -1; @!%p1 st.global.u32 [%mine], %r7;", "thread (1,0,0)", "offset 0"},
	} {
		t.Run(name, func(t *testing.T) {
			checked(test.body).fails(t, place(4)+": uninitialised memory", test.use, test.place, "that read is at "+place(3))
		})
	}
	checked("red.shared.add.u32 [s+4], 1;").fails(t, place(3), "offset 4 of shared memory, which was never written")
	checked("ld.shared.u32 %r6, [%r3]; st.local.u32 [l], %r6; ld.local.u32 %r7, [l]; st.global.u32 [%mine], %r7;").fails(t, "never written")
}

func TestCheckIsSilentOnCorrectKernels(t *testing.T) {
	const result = " st.global.u32 [%mine], %r6;"
	for name, body := range map[string]string{
		"a barrier":           "st.shared.u32 [%r3], %r2; bar.sync 0; ld.shared.u32 %r6, [%r4]; bar.sync 0; st.shared.u32 [%r3], 5;",
		"warp-synchronous":    "st.shared.u32 [%r3], %r2; ld.shared.u32 %r6, [%r5]; st.shared.u32 [%r3], %r6;",
		"a leader's write":    "@!%p0 ret; @!%p1 bra A; st.shared.u32 [s], 1; A: ld.shared.u32 %r6, [s];",
		"bytes of one word":   "shr.u32 %r6, %r2, 5; add.u32 %r6, %r6, %r0; st.shared.u8 [%r6], 1; ld.shared.u8 %r6, [%r6];",
		"the same value":      "st.shared.u32 [s], 7; ld.shared.u32 %r6, [s];",
		"atomics":             "@%p1 st.shared.u32 [s], 0; bar.sync 0; atom.shared.add.u32 %r6, [s], 1;",
		"a writer that exits": "@%p0 bra A; st.shared.u32 [%r3], 1; ret; A: bar.sync 0; ld.shared.u32 %r6, [%r4];",
		"a named barrier":     "@%p0 bra A; st.shared.u32 [%r3], 1; bar.arrive 1, 64; ret; A: bar.sync 1, 64; ld.shared.u32 %r6, [%r4];",
		"syncwarp in two arms": `and.b32 %r6, %r2, 1; setp.eq.u32 %p2, %r6, 0; @%p2 bra A; st.shared.u32 [%r3], 1; bar.warp.sync -1; bra B;
			A: bar.warp.sync -1; ld.shared.u32 %r6, [%r5]; B:`,
		"a flag": `@%p1 st.shared.u32 [s+256], 0; bar.sync 0; @%p0 bra A; st.shared.u32 [%r3], 1; st.volatile.shared.u32 [s+256], 1; ret;
			A: ld.volatile.shared.u32 %r6, [s+256]; setp.eq.u32 %p2, %r6, 0; @%p2 bra A; ld.shared.u32 %r6, [%r4];`,
		"an mbarrier": `@%p1 mbarrier.init.shared.b64 [s+256], 32; bar.sync 0; @%p0 bra A;
			st.shared.u32 [%r3], 1; mbarrier.arrive.shared.b64 _, [s+256]; ret;
			A: mbarrier.try_wait.parity.shared.b64 %p2, [s+256], 0; @!%p2 bra A; ld.shared.u32 %r6, [%r4];`,
		"a load that is not selected": "@%p0 st.shared.u32 [%r3], 1; ld.shared.u32 %r6, [%r3]; selp.u32 %r6, %r6, 0, %p0;",
		"a test that does not count": `@%p0 st.shared.u32 [%r3], 1; ld.shared.u32 %r7, [%r3]; setp.ne.u32 %p2, %r7, 0;
			and.pred %p2, %p2, %p0; @%p2 bra A; mov.u32 %r6, 1; A:`,
		"padding":        "st.shared.u8 [%r3], 1; ld.shared.u32 %r6, [%r3];",
		"a shuffle past": "mov.u32 %r6, 0; @%p1 ld.shared.u32 %r6, [s]; shfl.sync.idx.b32 %r6, %r6, 1, 31, -1;",
	} {
		t.Run(name, func(t *testing.T) {
			tr := checked(body + result)
			tr.blocks = 3
			tr.run(t)
		})
	}
}

func TestCheckFollowsWritesToGlobalMemoryAcrossLaunches(t *testing.T) {
	device := functional.NewDevice(functional.Options{Check: true})
	defer func() { _ = device.Close() }()
	module, err := device.Load("test.ptx", []byte(kernelText("", "ld.global.u32 %r3, [%mine]; st.global.u32 [%mine+4], %r3;")))
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Kernel("k")
	if err != nil {
		t.Fatal(err)
	}
	buffer, err := device.Allocate("out", 16)
	if err != nil {
		t.Fatal(err)
	}
	copyOn := func(word uint64) error {
		one, params := functional.Dim{1, 1, 1}, binary.LittleEndian.AppendUint64(nil, buffer.Address+4*word)
		_, err := device.Run(t.Context(), functional.Launch{Kernel: kernel, Grid: one, Block: one, Params: params})
		return err
	}
	device.MarkUnwritten(buffer)
	device.MarkWritten(buffer.Address, 4)
	if copyOn(1) == nil {
		t.Error("word 1 was used before it was written")
	}
	for word := range uint64(3) {
		if err := copyOn(word); err != nil {
			t.Error(err)
		}
	}
}

type dataRecording struct{ data []byte }

func (r *dataRecording) Block(int) functional.BlockObserver { return r }
func (r *dataRecording) Step(_ int, step *functional.Step)  { r.data = append(r.data, step.Data...) }
func (r *dataRecording) End() error                         { return nil }

func TestStepsCarryTheirDataOnRequest(t *testing.T) {
	var recorded dataRecording
	tr := trial{threads: 2, observer: &recorded, body: `add.u32 %r3, %i, 5; st.global.u8 [%out], %r3; prefetch.global.L2 [%out];
		atom.global.add.u32 %r4, [%out], 1; st.global.u32 [%out+4], %r4; red.global.add.u32 [%out], %r3; ld.global.u16 %h0, [%out];`}
	if tr.run(t); recorded.data != nil {
		t.Errorf("got %v without asking", recorded.data)
	}
	tr.values = true
	tr.run(t)
	want := []byte{
		5, 6, // st
		6, 0, 0, 0, 7, 0, 0, 0, // atom
		6, 0, 0, 0, 7, 0, 0, 0, // st
		5, 0, 0, 0, 6, 0, 0, 0, // red
		19, 0, 19, 0, // ld
	}
	if !slices.Equal(recorded.data, want) {
		t.Errorf("got %v, want %v", recorded.data, want)
	}
}
