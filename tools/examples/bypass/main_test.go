package main

import (
	"encoding/csv"
	"encoding/json"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	asProgram = "BYPASS_TEST_RUNS_MAIN"
	counter   = "warpsim__l1_policy_bypassed.sum"
	hits      = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum"
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func warpsim(t *testing.T, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	var stderr strings.Builder
	command.Env, command.Stderr = append(os.Environ(), asProgram+"=1"), &stderr
	out, err := command.Output()
	must(t, err, stderr.String())
	return out
}

func must(t *testing.T, err error, context ...string) {
	t.Helper()
	if err != nil {
		t.Fatal(err, context)
	}
}

func TestAnotherModuleCouldHoldIt(t *testing.T) {
	p, err := build.ImportDir(".", 0)
	must(t, err)
	if slices.ContainsFunc(p.Imports, func(path string) bool { return strings.Contains(path, "/internal/") }) {
		t.Errorf("it imports %q", p.Imports)
	}
}

// The kernel rereads a table between pieces of a stream, which push it out under LRU.
func TestKeepsATableBesideAStream(t *testing.T) {
	folder := t.TempDir()
	trace, rows := filepath.Join(folder, "table.trace"), filepath.Join(folder, "rows.csv")
	warpsim(t, "trace", "-o", trace, "testdata/table.json")
	replayed := map[string]map[string]float64{}
	for _, name := range []string{"lru", "bypass"} {
		var report struct {
			Launches []struct{ Metrics map[string]float64 }
		}
		must(t, json.Unmarshal(warpsim(t, "replay", trace, "--json", "--set", "l1.replacement="+name), &report))
		replayed[name] = report.Launches[0].Metrics
	}
	lru, bypass := replayed["lru"], replayed["bypass"]
	if lru[counter] != 0 || bypass[counter] == 0 || bypass[hits] < 2*lru[hits] || bypass[hits] == 0 {
		t.Errorf("lru has %v hits and bypasses %v; bypass has %v and %v", lru[hits], lru[counter], bypass[hits], bypass[counter])
	}

	warpsim(t, "sweep", trace, "--vary", "l1.replacement=lru,bypass", "--csv", rows, "--store", folder)
	text, err := os.ReadFile(rows)
	must(t, err)
	table, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	must(t, err)
	if len(table) != 3 {
		t.Fatalf("got %q", table)
	}
	for _, row := range table[1:] {
		name := row[slices.Index(table[0], "l1.replacement")]
		for _, metric := range []string{counter, hits} {
			got, err := strconv.ParseFloat(row[slices.Index(table[0], metric)], 64)
			if err != nil || got != replayed[name][metric] {
				t.Errorf("%s: a sweep has %v of %s, and a replay %v (%v)", name, got, metric, replayed[name][metric], err)
			}
		}
	}
}
