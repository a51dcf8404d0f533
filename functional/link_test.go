package functional_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

const fileHeader = ".version 8.8\n.target sm_90\n.address_size 64\n"

func newDevice(t testing.TB, options functional.Options) *functional.Device {
	t.Helper()
	device := functional.NewDevice(options)
	t.Cleanup(func() {
		if err := device.Close(); err != nil {
			t.Error(err)
		}
	})
	return device
}

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// oneThread is a launch of the kernel of kernelText, with %out at an address.
func oneThread(module *functional.Module, out uint64) functional.Launch {
	one := functional.Dim{1, 1, 1}
	return functional.Launch{
		Kernel: must(module.Kernel("k")), Grid: one, Block: one, Params: binary.LittleEndian.AppendUint64(nil, out),
	}
}

// linkAndRun links a kernel in 1.ptx with declarations in 2.ptx and so on, and returns %r3 as the kernel left it.
func linkAndRun(t *testing.T, declarations, body string, others ...string) (uint32, error) {
	t.Helper()
	sources := []functional.Source{{File: "1.ptx", Text: []byte(kernelText(declarations, body+" st.u32 [%out], %r3;"))}}
	for i, text := range others {
		sources = append(sources, functional.Source{File: fmt.Sprint(i+2, ".ptx"), Text: []byte(fileHeader + text)})
	}
	device := newDevice(t, functional.Options{})
	module, err := device.Link(sources...)
	if err != nil {
		return 0, err
	}
	if _, err := module.Kernel("k"); err != nil {
		return 0, err
	}
	out := must(device.Allocate("out", 4))
	_, err = device.Run(t.Context(), oneThread(module, out.Address))
	return binary.LittleEndian.Uint32(out.Data), err
}

func returning(linkage, name, code string) string {
	return fmt.Sprintf("%s .func (.reg .b32 r) %s() { .reg .b64 p; %s; ret; }\n", linkage, name, code)
}

const (
	externF = ".extern .func (.reg .b32 r) f();"
	callF   = "call (%r3), f, ();"
)

func TestLinking(t *testing.T) {
	for name, c := range map[string]struct {
		declarations, body string
		others             []string
		want               uint32
	}{
		"variable": {".extern .global .u32 v[];", "ld.global.u32 %r3, [v+4];", []string{".visible .global .u32 v[2] = {1, 2};"}, 2},
		"constant": {".const .u32 a = 1; .extern .const .u32 c;", "ld.const.u32 %r3, [c];", []string{".visible .const .u32 c = 3;"}, 3},
		"shared": {
			externF + ".extern .shared .u32 s;", "st.shared.u32 [s], 4;" + callF,
			[]string{".visible .shared .u32 s;" + returning(".visible", "f", "ld.shared.u32 r, [s]")}, 4,
		},
		"static names": {
			externF + ".global .u32 v = 10;" + returning("", "g", "mov.u32 r, 100"),
			callF + "ld.global.u32 %r4, [v]; call (%r5), g, (); add.u32 %r3, %r3, %r4; add.u32 %r3, %r3, %r5;",
			[]string{".global .u32 v = 1; .global .u64 pv = v;" + returning("", "g", "ld.global.u64 p, [pv]; ld.global.u32 r, [p]") +
				returning(".visible", "f", "call (r), g, ()")}, 111,
		},
		"static before visible": {
			".global .u32 v = 5;", "ld.global.u32 %r3, [v];", []string{".visible .global .u32 v = 6;"}, 5,
		},
		"first weak":       {returning(".weak", "f", "mov.u32 r, 7"), callF, []string{returning(".weak", "f", "mov.u32 r, 8")}, 7},
		"strong over weak": {returning(".weak", "f", "mov.u32 r, 7"), callF, []string{returning(".visible", "f", "mov.u32 r, 8")}, 8},
		"largest common": {
			".common .global .u32 v[1];", "st.global.u32 [v+8], 9; ld.global.u32 %r3, [v+8];",
			[]string{".common .global .u32 v[3];", ".common .global .u32 v[2];"}, 9,
		},
		"pointer to a static function": {
			".extern .global .u64 table;" + returning("", "g", "mov.u32 r, 0"),
			"ld.global.u64 %d1, [table]; proto: .callprototype (.reg .b32 _) _ (); call (%r3), %d1, (), proto;",
			[]string{returning("", "g", "mov.u32 r, 11") + ".visible .global .u64 table = g;"}, 11,
		},
		"one address for a function": {
			externF + ".extern .global .u64 table;", "ld.global.u64 %d1, [table]; mov.u64 %d2, f; set.eq.u32.u64 %r3, %d1, %d2;",
			[]string{externF + ".visible .global .u64 table = f;", returning(".visible", "f", "mov.u32 r, 0")}, 1<<32 - 1,
		},
		"unread code": {"", "mov.u32 %r3, 12;", []string{`.visible .entry other() { not PTX at all # "}" /* } */ }`}, 12},
	} {
		if got, err := linkAndRun(t, c.declarations, c.body, c.others...); got != c.want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", name, got, err, c.want)
		}
	}
}

