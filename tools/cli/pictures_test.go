package cli

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/replay/sweep"
)

const (
	// markup is a line of the source that enterPictureFolder gives saxpy, and escapedMarkup is that line as text.
	markup        = `y[i] = 1; </code></pre></style><script>document.write("ran")</script><img src=x>`
	escapedMarkup = `&lt;script&gt;document.write(`
)

// enterPictureFolder holds the traces a and b of a kernel named <img>, whose source holds markup. b has more blocks.
func enterPictureFolder(t *testing.T) {
	t.Helper()
	enterFolder(t)
	t.Setenv("WARPSIM_STORE", "none")
	const mangled = "_Z1kI3imgEvv"
	write(t, "saxpy.cu", strings.Repeat("\n", 4)+markup+"\n")
	write(t, "saxpy.ptx", strings.Replace(string(read(t, "saxpy.ptx")), ".entry saxpy", ".entry "+mangled, 1))
	launches := strings.ReplaceAll(string(read(t, "saxpy.json")), `"saxpy"`, strconv.Quote(mangled))
	for trace, grid := range map[string]string{"a": "65", "b": "650"} {
		write(t, "saxpy.json", strings.Replace(launches, "65", grid, 1))
		succeed(t, "trace saxpy.json -o "+trace)
	}
}

// drawPages returns the names of a page of each kind.
func drawPages(t *testing.T) []string {
	t.Helper()
	succeed(t, "replay a --html replay.html")
	succeed(t, "diff a b --fail-above 1000 --html diff.html")
	noted(t, "sweep a b --vary sm.count=2,8 --vary l2.size=1KiB,5MiB --cost sm.count --html sweep.html")
	return []string{"replay.html", "diff.html", "sweep.html"}
}

func TestPagesHoldTheResults(t *testing.T) {
	enterPictureFolder(t)
	for _, name := range drawPages(t) {
		// html/template writes ZgotmplZ for a value that it refuses.
		if found := regexp.MustCompile(`<img|<script|ZgotmplZ|NaN|Inf\b|%!|href="[^#]|url\(`).Find(read(t, name)); found != nil {
			t.Errorf("%s holds %s", name, found)
		}
	}
	launch := decoded[replay.Report](t, succeed(t, "replay a --json")).Launches[0]
	expectMatches(t, string(read(t, "replay.html")), `<h1>2 launches on h100<`, `Launch 1: .*k&lt;img&gt;`,
		fmt.Sprintf(`<b>%.2f µs</b>`, launch.Metrics["gpu__time_duration.sum"]/1000), `DRAM at 3.35 TB/s`, `fp32 66.9 Tflop/s`,
		`<span>128 KiB read</span>`, `<span>64 KiB written</span>`, `warps on an SM`,
		`(?s)class="line hot".{0,900}`+regexp.QuoteMeta(escapedMarkup)+`.{0,200}saxpy.cu:5 · 6.14k sectors.*ld.global`)
	expectMatches(t, string(read(t, "diff.html")), `<b>warp instructions \S+ → \S+</b>`, "A, launch", "B, launch")
	summary := decoded[sweep.Summary](t, succeed(t, "sweep b --vary sm.count=2,8 --set l2.size=5MiB --json"))
	expectMatches(t, string(read(t, "sweep.html")), `<th>2</th><td></td><td style="background:#\w{8}">1.00</td>`,
		fmt.Sprintf("b at sm.count=8: %.3g<", summary.Points[1].Speedup), "Pareto front", "2 points cannot run",
		"<div>sm.count=8 l2.size=1KiB: l2.size")
	succeed(t, "sweep b --vary sm.count=2,8 --vary l2.size=5MiB,10MiB --html one.html")
	expectMatches(t, string(read(t, "one.html")), fmt.Sprintf("l2.size=5MiB at sm.count=8: %.3g<", summary.Points[1].Speedup))
}

func TestPicturesChangeNoResult(t *testing.T) {
	enterPictureFolder(t)
	if succeed(t, "replay b --json") != succeed(t, "replay b --json --html h --perfetto t --pprof p --watch 1") {
		t.Error("the metrics differ")
	}
	succeed(t, "replay b --html again --jobs 1")
	if !bytes.Equal(read(t, "h"), read(t, "again")) {
		t.Error("the page differs")
	}
}

