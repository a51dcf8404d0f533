package ptx

import (
	"strings"
	"testing"
)

func mustParseBody(t *testing.T, text string) *Body {
	t.Helper()
	body, err := mustParse(t, ".global .u32 g; .entry k(.param .u32 n) {"+text+"}").Functions[0].Body()
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestOperands(t *testing.T) {
	a, b := Operand{Name: "%a"}, Operand{Name: "b$1"}
	for text, want := range map[string]Operand{
		"%tid.x":           {Name: "%tid", Suffix: "x"},
		"!%p":              {Name: "%p", Not: true},
		"-%a.h1":           {Name: "%a", Suffix: "h1", Minus: true},
		"table+4*2":        {Name: "table", Value: signed(8)},
		"_":                {Name: "_"},
		"-1":               {Kind: Literal, Value: signed(-1)},
		"!0":               {Kind: Literal, Value: signed(1)},
		"(WARP_SZ-1)":      {Kind: Literal, Value: signed(31)},
		"[%a+-8]":          {Kind: Address, Name: "%a", Value: signed(-8), Items: []Operand{}},
		"[240]":            {Kind: Address, Value: signed(240), Items: []Operand{}},
		"[map, {%a, b$1}]": {Kind: Address, Name: "map", Items: []Operand{{Kind: Vector, Items: []Operand{a, b}}}},
		"(%a, b$1)":        {Kind: List, Items: []Operand{a, b}},
		"()":               {Kind: List},
		"%a|b$1":           {Kind: Pair, Items: []Operand{a, b}},
	} {
		expectEqual(t, text, mustParseBody(t, "op "+text+";").Instructions[0].Operands, []Operand{want})
	}
}

func TestInstructions(t *testing.T) {
	code := mustParseBody(t, `
	/* two
	lines */ @!%p cp.async.bulk.tensor.2d.shared::cluster.L2::128B
		[a], // the destination; not the source
		/* b */ [c];
	.pragma "nounroll"; L: ret;; exit;`).Instructions
	first := code[0]
	expectEqual(t, "guard", *first.Guard, Operand{Name: "%p", Not: true})
	expectEqual(t, "opcode", first.Opcode, "cp")
	expectEqual(t, "modifiers", first.Modifiers, strings.Fields("async bulk tensor 2d shared::cluster L2::128B"))
	expectEqual(t, "text", first.Text, "@!%p cp.async.bulk.tensor.2d.shared::cluster.L2::128B [a], [c]")
	expectEqual(t, "positions", []Pos{first.Pos, code[1].Pos, code[2].Pos},
		[]Pos{{3, 11, first.in}, {6, 25, first.in}, {6, 31, first.in}})
	expectEqual(t, "nounroll", []bool{first.NoUnroll, code[1].NoUnroll, code[2].NoUnroll}, []bool{false, true, false})
}

func TestSourceLines(t *testing.T) {
	code := mustParseBody(t, `nop;
		.loc 1 10 3
		nop;
		.loc 2 20 5, function_name $L__info0, inlined_at 1 10 3
		.loc 3 30 7, function_name .debug_str+12, inlined_at 2 20 5
		nop;`).Instructions
	expectEqual(t, "before any", code[0].Source, nil)
	expectEqual(t, "plain", code[1].Source, []SourceLine{{1, 10, 3}})
	expectEqual(t, "inlined twice", code[2].Source, []SourceLine{{3, 30, 7}, {2, 20, 5}, {1, 10, 3}})
}

func TestScopes(t *testing.T) {
	body := mustParseBody(t, `.reg .b32 %r<12>, %x1<3>, t;
		nop;
		{ .reg .pred t; again: nop; }
		table: .branchtargets end, end;
		signature: .callprototype (.param .b32 _) _ (.param .b32 _);
		end:`)
	outer, inner := body.Instructions[0].Scope, body.Instructions[1].Scope
	r, x, outerT, innerT := body.Variables[0], body.Variables[1], body.Variables[2], body.Variables[3]
	for name, want := range map[string]Symbol{
		"%r0": {Variable: r}, "%r11": {Variable: r, Index: 11}, "%x12": {Variable: x, Index: 2},
		"t": {Variable: outerT}, "%r12": {}, "%r01": {}, "%r": {}, "%r99999999999999999999": {}, "again": {},
		"end": {Label: &Label{Index: 2}}, "table": {Label: &Label{Index: 2, Targets: []string{"end", "end"}}},
	} {
		expectEqual(t, name, outer.Lookup(name), want)
	}
	expectEqual(t, "shadowed", inner.Lookup("t"), Symbol{Variable: innerT})
	expectEqual(t, "inner label", inner.Lookup("again"), Symbol{Label: &Label{Index: 1}})
	expectEqual(t, "parameter", inner.Lookup("n").Variable.Space, Param)
	expectEqual(t, "global", inner.Lookup("g").Variable.Space, Global)
}
