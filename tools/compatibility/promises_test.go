package compatibility_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var promise = flag.Bool("promise", false, "add what is new to the lists of promises")

// keepsPromises compares facts with a stored list, to which lines are only ever added.
func keepsPromises(t *testing.T, name string, facts []string) {
	path := filepath.Join("testdata", name)
	promised := strings.FieldsFunc(string(readFile(t, path)), func(r rune) bool { return r == '\n' || r == '\r' })
	slices.Sort(promised)
	facts = slices.Compact(slices.Sorted(slices.Values(facts)))
	for _, line := range without(promised, facts) {
		t.Errorf("a promise in %s is broken: %s", path, line)
	}
	added := without(facts, promised)
	if *promise {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		must(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666))
	} else if len(added) > 0 {
		t.Errorf("these are new; if they are meant to stay, run go test ./tools/compatibility -promise:\n%s",
			strings.Join(added, "\n"))
	}
}

func without(lines, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(sorted, line)
		return found
	})
}
