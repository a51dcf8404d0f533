package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestStudyFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my study.toml")
	read := func(text string) (*Study, error) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return ReadStudy(path)
	}
	beside := func(name string) string { return filepath.Join(filepath.Dir(path), name) }
	const text = `traces = ["a b.trace"]
		gpu = "mine.toml"
		cold = true
		random = 3
		seed = 9
		baseline = "mine.toml, sm.count=7"
		set = { dram.channels = 40 }
		[vary]
		sm.count = [7, "8..9"]
		"l2.size" = "1MiB, 2MiB"
		gpu = ["h100", "mine.toml"]`
	want := &Study{
		Traces: []string{beside("a b.trace")}, GPU: beside("mine.toml"), Cold: true, Random: 3, Seed: 9,
		Baseline: beside("mine.toml") + ",sm.count=7", Set: []string{"dram.channels=40"},
		Vary: []Axis{
			{"gpu", []string{"h100", beside("mine.toml")}}, {"l2.size", []string{"1MiB", "2MiB"}},
			{"sm.count", []string{"7", "8..9"}},
		},
	}
	loosely := strings.NewReplacer(`["a b.trace"]`, `"a b.trace"`, "= 3", "= 3.0", "= 9", "= 0.9e1", "= 40", "= 4e1",
		`[7, "8..9"]`, `["7, 8..9"]`)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n\x00", loosely.Replace(text)} {
		if got, err := read(saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for text, want := range map[string]string{
		"trace = []":                 `unknown key "trace"; a study has traces,`,
		"gpu = 'a'\nGPU = 'b'":       `unknown key "GPU"`,
		"cold = true\ncold = false":  "cold",
		"random = 'many'":            `study.toml: random: "many" is text, not a whole number`,
		"cold = 'true'":              `"true" is text, not true or false`,
		"cold =\u00a0true":           "no-break space",
		`gpu = "C:\Users\a.toml"`:    "single quotes",
		"gpu = h100":                 "need quotes",
		"random = 2.5":               "not a whole number",
		"seed = -1":                  "not a whole number from 0",
		"traces = [1]":               "traces: 1 is not text",
		"vary = 3":                   "vary: 3 is not a table",
		"\nvary.l2.size = 1MiB":      "study.toml:2:",
		"\xff\xfeg\x00":              "UTF-16",
		strings.Repeat("#", 300<<10): "the limit is 256KiB",
		"vary" + strings.Repeat(".a", 200) + " = 1": "no key is as long",
		"[vary]\nsm.count = 1\n'sm.count' = 2":      "sm.count is given twice",
		"set.sm.count = 1\nvary.sm.count = [2, 3]":  "sm.count is given twice",
	} {
		if _, err := read(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzStudy holds that no file or --vary ends in a panic, and that the axes of a plan read back as themselves.
func FuzzStudy(f *testing.F) {
	f.Add("cost = '2*(sm.count+l2.size/1MiB)'\nbaseline = 'h200, sm.count=7'\nseed = 1e1\n[set]\ndram.channels = 3\n"+
		"[vary]\nl2.size = ['1MiB..4 MB:x2', 8e6]\ngpu = 'h100,a100'", "sm.count=1..9:2")
	f.Add("cold = true\nmetrics = 'dram*'\nvary.shared.carveouts = [[0, 8192], '0 8KiB']", "sm.clock=1GHz..1500:0.25")
	f.Add("", "l2.replacement=lru, random")
	f.Fuzz(func(t *testing.T, file, vary string) {
		study, err := parseStudy([]byte(file))
		if err != nil || strings.ContainsAny(study.GPU+study.Baseline+fmt.Sprint(study.Vary)+vary, `/\`) {
			return // a path could name any of this machine's files
		}
		study.Random = 2
		p, err := planned(*study, vary)
		if err != nil {
			return
		}
		var written []string
		for _, axis := range p.Axes {
			written = append(written, axis.String())
		}
		study.Vary = nil
		if again, err := planned(*study, written...); err != nil || !slices.Equal(labels(again), labels(p)) {
			t.Errorf("%q reads back with %v", written, err)
		}
	})
}
