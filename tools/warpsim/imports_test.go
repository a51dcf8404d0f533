package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const modulePath = "github.com/warpsim/warpsim/"

// allowedImports says which other folders each may import. The two halves meet only in the trace.
var allowedImports = map[string][]string{
	"functional": {},
	"tracefmt":   {},
	"tracer":     {"functional", "tracefmt"},
	"timing":     {"tracefmt"},
	"replay":     {"timing", "tracefmt"},
	"tools":      {"functional", "tracefmt", "tracer", "timing", "replay"},
}

// forbiddenImports reads every Go file, so that tests and the files of other systems obey the rules too.
func forbiddenImports(t *testing.T, tree fs.FS) (found []string) {
	t.Helper()
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		folder, _, _ := strings.Cut(path, "/")
		if _, known := allowedImports[folder]; !known {
			found = append(found, path+" is outside the six folders")
		}
		for _, imported := range importsOf(t, tree, path) {
			inner, ours := strings.CutPrefix(imported, modulePath)
			other, _, _ := strings.Cut(inner, "/")
			if ours && other != folder && !slices.Contains(allowedImports[folder], other) {
				found = append(found, path+" imports "+other)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func importsOf(t *testing.T, tree fs.FS, path string) (imports []string) {
	t.Helper()
	source, err := fs.ReadFile(tree, path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
	}
	return imports
}

func TestImportRules(t *testing.T) {
	repository := os.DirFS("../..")
	for folder := range allowedImports {
		if _, err := fs.Stat(repository, folder); err != nil {
			t.Fatal(err)
		}
	}
	for _, breach := range forbiddenImports(t, repository) {
		t.Error(breach)
	}
}

func TestImportRulesCatchBreaches(t *testing.T) {
	importing := func(path string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`package p; import _ "` + modulePath + path + `"`)}
	}
	got := forbiddenImports(t, fstest.MapFS{
		"replay/fine.go":               importing("timing"),
		"timing/internal/sm/a_test.go": importing("functional/internal/fp"),
		"util/a.go":                    importing("util/more"),
	})
	want := []string{"timing/internal/sm/a_test.go imports functional", "util/a.go is outside the six folders"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
