package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/replay/sweep"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/sweeptext"
)

// enterSweepFolder adds the trace t to enterFolder, and keeps results in the folder store.
func enterSweepFolder(t *testing.T) {
	t.Helper()
	enterFolder(t)
	t.Setenv("WARPSIM_STORE", "store")
	succeed(t, "trace -o t saxpy.json")
}

// noted returns the outputs of a command line that must work.
func noted(t *testing.T, line string) (stdout, stderr string) {
	t.Helper()
	result := try(t.Context(), line)
	if result.status != 0 {
		t.Fatalf("warpsim %s: %+v", line, result)
	}
	return result.stdout, result.stderr
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func csvRows(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		rows = append(rows, map[string]string{})
		for i, cell := range record {
			rows[len(rows)-1][records[0][i]] = cell
		}
	}
	return rows
}

func TestSweepRowsEqualReplays(t *testing.T) {
	enterSweepFolder(t)
	noted(t, "sweep t --vary sm.count=3,7 --vary gpu=h100,h200 --set dram.channels=3 --cold --csv o.csv --jsonl o.jsonl")
	rows, lines := csvRows(t, string(read(t, "o.csv"))), strings.Split(string(read(t, "o.jsonl")), "\n")
	if len(rows) != 8 || len(lines) != 9 {
		t.Fatalf("%d rows and %d lines", len(rows), len(lines))
	}
	for i, row := range rows {
		single, _ := noted(t, fmt.Sprintf("replay t --json --cold --set dram.channels=3 --gpu %s --set sm.count=%s",
			row["gpu"], row["sm.count"]))
		want := decoded[replay.Report](t, single).Launches[i%2]
		line := decoded[replay.Launch](t, lines[i])
		if row["kernel"] != want.Kernel || row["launch"] != strconv.Itoa(i%2) || len(line.Metrics) != len(want.Metrics) {
			t.Errorf("row %d is %v", i, row)
		}
		for name, value := range want.Metrics {
			if got, err := strconv.ParseFloat(row[name], 64); err != nil || got != value || line.Metrics[name] != value {
				t.Errorf("row %d: %s is %s and %v, and a replay gives %v", i, name, row[name], line.Metrics[name], value)
			}
		}
	}
}

func TestSweepRunsOnlyWhatIsNew(t *testing.T) {
	enterSweepFolder(t)
	succeed(t, "sweep t --vary sm.count=2,3")
	write(t, "renamed", string(read(t, "t")))
	_, notes := noted(t, "sweep renamed --vary sm.count=1..4")
	expectMatches(t, notes, "2 replays kept from earlier, 2 new")
	succeed(t, "sweep t --vary sm.count=2,3 --cold") // in silence, so with nothing kept
	succeed(t, "sweep t --vary sm.count=2,3 --set sm.clock=1980.0000001")
	write(t, "saxpy.json", strings.Replace(string(read(t, "saxpy.json")), "65", "66", 1))
	succeed(t, "trace -o t saxpy.json")
	succeed(t, "sweep t --vary sm.count=2,3")
}

func TestShardsMergeIntoTheWhole(t *testing.T) {
	enterSweepFolder(t)
	const study = "sweep t --vary sm.count=1..5 --baseline sm.count=6 --csv -"
	whole := succeed(t, study+" --store none --jobs 1")
	for first, store := range []string{"from0", "from1"} {
		var rows []string
		for i := range 3 {
			rows = append(rows, strings.Split(succeed(t, fmt.Sprintf("%s --store %s --shard %d/3", study, store, first+i)),
				"\n")[1:]...)
		}
		rows = slices.DeleteFunc(rows, func(row string) bool { return row == "" })
		slices.Sort(rows)
		merged, notes := noted(t, study+" --store "+store)
		if merged != whole || !strings.HasSuffix(whole, "error\n"+strings.Join(rows, "\n")+"\n") {
			t.Errorf("the shards in %s differ from the whole", store)
		}
		expectMatches(t, notes, "6 replays kept from earlier, 0 new")
	}
}

