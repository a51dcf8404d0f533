package schemas

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// validator returns the function that holds a file's text against a schema.
func validator(t *testing.T, kind string) func(text []byte) error {
	t.Helper()
	text, err := Of(kind)
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(kind, document); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile(kind)
	return func(text []byte) error {
		if kind != "launch" {
			var tables map[string]any
			if err := toml.Unmarshal(text, &tables); err != nil {
				t.Fatal(err)
			}
			text, _ = json.Marshal(tables)
		}
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return compiled.Validate(instance)
	}
}

func TestRealFilesAreValid(t *testing.T) {
	for pattern, kind := range map[string]string{
		"../../corpus/*/*/launch.json":                   "launch",
		"../examples/inputs/*.json":                      "launch",
		"../../../timing/internal/config/presets/*.toml": "gpu",
	} {
		validate := validator(t, kind)
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			if filepath.Base(filepath.Dir(filepath.Dir(path))) == "faults" {
				continue
			}
			text, err := os.ReadFile(path)
			if err == nil {
				err = validate(text)
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestMistakesAreMarked(t *testing.T) {
	for _, test := range []struct{ kind, right, wrong string }{
		{
			"launch", `{"ptx": "k.ptx", "launches": [{"kernel": "k", "grid": 1e3, "block": [8, 8]}]}`,
			`{"ptx": "k.ptx", "launches": [{"kernel": "k", "grid": 1e3, "block": [8, 8, 1, 1]}]}`,
		},
		{"gpu", "base = 'h100'\n'l2.size' = '1MiB'\n[sm]\ncount = 7", "base = 'h100'\n[sm]\ncuont = 7"},
		{"study", "traces = ['t']\n[vary]\ngpu = ['h100']\nsm.count = '1..8'", "traces = ['t']\n[vary]\nsm.size = [1]"},
	} {
		validate := validator(t, test.kind)
		if err := validate([]byte(test.right)); err != nil {
			t.Error(err)
		}
		if validate([]byte(test.wrong)) == nil {
			t.Errorf("%s passes", test.wrong)
		}
	}
}
