package cuda

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsTheMissingCalls(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/cuda-programs.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "| missing | calls |")
	table, _, _ = strings.Cut(table, "## ")
	patterns := map[string]bool{}
	for _, quoted := range regexp.MustCompile("`([^`]+)`[ ,]").FindAllStringSubmatch(strings.ReplaceAll(table, "`_v2`", ""), -1) {
		patterns[quoted[1]] = false
	}
	prefix := regexp.MustCompile(`^cu(da)?`)
	for _, l := range libraries {
		if l.api != runtimeAPI && l.api != driverAPI {
			continue
		}
		exists := func(name string) bool { h, _ := l.find(name); return h != nil }
		symbols := slices.DeleteFunc(strings.Fields(l.Symbols), func(name string) bool {
			return strings.Contains(name, "_pt") || !exists(name) && exists(name+"_v2")
		})
		for _, name := range symbols {
			listed := false
			for pattern := range patterns {
				// The driver has GetExportTable only to explain why a program that calls it cannot run.
				if matches, _ := path.Match(pattern, prefix.ReplaceAllString(name, "")); matches && name != "cuGetExportTable" {
					listed, patterns[pattern] = true, true
				}
			}
			if listed == exists(name) {
				t.Errorf("%s of %s: listed as missing %t, has a handler %[3]t", name, l.Soname, listed)
			}
		}
	}
	for pattern, used := range patterns {
		if !used {
			t.Errorf("%s matches no call", pattern)
		}
	}
}
