package sweep

import (
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/timing"
)

// planned checks all of a study but its traces.
func planned(study Study, axes ...string) (*Plan, error) {
	for _, text := range axes {
		axis, err := ParseAxis(text)
		if err != nil {
			return nil, err
		}
		study.Vary = append(study.Vary, axis)
	}
	p := newPlan(study)
	return p, p.placeAll()
}

func mustPlan(t *testing.T, study Study, axes ...string) *Plan {
	t.Helper()
	p, err := planned(study, axes...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func labels(p *Plan) (all []string) {
	for _, point := range p.Points {
		all = append(all, point.Label)
	}
	return all
}

func TestListsAndRanges(t *testing.T) {
	for text, want := range map[string]string{
		" sm.count = 7, 3 ,":            "7 3",
		"sm.count=2..5":                 "2 3 4 5",
		"sm.count=8..33:8,16,132":       "8 16 24 32 132",
		"sm.count=1..8:x1.5":            "1 2 3 5 8",
		"l2.size=512KiB..4MiB:x2":       "512KiB 1MiB 2MiB 4MiB",
		"l2.size=1MiB..4MiB:*4":         "1MiB 4MiB",
		"l2.size=1MiB..3MiB":            "1MiB 2MiB 3MiB",
		"l2.size=1MiB..2MiB:512KiB":     "1MiB 1536KiB 2MiB",
		"l2.size=1MiB,1024KiB,1048576":  "1MiB",
		"sm.clock=1GHz..1.3GHz:0.1":     "1000 1100 1200 1300",
		"sm.clock=1GHz..1500MHz:250MHz": "1000 1250 1500",
		"dram.latency=0.1..0.3:0.1":     "0.1 0.2 0.3",
		"l2.size=1MB..2 mb:512kB":       "1MiB 1536KiB 2MiB",
		"sm.count=1e1..12.0":            "10 11 12",
		"gpu=h200,h100":                 "h200 h100",
	} {
		if got := strings.Join(mustPlan(t, Study{}, text).Axes[0].Values, " "); got != want {
			t.Errorf("%s gives %s, not %s", text, got, want)
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for _, c := range []struct {
		study      Study
		axes, want string
	}{
		{Study{}, "sm.count", "not KEY=VALUES"},
		{Study{}, "sm.count=", "has no values"},
		{Study{}, "l2.sise=1MiB", `"l2.size"`},
		{Study{}, "sm.count=4,0", "sm.count: 0"},
		{Study{}, "sm.count=8..4", "it rises"},
		{Study{}, "sm.count=4..8:0", "a range is"},
		{Study{}, "sm.count=4..8:x1", "a range is"},
		{Study{}, "sm.count=4..8:2MiB", "a range is"},
		{Study{}, "sm.count=4..8:0.5", "not a whole number"},
		{Study{}, "l2.replacement=lru..lru", "only numbers"},
		{Study{}, "l2.size=1MiB..64MiB:1B", "over 10000 values"},
		{Study{}, "sm.count=1..100 sm.clock=1000..2000 dram.channels=1..2", "200200 points"},
		{Study{}, "sm.count=1 sm.count=2", "given twice"},
		{Study{}, "gpu=h100,h1000", "h1000"},
		{Study{}, "l2.size=1KiB,2KiB", "no point can run"},
		{Study{Set: []string{"sm.count=3"}}, "sm.count=2", "given twice"},
		{Study{Random: -1}, "sm.count=2", "sample is -1"},
		{Study{Baseline: "l2.size=1KiB"}, "sm.count=2", "baseline: l2.size"},
		{Study{Baseline: "sm.cont=1"}, "sm.count=2", `"sm.count"`},
		{Study{Baseline: "2"}, "sm.count=2", "written as in sm.count=2"},
		{Study{}, "sm.count=1-4", "a range is"},
		{Study{}, "l2.size=5MiB:10MiB", "a range is"},
		{Study{}, "sm.count=1,l2.size=5MiB", "vary each key by itself"},
		{Study{Cost: "sm.cont"}, "sm.count=2", `"sm.count"`},
		{Study{Cost: strings.Repeat("1+", 3000) + "1"}, "sm.count=2", "over 4096 characters"},
		{Study{Set: []string{"l2.size=1MiB", "l2.size=2MiB"}}, "sm.count=2", "given twice"},
		{Study{Cost: "sm.count +"}, "sm.count=2", "not a formula"},
		{Study{Cost: "sm.count % 2"}, "sm.count=2", "not a formula"},
		{Study{Cost: "l2.replacement"}, "sm.count=2", "not a number"},
		{Study{Cost: "lts__t_sector_hit_rate.pct"}, "sm.count=2", "adds up"},
	} {
		if _, err := planned(c.study, strings.Fields(c.axes)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v, %s: got %v, want %q", c.study, c.axes, err, c.want)
		}
	}
}

func TestGridOrderAndBaseline(t *testing.T) {
	p := mustPlan(t, Study{}, "l2.size=1KiB,50MiB", "sm.count=66,132")
	want := []string{
		"l2.size=1KiB sm.count=66", "l2.size=1KiB sm.count=132", "l2.size=50MiB sm.count=66", "l2.size=50MiB sm.count=132",
	}
	if !slices.Equal(labels(p), want) || isPossible(p.Points[1]) || !isPossible(p.Points[2]) {
		t.Errorf("points %q, the second with the problem %q", labels(p), p.Points[1].Problem)
	}
	for baseline, want := range map[string]int{"": 1, "sm.count=66": 0, "h200, sm.count=66": 2, "sm.count=7": -1} {
		p := mustPlan(t, Study{Baseline: baseline}, "gpu=h100,h200", "sm.count=66,132")
		if got := slices.Index(p.Points, p.Baseline); got != want {
			t.Errorf("the baseline %q is point %d, not %d", baseline, got, want)
		}
	}
	if p := mustPlan(t, Study{}, "l2.size=1KiB,1MiB"); p.Baseline != p.Points[1] {
		t.Errorf("the default baseline is %s", p.Baseline.Label)
	}
}

func TestSamples(t *testing.T) {
	sample := func(count int, seed uint64) []string {
		return labels(mustPlan(t, Study{Random: count, Seed: seed}, "sm.count=1..100", "sm.clock=1000..1200",
			"dram.channels=1..80"))
	}
	few, more := sample(5, 1), sample(9, 1)
	if len(more) != 9 || !slices.Equal(few, more[:5]) || slices.Equal(few, sample(5, 2)) {
		t.Errorf("samples %q and %q", few, more)
	}
	for count, want := range map[int]int{5: 5, 7: 6} {
		drawn := labels(mustPlan(t, Study{Random: count}, "sm.count=1..6"))
		if got := len(slices.Compact(slices.Sorted(slices.Values(drawn)))); got != want || len(drawn) != want {
			t.Errorf("a sample of %d from 6 is %q", count, drawn)
		}
	}
}

func TestCost(t *testing.T) {
	p := mustPlan(t, Study{Cost: "-(1 - sm.count) + l2.size/1MiB + l2.size/1MB - dram__bytes_read.sum*1e-3"}, "sm.count=7")
	gpu, _ := timing.Load("h100")
	if got, err := p.cost.evaluate(gpu, map[string]float64{"dram__bytes_read.sum": 5000}); got != 131+100-5 {
		t.Errorf("the cost is %v, %v", got, err)
	}
}

func TestCostTakesGeometry(t *testing.T) {
	p := mustPlan(t, Study{Cost: "sm.threads / sm.max_warps"}, "sm.count=7")
	if got, err := p.cost.evaluate(p.gpus["h100"], nil); got != 32 {
		t.Errorf("the cost is %v, %v", got, err)
	}
}

func TestALabelNamesTheBaseline(t *testing.T) {
	axes := []string{"gpu=h100,a100", "l2.size=5 MiB,10MiB", "shared.carveouts=0 8KiB,0 16KiB"}
	for i, label := range labels(mustPlan(t, Study{}, axes...)) {
		if p := mustPlan(t, Study{Baseline: label}, axes...); p.Baseline != p.Points[i] {
			t.Errorf("%s names %s", label, p.Baseline.Label)
		}
	}
}
