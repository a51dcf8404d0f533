package functional_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

const builtinPrototypes = `.extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 list);
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
.extern .func (.param .b64 r) malloc(.param .b64 bytes);
.extern .func free(.param .b64 at);`

// cString declares a variable that holds a text.
func cString(name, text string) string {
	numbers := strings.ReplaceAll(fmt.Sprintf("% #x", text+"\x00"), " ", ",")
	return ".global .b8 " + name + "[] = {" + numbers + "};"
}

// printing passes %i, 2.5 and the text "word" to a format, and stores what printf returns.
func printing(format string, out io.Writer) trial {
	return trial{
		declarations: builtinPrototypes + cString("format", format) + cString("word", "word"),
		options:      functional.Options{Stdout: out},
		body: `.local .align 8 .b8 list[256]; .param .b64 a, b; .param .b32 r;
			st.local.u32 [list], %i; st.local.f64 [list+8], 2.5; cvta.global.u64 %d1, word; st.local.u64 [list+16], %d1;
			cvta.global.u64 %d1, format; st.param.b64 [a], %d1; cvta.local.u64 %d1, list; st.param.b64 [b], %d1;
			call (r), vprintf, (a, b); ld.param.b32 %r3, [r]; st.u32 [%mine], %r3;`,
	}
}

func TestPrintfGoesInThreadOrder(t *testing.T) {
	const blocks = 40
	var got, want strings.Builder
	for i := range blocks * functional.Lanes {
		fmt.Fprintf(&want, "%d 2.50 wo 100%%\n", i)
	}
	tr := printing("%d %.2f %.2s 100%%\n", &got)
	tr.blocks, tr.options.Jobs = blocks, 4
	if tr.run(t).expect(t, func(int) uint32 { return 3 }); got.String() != want.String() {
		t.Errorf("printed:\n%s", &got)
	}
}

func TestPrintfWithoutFormat(t *testing.T) {
	trial{declarations: builtinPrototypes, body: "call (%r3), vprintf, (0, 0); st.u32 [%mine], %r3;"}.
		run(t).expect(t, func(int) uint32 { return 1<<32 - 1 })
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestPrintfFaults(t *testing.T) {
	printing("%d %s", nil).fails(t, "invalid address", "vprintf")
	printing(strings.Repeat("%d", 33), nil).fails(t, "at most 32 arguments")
	printing("%d", fullDisk{}).fails(t, "printf: the disk is full")
	trial{declarations: builtinPrototypes, body: "call vprintf, (0);"}.fails(t, "takes 2 scalar arguments")
}

func TestFailedAssertion(t *testing.T) {
	trial{
		declarations: builtinPrototypes + cString("what", "i != 7") + cString("file", "a.cu") + cString("in", "void k()"),
		body: `cvta.global.u64 %d1, what; cvta.global.u64 %d2, file; cvta.global.u64 %d3, in;
			setp.eq.u32 %p1, %i, 7; @%p1 call __assertfail, (%d1, %d2, 19, %d3, 1);`,
	}.fails(t, "assertion `i != 7` failed at a.cu:19 in void k()", "thread (7,0,0)")
}

func TestMallocGoesInThreadOrderUntilFull(t *testing.T) {
	const each, fitting = 64 << 10, 128
	got := trial{
		declarations: builtinPrototypes, blocks: 6, options: functional.Options{Jobs: 4},
		body: `call (%d1), malloc, (65536); setp.ne.u64 %p1, %d1, 0; @%p1 st.u32 [%d1+65532], %i; st.u32 [%mine], %d1;`,
	}.run(t)
	got.expect(t, func(i int) uint32 {
		if i >= fitting {
			return 0
		}
		return got.words[0] + uint32(i)*each
	})
	if got.words[fitting-1] == 0 {
		t.Error("the heap is too small")
	}
}

func TestFree(t *testing.T) {
	const once = "call (%d1), malloc, (262144); call free, (0); call free, (%d1);"
	trial{
		declarations: builtinPrototypes, blocks: 3,
		body: once + "setp.ne.u64 %p1, %d1, 0; selp.u32 %r3, 1, 0, %p1; st.u32 [%mine], %r3;",
	}.run(t).expect(t, func(int) uint32 { return 1 })
	trial{declarations: builtinPrototypes, body: once + "call free, (%d1);"}.fails(t, "invalid free", "already freed")
	trial{declarations: builtinPrototypes, body: "call free, (%out);"}.fails(t, "invalid free")
}

func TestHeapSize(t *testing.T) {
	device := functional.NewDevice(functional.Options{})
	t.Cleanup(func() { _ = device.Close() })
	module, err := device.Load("test.ptx", []byte(".version 8.8\n.target sm_90\n.address_size 64\n"+builtinPrototypes+
		".entry k() { .reg .b64 d; call (d), malloc, (12000000); st.u32 [d], 1; }"))
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Kernel("k")
	if err != nil {
		t.Fatal(err)
	}
	launch := functional.Launch{Kernel: kernel, Grid: functional.Dim{1, 1, 1}, Block: functional.Dim{1, 1, 1}}
	if _, err := device.Run(t.Context(), launch); err == nil || !strings.Contains(err.Error(), "null pointer") {
		t.Errorf("with the default heap: %v", err)
	}
	if err := device.SetHeapBytes(16 << 20); err != nil || device.HeapBytes() != 16<<20 {
		t.Fatal(device.HeapBytes(), err)
	}
	if _, err := device.Run(t.Context(), launch); err != nil {
		t.Error(err)
	}
	if device.SetHeapBytes(32<<20) == nil {
		t.Error("a heap in use changed its size")
	}
}

func TestAlignedMalloc(t *testing.T) {
	trial{
		declarations: ".extern .func (.param .b64 r) __cuda_syscall_aligned_malloc(.param .b64 a, .param .b64 b);",
		body: `call (%d1), __cuda_syscall_aligned_malloc, (10, 4096); st.u8 [%d1+9], 1;
			and.b64 %d1, %d1, 4095; st.u32 [%mine], %d1;`,
	}.run(t).expect(t, func(int) uint32 { return 0 })
}
