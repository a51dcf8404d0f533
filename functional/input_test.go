package functional_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

// numbered repeats a format whose verbs all take the number of the repetition.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimitsAreMetBeforeMuchIsAllocated(t *testing.T) {
	const mostBytes = 100 << 20
	recursive := ".func f() { .reg .b64 x<2000>;" + numbered(2000, "mov.u64 x%d, %%clock64;") + "call f;" +
		numbered(2000, "st.u64 [0], x%d;") + "}"
	for _, c := range []struct{ declarations, body, want string }{
		{"", ".reg .b32 x<2000000000>;", "the limit is 4194304"},
		{"", strings.Repeat("{", 1e5) + strings.Repeat("}", 1e5), "the limit is 256"},
		{"", "mov.u32 %r0, " + strings.Repeat("-", 1e5) + "1;", "the limit is 256"},
		{".global .b8 g[1<<40];", "", "the limit is 68719476736 bytes"},
		{numbered(1e4, ".global .b8 g%d_<4000>;"), "", "the limit for all ranges together is 65536"},
		{"", "to: .branchtargets " + strings.Repeat("L<60000>, ", 1e4) + "L;", "the limit for all ranges together is 65536"},
		{".const .b8 c[1<<30];", "", "the limit is 65536"},
		{".shared .b8 s[1<<30];", "st.u8 [s], 0;", "the limit is 232448"},
		{".extern .shared .align 1073741824 .b8 s[];", "st.u8 [s], 0;", "the limit is 232448"},
		{"", ".local .b8 l[1<<30];", "local memory is 524288 bytes"},
		{"", "alloca.u64 %d1, 1<<40;", "limited to 524288 bytes"},
		{".func f() { call f; }", "call f;", "the depth of calls is limited to 4096"},
		{recursive, "call f;", "stack overflow: f saves"},
		{"", "mov.u32 %r0, %r" + strings.Repeat("1", 1e6) + ";", "is not declared"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		trial{declarations: c.declarations, body: c.body}.fails(t, "test.ptx:", c.want)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > mostBytes {
			t.Errorf("%q came after allocating %d MiB", c.want, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
	}
}

func TestNamesakesOnOneLineStayApart(t *testing.T) {
	trial{body: `{ .global .u32 g = 3; ld.u32 %r1, [g]; } { .global .u32 g = 40; ld.u32 %r2, [g]; }
		add.u32 %r1, %r1, %r2; st.u32 [%mine], %r1;`}.run(t).expect(t, func(int) uint32 { return 43 })
}

func TestLayoutChangesNoResult(t *testing.T) {
	clean := kernelText(".file 1 \"k.cu\"\n.shared .u32 b;\n.shared .u32 a;", ".loc 1 2 3\nmov.u32 %r1, b;\nL:\nst.u32 [a], %r1;")
	describe := func(text string) (described []string) {
		kernel := must(must(newDevice(t, functional.Options{}).Load("test.ptx", []byte(text))).Kernel("k"))
		for _, in := range kernel.Instructions {
			described = append(described, fmt.Sprint(in.Text, in.Dst, in.Src, in.Memory, in.Source))
		}
		return described
	}
	for name, text := range map[string]string{
		"tabs": strings.ReplaceAll(clean, " ", "\t"), "one line": strings.ReplaceAll(clean, "\n", " "),
		"no last newline": strings.TrimSpace(clean), "BOM, CRLF and NUL": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x00",
	} {
		if got, want := describe(text), describe(clean); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
