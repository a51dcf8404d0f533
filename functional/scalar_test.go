package functional_test

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional"
)

// knownAnswer is code that leaves a result in %r0, as seen by lane 5.
type knownAnswer struct {
	opcodes, declarations, code string
	want                        uint32
}

// knownAnswers follow from the manual. They cover what the measured table cannot: several instructions or lanes.
var knownAnswers = []knownAnswer{
	{"addc", "", "add.cc.u32 %r1, -1, %i; addc.u32 %r0, 7, 1;", 9},
	{"subc", "", "sub.cc.u32 %r1, 1, %i; subc.u32 %r0, 7, 1;", 5},
	{"madc", "", "mad.lo.cc.u32 %r1, %i, 1, -1; madc.hi.u32 %r0, 0x80000000, 6, 10;", 14},
	{"fns", "", "fns.b32 %r0, 0xAAAAAAAA, %i, -2;", 3},
	{"selp", "", "setp.eq.u32 %p1, %i, 5; selp.b32 %r0, 1, 2, !%p1;", 2},
	{"rsqrt", "", "rsqrt.approx.f32 %r0, 16.0;", math.Float32bits(0.25)},
	{"lg2 ex2", "", "lg2.approx.f32 %r1, 8.0; neg.f32 %r1, %r1; ex2.approx.f32 %r0, %r1;", math.Float32bits(0.125)},
	{"sin", "", "sin.approx.f32 %r1, 1.0;" + inThousandths, 841},
	{"cos", "", "cos.approx.f32 %r1, 1.0;" + inThousandths, 540},
	{"tanh", "", "tanh.approx.f32 %r1, 1.0;" + inThousandths, 762},
	{"st ld", "", "st.global.u32 [%mine], 0x8000; ld.s8 %r0, [%mine+1].unified;", 0xFFFFFF80},
	{"ldu", ".global .u32 g = 7;", "ldu.global.u32 %r0, [g];", 7},
	{"atom", ".global .u32 g = 7;", "atom.global.add.u32 %r0, [g], 2;", 17},
	{"red membar fence", ".global .u32 g;",
		"red.global.max.u32 [g], %i; membar.gl; fence.sc.cta; ld.u32 %r0, [g];", 31},
	{"cvta isspacep", ".shared .u32 s;",
		"cvta.shared.u64 %d1, s; isspacep.shared %p1, %d1; selp.u32 %r0, 1, 2, %p1;", 1},
	{"createpolicy prefetch prefetchu applypriority discard pmevent", ".global .align 128 .u32 g[64] = {7};", `
		createpolicy.fractional.L2::evict_last.b64 %d1, 0.5; prefetch.global.L2 [g]; prefetchu.L1 [%out]; pmevent 1;
		applypriority.global.L2::evict_normal [g], 128; discard.global.L2 [g+128], 128;
		ld.global.L2::cache_hint.u32 %r0, [g], %d1;`, 7},
	{"alloca stacksave stackrestore", "", `stacksave.u64 %d1; alloca.u64 %d2, 64; stackrestore.u64 %d1;
		alloca.u64 %d3, 8; st.local.u32 [%d3], %i; ld.local.u32 %r0, [%d2];`, 5},
	{"shfl", "", "shfl.sync.bfly.b32 %r0, %i, 3, 31, -1;", 6},
	{"vote", "", "setp.lt.u32 %p1, %i, 3; vote.sync.ballot.b32 %r0, !%p1, -1;", 0xFFFFFFF8},
	{"match", "", "shr.u32 %r1, %i, 2; match.any.sync.b32 %r0, %r1, -1;", 0xF0},
	{"redux", "", "redux.sync.add.u32 %r0, %i, -1;", 496},
	{"elect exit", "", "setp.lt.u32 %p1, %i, 2; @%p1 exit; elect.sync %r0|%p2, 0xFFFFFFFC;", 2},
	{"activemask bra", "", "setp.gt.u32 %p1, %i, 7; @%p1 bra on; activemask.b32 %r0; on:", 0xFF},
	{"bar", "", "setp.lt.u32 %p1, %i, 9; bar.red.popc.u32 %r0, 1, %p1;", 9},
	{"barrier", "", "setp.lt.u32 %p1, %i, 9; barrier.cta.red.popc.aligned.u32 %r0, 1, 32, !%p1;", 23},
	{"nanosleep", "", `mov.u32 %r1, %globaltimer_lo; nanosleep.u32 5000; mov.u32 %r2, %globaltimer_lo;
		sub.u32 %r0, %r2, %r1; div.u32 %r0, %r0, 1000;`, 5},
	{"brx", "", `to: .branchtargets L<2>, last; rem.u32 %r1, %i, 4; min.u32 %r1, %r1, 2; mov.u32 %r0, 0;
		brx.idx %r1, to; L0: add.u32 %r0, %r0, 1; L1: add.u32 %r0, %r0, 2; last: add.u32 %r0, %r0, 4;`, 6},
	{"call ret", ".func (.reg .f32 r) f(.reg .f32 x, .reg .s32 n) { cvt.rn.f32.s32 r, n; add.f32 r, r, x; ret; }",
		"call (%r0), f, (1.5, -3);", math.Float32bits(-1.5)},
	{"call", ".func (.reg .v2 .u32 r) f(.reg .v2 .u32 v) { mov.v2.u32 r, {v.y, v.x}; }",
		".reg .v2 .u32 v; mov.v2.u32 v, {%i, 9}; call (v), f, (v); sub.u32 %r0, v.x, v.y;", 4},
	{"call", `.func (.reg .u32 r) f(.reg .u32 n, .param .align 4 .b8 rest[]) {
		.reg .pred p; setp.ne.u32 p, n, 0; mov.u32 r, 100; @p ld.param.u32 r, [rest+4]; }`,
		`.param .align 4 .b8 a[8]; st.param.u32 [a+4], %i; call (%r1), f, (2, a); call (%r2), f, (0);
		add.u32 %r0, %r1, %r2;`, 105},
	{"call", ".func (.param .u32 r) f() { st.param.u32 [r], 3; } .func (.param .u32 r) g(); .alias g, f;",
		".param .u32 a; call (a), g, (); ld.param.u32 %r0, [a];", 3},
	{"ld", ".global .u16 g[64] = {1, 2, 3, 4, 5, 6, 7, 8};", `st.global.u16 g[0], 30; ld.global.u16 %r1, g[%i+1];
		mov.u64 %d1, g[1]; ld.global.u16 %r2, [%d1+-2]; add.u32 %r0, %r1, %r2;`, 37},
	{"ld", ".const .u32 c[32] = {1, 2, 3, 4, 5, 6};", "ld.const.u32 %r0, c[%i];", 6},
	{"st", ".shared .u32 s<3>, t;", "st.u32 [s1], 1; st.u32 [s2], 2; st.u32 [t], 3; ld.u32 %r0, [s1];", 1},
	{"mov", ".global .texref t; .global .samplerref s = { filter_mode = nearest };", "mov.u32 %r0, 4;", 4},
	{"mov", "", "mov.u32 %r0, %ntid.r;", 32},
	{"mov", "# 1 \"k.ptx\" 2\n", "\n#line 7\nmov.u32 %r0, 6;", 6},
	{"call", "", ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a); call (%r0), vprintf, (0, 0);", 1<<32 - 1},
}