func TestPprofAddsUpToTheMetrics(t *testing.T) {
	enterPictureFolder(t)
	launches := decoded[replay.Report](t, succeed(t, "replay b --json --pprof p")).Launches
	profile, err := pprof.ParseData(read(t, "p"))
	if err != nil {
		t.Fatal(err)
	}
	for i, metric := range []string{"gpc__cycles_elapsed.max", "smsp__warps_active.sum", "smsp__inst_executed.sum"} {
		var total int64
		for _, sample := range profile.Sample {
			total += sample.Value[i]
		}
		if want := launches[0].Metrics[metric] + launches[1].Metrics[metric]; float64(total) != want {
			t.Errorf("%s is %d, and %s is %v", profile.SampleType[i].Type, total, metric, want)
		}
	}
	at := slices.IndexFunc(profile.Sample, func(s *pprof.Sample) bool { return s.HasLabel("state", "long_scoreboard") })
	if line := profile.Sample[at].Location[0].Line[0]; line.Line != 5 || !strings.HasSuffix(line.Function.Filename, "saxpy.cu") ||
		!strings.Contains(line.Function.Name, "k<img>") || profile.DefaultSampleType != "cycles" {
		t.Errorf("loads are waited for at line %d of %+v", line.Line, line.Function)
	}
}

func TestPerfettoSlicesNeverOverlap(t *testing.T) {
	enterPictureFolder(t)
	launches := decoded[replay.Report](t, succeed(t, "replay b --json --set sm.count=3 --perfetto t --watch 2:1,600")).Launches
	events := decoded[struct {
		TraceEvents []struct {
			Ph, Name string
			Tid      int
			Ts, Dur  float64
			Args     struct {
				Name   string
				Launch int
			}
		}
	}](t, string(read(t, "t"))).TraceEvents
	tracks, ends, counts := map[int]string{}, map[int]float64{}, map[string]int{}
	for _, e := range events {
		start, end, launch := math.Round(1000*e.Ts), math.Round(1000*(e.Ts+e.Dur)), launches[e.Args.Launch]
		switch {
		case e.Name == "thread_name":
			tracks[e.Tid] = e.Args.Name
			counts["tracks of "+e.Args.Name]++
		case e.Ph != "X":
		case start < ends[e.Tid] || tracks[e.Tid] == "blocks" && (start < launch.Start || end > launch.End+1):
			t.Fatalf("%+v is out of place on %s", e, tracks[e.Tid])
		default:
			ends[e.Tid] = end
			counts[tracks[e.Tid]]++
			counts[tracks[e.Tid]+": "+e.Name]++
		}
	}
	for name, want := range map[string]int{
		"stream 0": 2, "blocks": 64 + 650, "tracks of blocks": 3 * 8,
		"tracks of block 2, warp 1": 1, "tracks of block 2, warp 0": 0, "tracks of block 600, warp 7": 1,
	} {
		if counts[name] != want {
			t.Errorf("%s: %d, not %d", name, counts[name], want)
		}
	}
	if counts["block 2, warp 1: fma"] == 0 || counts["block 2, warp 1: long_scoreboard"] == 0 {
		t.Errorf("the watched warp lacks an issue or a stall: %v", counts)
	}
}

func TestPictureMistakesAreRefused(t *testing.T) {
	enterPictureFolder(t)
	for line, want := range map[string]string{
		"replay a --html a":                  "would overwrite an input",
		"diff a b --html b":                  "would overwrite an input",
		"run saxpy.json --pprof no/p":        "--pprof no",
		"replay a --html x --pprof x":        "would both write",
		"replay a --perfetto -":              "needs a file",
		"replay a --watch 1":                 "no effect",
		"replay a --perfetto x --watch 1:32": "is not BLOCK or BLOCK:WARP",
	} {
		if result := try(t.Context(), line); result.status == 0 || !strings.Contains(result.stderr, want) {
			t.Errorf("%s: %+v, want %q", line, result, want)
		}
	}
	if _, err := os.Stat("x"); err == nil {
		t.Error("a file was written")
	}
	_, notes := noted(t, "replay a --perfetto x --watch 999")
	expectMatches(t, notes, "no launch has the warps")
}
