package golden

import (
	"encoding/json"
	"math"
	"testing"
)

func TestRules(t *testing.T) {
	const one, two, infinity, nan, minus = 0x3f800000, 0x40000000, 0x7f800000, 0x7fc00000, 0x80000000
	for _, test := range []struct {
		name, rule string
		got, want  uint64
		allowed    bool
	}{
		{"same bits", `"exact"`, nan, nan, true},
		{"last bit", `"exact"`, one + 1, one, false},
		{"sign of zero", `"exact"`, minus, 0, false},
		{"NaN payload", `"exact"`, nan + 1, nan, false},
		{"two above", `{"ulp": 2}`, one + 2, one, true},
		{"two below", `{"ulp": 2}`, one - 2, one, true},
		{"three above", `{"ulp": 2}`, one + 3, one, false},
		{"other sign", `{"ulp": 2}`, minus | one, one, false},
		{"sign of zero", `{"ulp": 2}`, minus, 0, true},
		{"NaN payload", `{"ulp": 2}`, nan + 9, nan, true},
		{"NaN next to infinity", `{"ulp": 2}`, infinity + 1, infinity, false},
		{"number for NaN", `{"atol": 1e30}`, one, nan, false},
		{"number for infinity", `{"rtol": 0.5}`, one, infinity, false},
		{"scaled by the H100's value", `{"rtol": 0.5}`, one, two, true},
		{"not by ours", `{"rtol": 0.5}`, two, one, false},
		{"at the limit", `{"atol": 1}`, two, one, true},
		{"past the limit", `{"atol": 1}`, two + 1, one, false},
		{"tolerances add", `{"atol": 0.5, "rtol": 0.5}`, two, one, true},
		{"either is enough", `{"atol": 1e-30, "ulp": 1}`, one + 1, one, true},
	} {
		var rule Rule
		if err := json.Unmarshal([]byte(test.rule), &rule); err != nil {
			t.Fatal(err)
		}
		if rule.allows(elementTypes["f32"], test.got, test.want) != test.allowed {
			t.Errorf("%s, %s: allowed should be %v", test.rule, test.name, test.allowed)
		}
	}
}

func TestMisspeltRulesAreRefused(t *testing.T) {
	for _, text := range []string{`"exakt"`, `{"ulps": 1}`} {
		if err := json.Unmarshal([]byte(text), new(Rule)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestElementValues(t *testing.T) {
	for kind, values := range map[string]map[uint64]float64{
		"f16":  {0x3c00: 1, 0xc100: -2.5, 1: 0x1p-24, 0x7bff: 65504, 0x7c00: math.Inf(1), 0x7c01: math.NaN()},
		"bf16": {0x3f80: 1, 0xc020: -2.5},
		"e4m3": {0x38: 1, 1: 0x1p-9, 0xfe: -448, 0x7f: math.NaN()},
		"e5m2": {0x3c: 1, 0x7b: 57344, 0xfc: math.Inf(-1)},
		"f64":  {0x4004 << 48: 2.5},
		"s8":   {0xff: -1},
		"u8":   {0xff: 255},
	} {
		for bits, want := range values {
			got := elementTypes[kind].value(bits)
			if got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("%s %#x is %v, want %v", kind, bits, got, want)
			}
		}
	}
}