const inThousandths = "mul.f32 %r1, %r1, 1000.0; cvt.rni.u32.f32 %r0, %r1;"

func TestKnownAnswers(t *testing.T) {
	for _, k := range knownAnswers {
		t.Run(k.opcodes, func(t *testing.T) {
			got := trial{declarations: k.declarations, body: k.code + "st.global.u32 [%mine], %r0;"}.run(t).words[5]
			if got != k.want {
				t.Errorf("%s gives %#x, want %#x", k.code, got, k.want)
			}
		})
	}
}

var stoppingOpcodes = []string{"trap", "brkpt"}

func TestStoppingInstructions(t *testing.T) {
	for _, opcode := range stoppingOpcodes {
		trial{body: "setp.eq.u32 %p1, %i, 5;\n@%p1 " + opcode + ";"}.fails(t, place(1), "thread (5,0,0)", opcode)
	}
}

func measuredLines(t *testing.T) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/h100-scalar.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	return slices.DeleteFunc(lines, func(line string) bool { return line[0] == '#' })
}

var (
	sourceRegister = regexp.MustCompile(`%([hrd])[123]\b`)
	resultRegister = regexp.MustCompile(`%[hrdp]0\b`)
	registerTypes  = map[string]string{"h": "b16", "r": "b32", "d": "b64"}
	widenResult    = map[string]string{
		"%h0": "cvt.u64.u16 %d0, %h0;", "%r0": "cvt.u64.u32 %d0, %r0;", "%p0": "selp.u64 %d0, 1, 0, %p0;",
	}
)

func TestMeasuredAnswers(t *testing.T) {
	for _, line := range measuredLines(t) {
		instruction, cases, _ := strings.Cut(line, ";")
		results := resultRegister.FindAllString(instruction, -1)
		for c := range strings.FieldsSeq(cases) {
			sources, answer, _ := strings.Cut(c, "=")
			body, values := "", strings.Split(sources, ",")
			for i, register := range sourceRegister.FindAllStringSubmatch(instruction, -1) {
				body += fmt.Sprintf("mov.%s %s, 0x%s;", registerTypes[register[1]], register[0], values[i])
			}
			body += instruction + ";" + widenResult[results[len(results)-1]] + "st.global.u64 [%out], %d0;"
			words := trial{body: body, threads: 1, words: 2}.run(t).words
			if got := strconv.FormatUint(uint64(words[1])<<32|uint64(words[0]), 16); got != answer {
				t.Errorf("%s of %s gives %s, want %s", instruction, sources, got, answer)
			}
		}
	}
}