func TestSweepOutlivesItsStore(t *testing.T) {
	enterSweepFolder(t)
	const study = "sweep t --vary sm.count=2,3"
	rows, notes := noted(t, study+" --csv - --store saxpy.json")
	if rows != succeed(t, study+" --csv -") {
		t.Error("the rows differ")
	}
	expectMatches(t, notes, "results could not be kept.*saxpy.json")
	if result := try(t.Context(), study+" --shard 0/1 --store saxpy.json"); result.status != 1 {
		t.Errorf("a shard that keeps nothing ends with %+v", result)
	}
}

func TestPointsThatCannotRunAreRows(t *testing.T) {
	enterSweepFolder(t)
	summary, notes := noted(t, "sweep t --vary l2.size=1KiB,5MiB --vary sm.max_warps=4,64 --csv o.csv")
	expectMatches(t, notes, "2 points cannot run; at l2.size=1KiB")
	expectMatches(t, summary, "over l2.size=5MiB sm.max_warps=64$", "^3 points cannot run", `^5MiB +64 .* 1.000x$`)
	for i, row := range csvRows(t, string(read(t, "o.csv"))) {
		want := []string{"l2.size", "l2.size", "cannot run on h100", ""}[i/2]
		if !strings.Contains(row["error"], want) || (row["error"] == "") == (row["gpu__time_duration.sum"] == "") {
			t.Errorf("row %d has the error %q and the time %q", i, row["error"], row["gpu__time_duration.sum"])
		}
	}
}

func TestTheFastestAreThoseThatRan(t *testing.T) {
	enterSweepFolder(t)
	summary, _ := noted(t, "sweep t --vary l2.size=1KiB..24KiB,5MiB")
	expectMatches(t, summary, `speed-up\n5MiB .*\nThese are the 1 fastest`, "^24 points cannot run")
}

func TestSweepSummary(t *testing.T) {
	enterSweepFolder(t)
	write(t, "saxpy.json", strings.Replace(string(read(t, "saxpy.json")), "65", "650", 1))
	succeed(t, "trace -o u saxpy.json")
	write(t, "study.toml", "traces = ['t', 'u']\ncost = 'sm.count'\nbaseline = 'sm.count=1'\n"+
		"[vary]\nsm.count = [9]\nsm.clock = ['1GHz', '2GHz']")
	summary := decoded[sweep.Summary](t, succeed(t, "sweep study.toml --vary sm.count=2,8 --json"))
	time := func(line string) (total float64) {
		for _, launch := range decoded[replay.Report](t, succeed(t, "replay --json --set "+line)).Launches {
			total += launch.Metrics["gpu__time_duration.sum"]
		}
		return total
	}
	const last = "sm.count=8 --set sm.clock=2GHz "
	want := math.Sqrt(time("sm.count=1 t") / time(last+"t") * time("sm.count=1 u") / time(last+"u"))
	if len(summary.Points) != 4 || math.Abs(summary.Points[3].Speedup-want) > 1e-9 ||
		!slices.Equal(summary.Front, []int{2, 3}) {
		t.Errorf("the last speed-up should be %v in %+v", want, summary)
	}
	text, _ := noted(t, "sweep study.toml --vary sm.count=2,8")
	expectMatches(t, text, `^sm.clock +sm.count +cost +t +u +geomean$`, fmt.Sprintf(`^2000 +8 +8 .* %.3fx$`, want),
		`^sm.count +\S+x +2 \S+x, 8 \S+x$`, "^Pareto front")
}

