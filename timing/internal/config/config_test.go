package config

import (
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
		{"l2.size", "50MB", "50MiB"}, {"l2.size", "50 MiB", "50MiB"}, {"l2.size", "50mib", "50MiB"},
		{"sm.count", "256.0", "256"}, {"sm.count", "1e2", "100"}, {"copy.host_bandwidth", "0.9 TB/s", "900"},
		{"shared.carveouts", "0 8 KB, 16 KiB", "0 8KiB 16KiB"},
		{"l2.size", "6 MHz", `l2.size: "6 MHz" is not a number in GiB, MiB`},
		{"l2.size", "1e300", "1e+300 is not between 128B and 4GiB"},
		{"l1.size", "1GiB", "in each of 132 SMs is over the limit of 8GiB"},
		{"scheduler", "x", `did you mean "sm.scheduler"?`},
		{"replacement", "x", `did you mean "l1.replacement" or "l2.replacement"?`},
		{"memory.channels", "3", `did you mean "dram.channels"?`},
		{"dram.bandwidth", "3", "follows from dram.channels, dram.bus_bits and dram.clock"},
		{"colour", "red", "warpsim gpus h100 lists the keys"},
		{"l2.sise", "1", `did you mean "l2.size"?`},
		{"sm.count", "0", "sm.count: 0 is not between 1 and 4096"},
		{"sm.count", "NaN", "is not between"},
		{"sm.count", "7.5", "not a whole number"},
		{"sm.scheduler", "best", "not one of greedy-oldest"},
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
	if notes := changed.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "6MiB is rounded to 6080KiB") {
		t.Errorf("got %q", notes)
	}
}

func TestKeysOfMissingPartsAreNoted(t *testing.T) {
	g, err := Load("v100")
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{"l2.crossing_latency", "l2.latency", "tma.latency"} {
		if err := g.Set(key, "100"); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{
		"tma.latency has no effect, as product.capability is below 9.0",
		"l2.crossing_latency has no effect, as l2.partitions is 1",
	}
	if !reflect.DeepEqual(g.Notes(), want) {
		t.Errorf("got %q", g.Notes())
	}
}

func TestAnotherArchitectureInheritsOnlyEstimates(t *testing.T) {
	for name, want := range map[string]Origin{"h200": Measured, "a100": Fitted} {
		g, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := g.origins["l2.dirty_share"]; got != want || g.Product().Checked != (want == Measured) {
			t.Errorf("%s: the H100's value is marked %s, in %+v", name, got, g.Product())
		}
	}
}
