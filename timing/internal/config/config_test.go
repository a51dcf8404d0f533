package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func h100(t *testing.T) *GPU {
	t.Helper()
	g, err := Load("h100")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestPresetsAreMarkedAndRoundTrip(t *testing.T) {
	for _, name := range Presets() {
		g, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		again := &GPU{Name: name}
		for _, key := range g.Keys() {
			if key.Origin == User || key.Description == "" {
				t.Errorf("%s: %+v lacks an origin or a meaning", name, key)
			}
			if err := again.Set(key.Name, key.Value); err != nil {
				t.Error(err)
			}
		}
		if again.origins, again.product = g.origins, g.Product(); !reflect.DeepEqual(g, again) || g.Notes() != nil {
			t.Errorf("%s: got %+v, want %+v; notes %v", name, again, g, g.Notes())
		}
	}
}

func TestSet(t *testing.T) {
	for _, c := range [][3]string{
		{"l2.size", "6MiB", "6MiB"}, {"l2.size", " 1.5 mib ", "1536KiB"}, {"l2.size", "1e6", "1000000B"},
		{"sm.clock", "1.5GHz", "1500"}, {"l1.latency", "40 cycles", "40"}, {"dram.latency", "0.2us", "200"},
		{"shared.carveouts", "0, 8KiB", "0 8KiB"},
		{"l2.size", "6MB", `l2.size: "6MB" is not a number in GiB, MiB`},
		{"l2.sise", "1", `did you mean "l2.size"?`},
		{"sm.count", "0", "sm.count: 0 is not between 1 and 4096"},
		{"sm.count", "NaN", "is not between"},
		{"sm.count", "7.5", "not a whole number"},
		{"sm.scheduler", "best", "not one of greedy-next, greedy-oldest"},
		{"sm.uniform_datapath", "maybe", "neither true nor false"},
		{"l2.size", "1KiB", "less than one set in each slice"},
		{"l1.size", "64KiB", "leaves no cache"},
		{"sm.max_warps", "129", "more than 32 for each"},
		{"dram.fetch_size", "96", "not 32, 64 or 128"},
	} {
		g := h100(t)
		err := g.Set(c[0], c[1])
		if err == nil {
			err = g.Validate()
		}
		if err != nil {
			if !strings.Contains(err.Error(), c[2]) || !strings.Contains(c[2], " ") {
				t.Errorf("%q: %v", c, err)
			}
			continue
		}
		for _, key := range g.Keys() {
			if key.Name == c[0] && (key.Value != c[2] || key.Origin != User) {
				t.Errorf("%q: got %+v", c, key)
			}
		}
	}
}

func TestCopyIsIndependentAndRoundingIsNoted(t *testing.T) {
	g := h100(t)
	changed := *g
	if err := changed.Set("l2.size", "6MiB"); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(g, h100(t)) {
		t.Error("setting a copy changed the original")
	}
	if notes := changed.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "5.937 MiB") {
		t.Errorf("got %q", notes)
	}
}

func TestFiles(t *testing.T) {
	for text, wantErr := range map[string]string{
		"base = 'h100'\n[sm]\ncount = 7\n[l2]\nsize = '5MiB'":                                         "",
		"\ufeffbase = 'h100'\r\nsm.count = {value = 7e0, origin = 'measured'}\r\nl2.size = 5_242_880": "",
		"base = 'h100'\n\nsm.count = = 7":                                                             "my.toml:3: ",
		"base = 'h100'\nsm.cuont = 7":                                                                 `did you mean "sm.count"?`,
		"base = 'h100'\nsm.count = {value = 7, origin = 'guess'}":                                     "sm.count: a table must hold",
		"base = 'h1000'": `"h1000" is not a preset (`,
		"sm.count = 7":   "sm.clock is missing",
	} {
		path := filepath.Join(t.TempDir(), "my.toml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		g, err := Load(path)
		if wantErr != "" {
			if err == nil || !strings.Contains(err.Error(), wantErr) {
				t.Errorf("%q: got %v, want %q", text, err, wantErr)
			}
		} else if err != nil || g.Name != "my" || g.SM.Count != 7 || g.L2.Size != 5<<20 || g.SM.MaxWarps != 64 {
			t.Errorf("%q: got %+v, %v", text, g, err)
		}
	}
}