func TestSweepSummaryShowsChosenMetrics(t *testing.T) {
	const study, warps = "sweep t u --vary sm.max_warps=4,8 --metrics launch__grid_size,smsp__inst_executed.sum", "smsp__inst_executed.sum"
	enterSweepFolder(t)
	write(t, "u", string(read(t, "t")))
	launches := decoded[replay.Report](t, succeed(t, "replay t --json --set sm.max_warps=8")).Launches
	both := launches[0].Metrics[warps] + launches[1].Metrics[warps]
	text, _ := noted(t, study)
	expectMatches(t, text, `geomean +launch__grid_size +`+warps+`$`, `^4( +-){5}$`, `^8 .* 64\.\d +`+figures.Count(2*both)+`$`)
	text, _ = noted(t, study+" --json")
	if got := decoded[sweeptext.Results](t, text).Metrics[1]; got.Name != warps ||
		!reflect.DeepEqual(got.Values, [][]float64{{0, 0}, {both, both}}) {
		t.Errorf("the totals are %+v, and a trace has %v", got, both)
	}
}

func TestABaseThatIsNoPointIsNoted(t *testing.T) {
	enterSweepFolder(t)
	_, notes := noted(t, "sweep t --gpu a100 --vary gpu=h100,h200")
	expectMatches(t, notes, "--gpu a100 is no point")
}

func TestVersion1StudyKeepsItsColumns(t *testing.T) {
	t.Chdir("../../replay/sweep/testdata/v1")
	summary, _ := noted(t, "sweep study.toml --store none")
	expectMatches(t, summary, "^Too few points ran")
	rows, _ := noted(t, "sweep study.toml --store none --csv -")
	if heading, _, _ := strings.Cut(string(read(t, "rows.csv")), "\n"); !strings.HasPrefix(rows, heading+"\n") {
		t.Errorf("the heading was %s, and the rows are\n%s", heading, rows)
	}
}

func TestNamesStayTextInCSV(t *testing.T) {
	enterSweepFolder(t)
	const name = `=SUM(1,"2")`
	if os.Rename("t", name) != nil {
		t.Skip("this system has no such file names")
	}
	rows := csvRows(t, succeed(t, "sweep --vary sm.count=2 --metrics dram__bytes_read --csv - "+name))
	if rows[0]["trace"] != "'"+name || len(rows[0]) != 8 {
		t.Errorf("the first row is %v", rows[0])
	}
}

func TestSweepMistakesRunNothing(t *testing.T) {
	enterSweepFolder(t)
	write(t, "study.toml", "vary.sm.count = [1]")
	for line, want := range map[string]string{
		"t":                                "something to vary",
		"study.toml":                       "needs a trace",
		"study.toml t t":                   "given twice",
		"study.toml t absent":              "absent",
		"study.toml t --vary l2.sze=1":     `"l2.size"`,
		"t --vary sm.count=1 l2.size=5MiB": "its own --vary",
		"study.toml t --csv t":             "would overwrite an input",
		"study.toml t --csv study.toml":    "would overwrite an input",
		"study.toml t --csv no/o.csv":      "--csv no",
		"study.toml t --csv - --json":      "would both write",
		"study.toml t --metrics dramm":     "did you mean dram__",
		"study.toml t --shard 3/2":         "must be I/N",
		"study.toml t --random 1e6":        "from 1 to 100000",
		"study.toml t --random 0.5":        "whole number",
		"study.toml t --seed 1":            "no effect",
		"study.toml t --tasks 3":           "no effect",
	} {
		if result := try(t.Context(), "sweep "+line); result.status != 1 || !strings.Contains(result.stderr, want) {
			t.Errorf("%s: %+v, want %q", line, result, want)
		}
	}
	if _, err := os.Stat("store"); err == nil {
		t.Error("a point ran")
	}
}

func TestReplaySelectsMetrics(t *testing.T) {
	enterSweepFolder(t)
	expectMatches(t, succeed(t, "replay t --launch 1 --metrics launch__grid_size,*block_size"),
		`\Alaunch 1: saxpy\n +launch__grid_size +65 +block\n +launch__block_size +256 +thread\n\z`)
	report := decoded[replay.Report](t, succeed(t, "run saxpy.json --json --metrics launch__grid_size"))
	if metrics := report.Launches[0].Metrics; len(metrics) != 1 || metrics["launch__grid_size"] != 64 {
		t.Errorf("the metrics are %v", metrics)
	}
}