func TestEveryScalarOpcodeHasAnAnswer(t *testing.T) {
	notScalar := strings.Fields(`mma wmma wgmma ldmatrix stmatrix movmatrix
		cp mbarrier tensormap mapa getctarank griddepcontrol setmaxnreg tex tld4 txq suld sust sured suq istypep`)
	covered := slices.Concat(notScalar, stoppingOpcodes)
	for _, k := range knownAnswers {
		for opcode := range strings.FieldsSeq(k.opcodes) {
			if strings.Contains(k.declarations+k.code, opcode) {
				covered = append(covered, opcode)
			}
		}
	}
	for _, line := range measuredLines(t) {
		covered = append(covered, line[:strings.Index(line, ".")])
	}
	supported, _ := functional.Opcodes()
	for _, opcode := range supported {
		if !slices.Contains(covered, opcode) {
			t.Errorf("%s has no known answer", opcode)
		}
	}
}

func TestFormsWithoutMeaningAreRefused(t *testing.T) {
	for code, cause := range map[string]string{
		"fma.rn.sat.relu.f16 %h0, %h1, %h2, %h3":         ".relu is not supported",
		"add.f32 %r0, %d1, %r2":                          "%d1 is a .b64, but operand 2 must be a .f32",
		"mul.lo.u32 %d0, %r1, %r2":                       "%d0 is a .b64, but operand 1 must be a .u32",
		"fma.rz.bf16 %h0, %h1, %h2, %h3":                 "only with .rn",
		"cvt.rn.sat.relu.f16.f32 %h0, %r1":               ".relu is not supported",
		"set.lt.f16x2.s16 %r0, %h1, %h2":                 "cannot be set from a .s16",
		"mov.b64 %d0, {%r1, 1.5}":                        "write it as 0f",
		"ld.global.u32 %r0, %r1[2]":                      "must be an array",
		"vadd.u32.u32.u32 %r0, %r1.b4, %r2":              "not .b4",
		"vadd.u32.u32.u32 %r0, -%r1, %r2":                "operand 2 must be",
		"vadd.u32.u32.u32.add %r0.b0, %r1, %r2, %r3":     "both merged",
		"vmad.s32.s32.s32 %r0, -%r1, %r2, -%r3":          "operand 4 must be",
		"vadd4.u32.u32.u32 %r0.b4, %r1, %r2, %r3":        "cannot select .b4",
		"vadd2.u32.u32.u32 %r0, %r1.h1, %r2, %r3":        "cannot select .h1",
		"vadd2.u32.u32.u32.sat.add %r0, %r1, %r2, %r3":   ".add is not supported",
		"to: .branchtargets L<99999999>; brx.idx %i, to": "too many labels",
	} {
		trial{body: code + ";"}.fails(t, place(0), cause)
	}
}

func TestMadNeedsARoundingOnlyInLaterVersions(t *testing.T) {
	for version, valid := range map[string]bool{"3.1": true, "3.2": false} {
		device := functional.NewDevice(functional.Options{})
		module, err := device.Load("old.ptx", []byte(".version "+version+
			"\n.target sm_20\n.entry k() { .reg .f32 x; mad.f32 x, x, x, x; }"))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := module.Kernel("k"); (err == nil) != valid {
			t.Errorf("version %s: %v", version, err)
		}
	}
}

// The first two tables of the manual page name opcodes in their first column.
func TestDocumentedOpcodes(t *testing.T) {
	text, err := os.ReadFile("../docs/ptx.md")
	if err != nil {
		t.Fatal(err)
	}
	supported, refused := functional.Opcodes()
	for heading, want := range map[string][]string{"Supported": supported, "Refused": refused} {
		_, section, _ := strings.Cut(string(text), "## "+heading+" instructions")
		section, _, _ = strings.Cut(section, "\n## ")
		var listed []string
		for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)").FindAllStringSubmatch(section, -1) {
			listed = append(listed, regexp.MustCompile(`\w+`).FindAllString(row[1], -1)...)
		}
		if slices.Sort(listed); !slices.Equal(listed, want) {
			t.Errorf("%s lists\n%v, want\n%v", heading, listed, want)
		}
	}
	for _, opcode := range refused {
		trial{body: opcode + " %r0;"}.fails(t, place(0), "are not supported")
	}
}
