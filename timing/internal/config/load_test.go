package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const cleanFile = "base = 'h100'\n[sm]\ncount = 7\n[l2]\nsize = '5MiB'\n"

// ordinaryFiles all mean what cleanFile does.
var ordinaryFiles = []string{
	"\ufeff" + strings.ReplaceAll(cleanFile, "\n", "\r\n"),
	cleanFile + "\x00",
	strings.ReplaceAll(strings.TrimSpace(cleanFile), " ", "\t"),
	"base = 'H100'\nsm.count = 7.0\nl2.size = '5MB'",
	"base = 'h100'\nsm.count = 0.7e1\nl2.size = '5 MiB'",
	"base = 'h100'\n'sm.count' = '7'\nl2 = {size = '5mib'}",
	"base = 'h100'\nsm.count = {value = 7, origin = 'user'}\nl2.size = 5_242_880",
}

var badFiles = map[string]string{
	"base\u00a0= \"h100\"":                                    "no-break space",
	"base = “h100”":                                           "curly quote",
	"base = 'h100'\n\nsm.count = = 7":                         "my.toml:3: ",
	"base = 'h100'\nl2.size = 50MiB":                          `write l2.size = "50MiB"`,
	"base = h100\r\n":                                         `write base = "h100"`,
	"base = 'h100'\nsm.cuont = 7":                             `did you mean "sm.count"?`,
	"base = 'h100'\n[l3]\nsize = 7":                           `unknown key "l3.size"`,
	"base = 'h100'\n[cache]":                                  `unknown key "cache"`,
	"base = 'h100'\nsm.count = {value = 7, origin = 'guess'}": "sm.count: a table must hold",
	"base = 'h100'\nsm.count = 7\nsm.count = 8":               "count is already defined",
	"base = 'h100'\nsm.count = 7\n'sm.count' = 8":             "sm.count is set twice",
	"base = 'h100'\nsm.count = 1e18":                          "sm.count: 1e+18 is not between",
	"base = 'h100'\nsm.count = inf":                           "is not between",
	"base = 'h100'\nproduct.capability = 90":                  "product.capability: 90 is not between 7 and",
	"base = 'h100'\nproduct.checked = true":                   "only a preset",
	"base = 'h1000'":                                          `"h1000" is not a preset (`,
	"[sm]\nbase = 'h100'":                                     "must start with",
	"":                                                        "must start with",
	"\xff\xfeb\x00a\x00":                                      "save it as UTF-8",
	cleanFile + strings.Repeat("#", maxFileBytes):             "the limit is 64KiB",
	"base = 'h100'\n" + strings.Repeat("a.", maxFileBytes/4) + "a = 1": "unknown key",
	"base = 'h100'\nsm.count = " + strings.Repeat("[", maxFileBytes/2): "my.toml:",
}

func loadText(t *testing.T, text string) (*GPU, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "étude 1", "my.toml")
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestOrdinaryFilesGiveTheCleanResult(t *testing.T) {
	want, err := loadText(t, cleanFile)
	if err != nil || want.Name != "my" || want.SM.Count != 7 || want.L2.Size != 5<<20 || want.SM.MaxWarps != 64 ||
		want.Product().Checked {
		t.Fatalf("got %+v, %v", want, err)
	}
	for _, text := range ordinaryFiles {
		if got, err := loadText(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestBadFilesSayWhy(t *testing.T) {
	for text, want := range badFiles {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzParse holds that a file is refused, or else gives a GPU whose keys can be set again as they are shown.
func FuzzParse(f *testing.F) {
	for _, text := range ordinaryFiles {
		f.Add([]byte(text))
	}
	for text := range badFiles {
		f.Add([]byte(text[:min(len(text), 200)]))
	}
	preset, err := presets.ReadFile("presets/v100.toml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(preset)
	f.Fuzz(func(t *testing.T, text []byte) {
		g, err := parse("fuzz.toml", text, fromUsersBase)
		if err != nil {
			return
		}
		again := &GPU{Name: g.Name, product: g.product, origins: map[string]Origin{}}
		for _, key := range g.Keys() {
			if err := again.set(key.Name, key.Value, key.Origin); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(g, again) || !reflect.DeepEqual(g.Geometry(), again.Geometry()) ||
			!reflect.DeepEqual(g.Notes(), again.Notes()) {
			t.Errorf("got %+v, want %+v", again, g)
		}
	})
}
