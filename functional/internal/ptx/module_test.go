package ptx

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
)

// header leaves the rest of line 1 to the test.
const header = ".version 8.7 .target sm_90a, debug .address_size 64 "

func mustParse(t *testing.T, text string) *Module {
	t.Helper()
	m, err := Parse("k.ptx", header+text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func signed(v int64) Constant    { return Constant{Signed, uint64(v)} }
func unsigned(v uint64) Constant { return Constant{Unsigned, v} }

func TestModuleDirectives(t *testing.T) {
	m := mustParse(t, `
		.file 1 "a \"b\".cu", 1700000000, 42
		.file 2 "C:\src\k.cu"
		.pragma "nounroll";
		.section .debug_str { $L__info: .b8 95, 0 .b32 .debug_abbrev+4 }`)
	expectEqual(t, "header", fmt.Sprint(m.Version, " ", m.Target, " ", m.AddressBits), "8.7 sm_90a 64")
	expectEqual(t, "files", m.SourceFiles, map[int]string{1: `a "b".cu`, 2: `C:\src\k.cu`})
}

func TestVariables(t *testing.T) {
	for text, want := range map[string]Variable{
		".global .u32 v;":                            {Space: Global, Type: U32, Vector: 1, Align: 4, Count: 1},
		".visible .const .align 16 .b8 v[3][2*4];":   {Space: Const, Type: B8, Vector: 1, Align: 16, Count: 24},
		".extern .shared .align 8 .b8 v[];":          {Space: Shared, Type: B8, Vector: 1, Align: 8, Extern: true},
		".global .v4 .f32 v[2];":                     {Space: Global, Type: F32, Vector: 4, Align: 16, Count: 2},
		".global .attribute(.managed) .f64 v;":       {Space: Global, Type: F64, Vector: 1, Align: 8, Count: 1, Managed: true},
		".extern .global .s8 v[]; .global .s8 v[5];": {Space: Global, Type: S8, Vector: 1, Align: 1, Count: 5},
	} {
		m := mustParse(t, text)
		got := *m.Globals.Lookup("v").Variable
		want.Name, want.Pos = "v", Pos{1, int32(len(header) + strings.LastIndex(text, " v") + 2), got.in}
		want.linkage = got.linkage
		expectEqual(t, text, got, want)
		expectEqual(t, text, len(m.Variables), 1)
	}
}

func TestInitializers(t *testing.T) {
	for _, c := range []struct {
		text string
		size int64
		want []Initializer
	}{
		{".s32 v = -3", 4, []Initializer{{Value: signed(-3)}}},
		{".u16 v[] = {7, 8}", 4, []Initializer{{Value: signed(7)}, {Index: 1, Value: signed(8)}}},
		{".u8 v[][3] = {{1}, {2}}", 6, []Initializer{{Value: signed(1)}, {Index: 3, Value: signed(2)}}},
		{".v2 .u32 v[] = {{}, {9}}", 16, []Initializer{{Index: 2, Value: signed(9)}}},
		{".u64 v = table+8", 8, []Initializer{{Symbol: "table", Value: signed(8)}}},
		{".u64 v = generic(table)-4", 8, []Initializer{{Symbol: "table", Generic: true, Value: signed(-4)}}},
		{".u8 v = 0xFF00(generic(table))", 1, []Initializer{{Symbol: "table", Generic: true, ByteMask: 0xFF00}}},
	} {
		v := mustParse(t, ".global "+c.text+";").Variables[0]
		for i := range v.Initial {
			v.Initial[i].Pos = Pos{}
		}
		expectEqual(t, c.text, v.Initial, c.want)
		expectEqual(t, c.text, v.Size(), c.size)
	}
}

func TestConstants(t *testing.T) {
	for text, want := range map[string]Constant{
		"017 + 0x1e+0b11":      signed(48),
		"42U":                  unsigned(42),
		"18446744073709551615": unsigned(math.MaxUint64),
		"0f3F800000":           {Single, 0x3F800000},
		"-0F7FC00001":          {Single, 0xFFC00001},
		"0d3FE0000000000000":   double(0.5),
		"1e6":                  double(1e6),
		"-.5E-1 * 2":           double(-0.1),
		"1 + 2 * 3 - 4 - 1":    signed(2),
		"(1 + 2) * WARP_SZ":    signed(96),
		"-7 / 2":               signed(-3),
		"-1 / 2U":              unsigned(math.MaxInt64),
		"7 % 4":                signed(3),
		"-8 >> 1":              signed(-4),
		"(.u64)-8 >> 61":       unsigned(7),
		"1 << 4 | 3 & ~1 ^ 1":  unsigned(19),
		"-1 < 0":               signed(1),
		"-1 < 0U":              signed(0),
		"1.5 >= 1.5 && !0":     signed(1),
		"0.0 / 0.0 < 1.0":      signed(0),
		"0 || 2 != 2":          signed(0),
		"0 ? 1 : 1 ? 2 : 3":    signed(2),
		"(1 ? -1 : 0U) > 0":    signed(1),
	} {
		expectEqual(t, text, mustParse(t, ".global .b64 v = "+text+";").Variables[0].Initial[0].Value, want)
	}
}

func TestFunctions(t *testing.T) {
	m := mustParse(t, `
.func (.param .b32 result) helper(.param .b32 x);
.extern .func stop() .noreturn;
.visible .entry kernel(.param .u64 .ptr .global .align 128 p, .param .align 8 .b8 s[24])
.maxntid 256, 1, 1 .minnctapersm 2 .explicitcluster { ret; }
.func (.param .b32 result) helper(.param .b32 x) { ret; }
.func (.param .b32 result) twin(.param .b32 x);
.alias twin, helper;`)
	helper, stop, kernel := m.Functions[0], m.Functions[1], m.Functions[2]
	expectEqual(t, "defined", []bool{helper.Defined(), stop.Defined(), kernel.Defined()}, []bool{true, false, true})
	expectEqual(t, "entries", []bool{helper.Entry, kernel.Entry}, []bool{false, true})
	expectEqual(t, "positions", []Pos{helper.Pos, kernel.Pos}, []Pos{{6, 1, helper.in}, {4, 10, helper.in}})
	expectEqual(t, "names", []string{helper.Returns[0].Name, helper.Params[0].Name}, []string{"result", "x"})
	expectEqual(t, "alignments", []int{kernel.Params[0].Align, kernel.Params[1].Align}, []int{8, 8})
	expectEqual(t, "size", kernel.Params[1].Size(), 24)
	expectEqual(t, "limits", kernel.Limits, map[string][]int{"maxntid": {256, 1, 1}, "minnctapersm": {2}, "explicitcluster": {}})
	if m.Globals.Lookup("twin").Function != helper {
		t.Error("the alias does not lead to its function")
	}
}
