// Package corpus_test builds warpsim and holds it to what a real H100 did with the corpus's cases.
package corpus_test

import (
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

const (
	needsHostProgram = "is a program, which TestPrograms runs"
	tooLong          = "is too long for a test run, and BenchmarkLongOutputs checks it"
)

// suites says which cases run: all of a suite's but those that match a pattern, for the reason given.
var suites = map[string]map[string]string{
	"isa":       {},
	"ordering":  {},
	"warm":      {},
	"kernels":   {},
	"varied":    {},
	"blind":     {},
	"micro":     {},
	"compilers": {},
	"tensor":    {},
	"faults":    {"program-*": needsHostProgram},
	"programs":  {"*": needsHostProgram},
	"long":      {"*": tooLong},
}

// findCases returns the cases that match a pattern, each as suite/name.
func findCases(t testing.TB, pattern string) []string {
	t.Helper()
	checks, err := filepath.Glob(filepath.Join(pattern, "check.json"))
	if err != nil || len(checks) == 0 {
		t.Fatalf("no case matches %s (%v)", pattern, err)
	}
	var names []string
	for _, check := range checks {
		names = append(names, filepath.ToSlash(filepath.Dir(check)))
	}
	return names
}

// whyLeftOut returns the reason that a case does not run, or "".
func whyLeftOut(name string) string {
	suite, folder, _ := strings.Cut(name, "/")
	for pattern, reason := range suites[suite] {
		if matched, _ := path.Match(pattern, folder); matched { // findCases reports a bad pattern
			return reason
		}
	}
	return ""
}

func loadCase(t testing.TB, name string) golden.Case {
	t.Helper()
	c, err := golden.Load(filepath.FromSlash(name))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// eachCase runs a parallel subtest for each of the named cases.
func eachCase(t *testing.T, names []string, test func(*testing.T, golden.Case)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			if reason := whyLeftOut(name); reason != "" {
				t.Skip(reason)
			}
			t.Parallel()
			test(t, loadCase(t, name))
		})
	}
}

func TestSuitesMatchTheFolders(t *testing.T) {
	for _, name := range findCases(t, "*/*") {
		if _, listed := suites[path.Dir(name)]; !listed {
			t.Errorf("%s is in no listed suite", name)
		}
	}
	for suite, leftOut := range suites {
		findCases(t, suite+"/*")
		for pattern := range leftOut {
			findCases(t, suite+"/"+pattern)
		}
	}
}
