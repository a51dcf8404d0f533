package report

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tracefmt"
)

// launchWith returns a launch that runs for 8,000 of its 10,000 cycles, with some metrics changed.
func launchWith(t *testing.T, metrics map[string]float64) *replay.Launch {
	t.Helper()
	launch := &replay.Launch{
		Metrics:      map[string]float64{metricname.Cycles: 10000, metricname.Overhead: 2000, activeMetric: 8000},
		Instructions: []timing.Cost{{Issued: 1}},
	}
	launch.Instructions[0].Stalled[1] = 5
	maps.Copy(launch.Metrics, metrics)
	unknown := maps.Clone(launch.Metrics)
	for _, metric := range replay.Metrics() {
		delete(unknown, metric.Name)
	}
	if len(unknown) > 0 {
		t.Fatalf("replay has no metrics %v", unknown)
	}
	return launch
}

func TestBound(t *testing.T) {
	const fp64 = pipePrefix + "fp64" + ofActive
	for want, metrics := range map[string]map[string]float64{
		"launch overhead: the kernel runs for only 4,000": {metricname.Overhead: 6000, fp64: 99},
		"DRAM bandwidth: 90% of its peak":                 {"dram__throughput" + ofElapsed: 72, fp64: 80},
		"L2 bandwidth: 75%":                               {"lts__throughput" + ofElapsed: 60},
		"L1/shared bandwidth: 75%":                        {"l1tex__throughput" + ofElapsed: 60},
		"network bandwidth: 75%":                          {"warpsim__network_throughput.pct": 60},
		"instruction issue: 85%":                          {"smsp__issue_active" + ofActive: 85, fp64: 80},
		"the fp64 pipe: 80%":                              {fp64: 80},
		"too few blocks: SMs have no block for 75% of":    {activeMetric: 2000, fp64: 99},
		"starting blocks, or a few long ones: SMs":        {activeMetric: 2000, wavesMetric: 30},
		"over 40% busy; the main stall is not_selected":   {fp64: 40},
	} {
		if name, evidence := Bound(launchWith(t, metrics)); !strings.Contains(name+": "+evidence, want) {
			t.Errorf("got %s: %s, want %s", name, evidence, want)
		}
	}
}

func TestLinesAreChargedToTheKernelsOwnFile(t *testing.T) {
	at := func(lines ...tracefmt.SourceLine) tracefmt.Instruction { return tracefmt.Instruction{Source: lines} }
	helper, call := tracefmt.SourceLine{Line: 3}, tracefmt.SourceLine{Line: 9}
	header := tracefmt.SourceLine{File: 1, Line: 7}
	launch := &replay.Launch{
		Traced: &tracefmt.Launch{Kernel: &tracefmt.Kernel{
			File: "k.ptx",
			SourceFiles: []tracefmt.SourceFile{
				{Path: `C:\k.cu`, Lines: map[int]string{3: "x\t+= y;"}}, {Path: "h.hpp"},
			},
			Instructions: []tracefmt.Instruction{
				at(header, helper, call), {Line: 20, Text: "ret;"}, at(helper, call), at(call),
			},
		}},
		Instructions: []timing.Cost{{Issued: 2}, {Issued: 3}, {Issued: 2}, {}},
	}
	var got string
	for _, line := range rankLines(launch) {
		got += fmt.Sprintf("%s %s %d|", line.place(20), line.text, line.Cycles())
	}
	if want := "k.cu:3 x += y; 4|k.ptx:20 ret; 3|"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManyLaunchesAreGroupedByKernel(t *testing.T) {
	outcome := &replay.Report{GPU: "g"}
	for i := range 40 {
		launch := launchWith(t, map[string]float64{metricname.Time: float64(1000 * i)})
		launch.Index, launch.Kernel = i, fmt.Sprint("k", i%20)
		outcome.Launches = append(outcome.Launches, *launch)
	}
	lines := strings.Split(strings.TrimSpace(Summary(outcome)), "\n")
	for index, want := range map[int]string{
		0:  "40 launches on g: 780.00 µs, 400,000 cycles",
		3:  "39 k19 2 58.00 µs 7% latency",
		19: "and 4 shorter kernels",
	} {
		if got := strings.Join(strings.Fields(lines[index]), " "); got != want {
			t.Errorf("line %d is %q, want %q", index, got, want)
		}
	}
	if len(lines) > 24 {
		t.Errorf("the summary has %d lines", len(lines))
	}
}

func TestEveryGlossFitsItsLine(t *testing.T) {
	for reason := range timing.Stalls {
		launch := launchWith(t, nil)
		launch.Instructions[0].Stalled[reason] = 100
		var p page
		if p.stalls(launch); !strings.Contains(p.String(), gloss(reason)+"\n") {
			t.Errorf("%s is cut:%s", reason, p.String())
		}
	}
}

func TestFit(t *testing.T) {
	for text, want := range map[string]string{
		"ab": "ab   ", "abcde": "abcde", "abcdef": "abcd…", "a\x1b[2J": "a [2J", "a行列式": "a行… ",
	} {
		if got := fit(text, 5); got != want {
			t.Errorf("fit(%q) is %q, want %q", text, got, want)
		}
	}
}
