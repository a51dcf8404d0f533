package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	repository := os.DirFS("../..")
	pages, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("there is no manual (%v)", err)
	}
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for _, page := range append(pages, "README.md", "CONTRIBUTING.md", "tools/corpus/README.md") {
		text, err := fs.ReadFile(repository, page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target, heading := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := fs.Stat(repository, target); err != nil || heading != "" && !hasHeading(repository, target, heading) {
				t.Errorf("%s: %s leads nowhere", page, match[0][1:])
			}
		}
	}
}

func hasHeading(repository fs.FS, page, anchor string) bool {
	text, _ := fs.ReadFile(repository, page) // a page that cannot be read has none
	for line := range strings.Lines(string(text)) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(line), "")
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(strings.TrimSpace(words), " ", "-") == anchor {
			return true
		}
	}
	return false
}
