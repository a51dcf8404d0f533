package cli

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tools/internal/diff"
)

// traceTransposes moves to a folder with small traces of the corpus's two tiled transposes.
func traceTransposes(t *testing.T) {
	corpus, err := filepath.Abs("../corpus/kernels")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"conflicts", "padded"} {
		write(t, "launch.json", fmt.Sprintf(`{"ptx": %q,
			"buffers": {"in": {"type": "f32", "count": 1048576}, "out": {"type": "f32", "count": 1048576}},
			"launches": [{"kernel": "transpose", "grid": [32, 32], "block": [32, 8], "args": [1024, 1024, "in", "out"]}]}`,
			filepath.Join(corpus, "transpose_"+name, "kernel.ptx")))
		succeed(t, "trace launch.json -o "+name)
	}
}

func TestDiff(t *testing.T) {
	traceTransposes(t)
	whole := read(t, "padded")
	write(t, "cut", string(whole[:len(whole)/2]))
	for line, want := range map[string]struct {
		status  int
		pattern string
	}{
		"padded padded":                        {0, "are the same"},
		"conflicts padded":                     {1, `Main changes\n  bank conflicts 1,015,808 -> 0 .*\n    kernel.cu:13 `},
		"conflicts padded --gpu h100":          {1, `^cycles: .* \(-\d\d\.\d%\)\n(?s:.*)Where the warp cycles went`},
		"conflicts padded --fail-above 5%":     {0, "Cycles on h100"},
		"padded conflicts --fail-above 5":      {1, `warpsim: B's cycles are \+.* above the limit of 5%`},
		"padded conflicts --fail-above 900%":   {0, "bank conflicts 0 -> "},
		"padded conflicts --fail-above little": {2, "expected a percentage"},
		"padded conflicts --set no.key=1":      {2, "no.key"},
		"padded":                               {2, "takes two traces"},
		"padded missing":                       {2, "missing"},
		"cut padded":                           {2, "cut: damaged trace"},
		"padded launch.json":                   {2, "not a warpsim trace"},
	} {
		result := try(t.Context(), "diff "+line)
		if result.status != want.status {
			t.Errorf("diff %s exits with %d, want %d: %s", line, result.status, want.status, result.stderr)
		}
		expectMatches(t, result.stdout+result.stderr, want.pattern)
	}

	var result diff.Result
	printed := try(t.Context(), "diff conflicts padded --gpu h100 --json").stdout
	if err := json.NewDecoder(strings.NewReader(printed)).Decode(&result); err != nil {
		t.Fatal(err)
	}
	kernel := result.Kernels[0]
	if line := kernel.Lines[kernel.Findings[0].Line]; line.Place.A.Line != 13 || line.Counts.A.BankConflicts != 1015808 ||
		line.Cost.A.Total() <= line.Cost.B.Total() || result.Slowdown() >= 0 {
		t.Errorf("the JSON is\n%s", printed)
	}
}