func TestLinkingErrors(t *testing.T) {
	for want, other := range map[string]string{
		"2.ptx:4: v was already defined at 1.ptx:4":           ".visible .global .u32 v;",
		"2.ptx:4: f is declared as something else at 1.ptx:4": ".visible .global .u32 f;",
		"2.ptx:5: bogus: unknown instruction":                 "\n" + returning(".visible", "f", "bogus"),
		"1.ptx:9: call: f is declared, but":                   returning("", "f", "mov.u32 r, 0"),
		"2.ptx has 32-bit addresses":                          ".address_size 32",
		"dynamic parallelism": ".extern .func cudaLaunchDeviceV2();" +
			returning(".visible", "f", "call cudaLaunchDeviceV2, ()"),
	} {
		if _, err := linkAndRun(t, externF+".visible .global .u32 v;", callF, other); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestEachFileHasItsOwnLineTable(t *testing.T) {
	_, err := linkAndRun(t, externF+`.file 1 "one.cu"`, ".loc 1 3 0\n"+callF,
		returning(".visible", "f", ".loc 1 7 0\ntrap")+`.file 1 "two.cu"`)
	fault, ok := errors.AsType[*functional.Fault](err)
	if !ok || fmt.Sprint(fault.Instruction.Source) != "[{two.cu 7}]" || fault.Instruction.Line != 5 {
		t.Errorf("got %v", err)
	}
}

func TestAttributes(t *testing.T) {
	module := must(newDevice(t, functional.Options{}).Load("a.ptx", []byte(`.version 8.8 .target sm_90a .address_size 64
		.const .u32 c[5]; .entry k() .maxntid 8, 4 .maxnreg 40 .explicitcluster .maxclusterrank 4 { .local .u32 l[3]; ret; }`)))
	want := functional.Attributes{
		ConstBytes: 20, LocalBytes: 12, MaxThreads: 32, MaxRegisters: 40, MaxClusterBlocks: 4, ExplicitCluster: true, Target: 90,
	}
	if got := must(module.Kernel("k")).Attributes(); got != want {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkLoad(b *testing.B) {
	var text strings.Builder
	text.WriteString(fileHeader)
	for i := range 1000 {
		fmt.Fprintf(&text, ".visible .entry k%d(.param .u64 p)\n{\n%s}\n", i,
			strings.Repeat("\tld.global.v2.f32 \t{%f101, %f102}, [%rd17+1024];\n\tfma.rn.f32 \t%f103, %f101, %f102, %f99;\n", 200))
	}
	b.SetBytes(int64(text.Len()))
	for source := []byte(text.String()); b.Loop(); {
		must(functional.NewDevice(functional.Options{}).Load("large.ptx", source))
	}
}
