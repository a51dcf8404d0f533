package cli

import (
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/tools/internal/metricname"
	"github.com/warpsim/warpsim/tools/internal/validate"
)

// enterCases makes the cases suite/cold and suite/warm. The first was measured at 200% and 50% of its launches' simulated
// cycles, and the second exactly. It returns the first's error.
func enterCases(t *testing.T) float64 {
	t.Helper()
	enterFolder(t)
	var wrong, measured float64
	for name, factors := range map[string][2]float64{"cold": {2, 0.5}, "warm": {1, 1}} {
		if err := os.MkdirAll("suite/"+name, 0o777); err != nil {
			t.Fatal(err)
		}
		for from, to := range map[string]string{"saxpy.json": "launch.json", "saxpy.ptx": "saxpy.ptx"} {
			write(t, "suite/"+name+"/"+to, string(read(t, from)))
		}
		write(t, "suite/"+name+"/check.json", fmt.Sprintf("\ufeff{\"timed\": true,\r\n\"warm\": %v}", name == "warm"))
		var launches []string
		for i, launch := range decoded[replay.Report](t, succeed(t, fmt.Sprint("run saxpy.json --json --cold=", name == "cold"))).Launches {
			cycles := launch.Metrics[metricname.Cycles]
			launches = append(launches, fmt.Sprintf(`{"kernel": "saxpy", %q: %v, "cycle_runs": [1], "not__ours.sum": 1e6,
				"smsp__thread_inst_executed.sum": %v, "dram__bytes_write.sum": 9}`,
				metricname.Cycles, cycles*factors[i], 4*launch.Metrics["smsp__thread_inst_executed.sum"]))
			if name == "cold" {
				wrong, measured = wrong+math.Abs(cycles*factors[i]-cycles), measured+cycles*factors[i]
			}
		}
		write(t, "suite/"+name+"/h100.json", `{"launches": [`+strings.Join(launches, ",")+"]}")
	}
	return wrong / measured
}

func TestValidateErrorsDoNotCancel(t *testing.T) {
	want := enterCases(t)
	r := decoded[validate.Report](t, succeed(t, "validate suite suite/cold --json --plot p.svg"))
	if r.Cycles.Cases != 2 || r.Cycles.Worst != want || r.Cycles.Mean != want/2 || r.Cycles.WorstCase != "suite/cold" {
		t.Errorf("the errors should be %v and 0: %+v", want, r.Cycles)
	}
	if len(r.Counters) != 1 || r.Counters[0].Median != 0.75 {
		t.Errorf("the counters are %+v", r.Counters)
	}
	var plot struct {
		Tips []string `xml:"circle>title"`
	}
	if err := xml.Unmarshal(read(t, "p.svg"), &plot); err != nil || len(plot.Tips) != 2 || plot.Tips[1] != "suite/warm +0.0%" {
		t.Errorf("the plot has %q, %v", plot.Tips, err)
	}
	expectMatches(t, succeed(t, "validate suite --per-launch"), `^suite/cold\[0\] saxpy .* -50.0% `,
		`^suite/cold\[1\] saxpy .* \+100.0% `, `^smsp__thread_inst_executed.sum +4 +75.0%`, "mean 37.5%, median 25.0%, worst 100.0%$")
	expectMatches(t, succeed(t, "validate suite/warm --max-worst 0"), `^  smsp__thread_inst_executed.sum .* -75.0%$`)
}

func TestValidateOwnMeasurements(t *testing.T) {
	enterCases(t)
	if err := os.MkdirAll("results/suite/warm", 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, "mine.toml", `base = "h100"`)
	write(t, "results/suite/warm/mine.json", string(read(t, "suite/warm/h100.json")))
	for _, flags := range []string{"--gpu mine.toml", "--against mine"} {
		text, notes := noted(t, "validate suite --measured results "+flags)
		expectMatches(t, text+notes, "^1 case on .* mean 0.0%", "leaving out 1 case with no launches in mine.json")
	}
}

func TestValidateFails(t *testing.T) {
	enterCases(t)
	expect := func(line, want string) {
		t.Helper()
		if result := try(t.Context(), "validate "+line); result.status != 1 || !strings.Contains(result.stdout+result.stderr, want) {
			t.Errorf("%s: %+v, want %q", line, result, want)
		}
	}
	expect("suite --max-error 10%", "over the limit of 10%")
	expect("suite --max-error 50 --max-worst 50", "the cycle error of suite/cold is")
	expect("suite --max-error few", "expected a percentage")
	expect("suite --gpu h200", "h200.json")
	expect("absent", "absent")
	for text, want := range map[string]string{
		`{"launches": [{"gpc__cycles_elapsed.max": 5}]}`:   "it has 2 launches, and 1 were measured\n1 case on h100, of which 1 failed",
		`{"launches": [{"gpc__cycles_elapsed.max": "5"}]}`: `h100.json: launch 0: gpc__cycles_elapsed.max: "5" is not a count`,
		`{"launches": [{}]}`:                               "launch 0 has no gpc__cycles_elapsed.max",
	} {
		write(t, "suite/cold/h100.json", text)
		expect("suite/cold --plot p.svg", want)
	}
	if err := os.Remove("suite/warm/launch.json"); err != nil {
		t.Fatal(err)
	}
	expect("suite/warm", "give --bin DIR")
	expect("suite/warm --bin nowhere", "suite/warm failed: ")
}
