package build

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// word is one argument. One from an option file keeps its spelling there, as compilers differ in how they quote.
type word struct{ text, spelling string }

func wordsOf(texts ...string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i] = word{text, `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`}
	}
	return words
}

func textsOf(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

func spell(words []word) string {
	var spelt strings.Builder
	for _, w := range words {
		spelt.WriteString(w.spelling + " ")
	}
	return spelt.String()
}

// split divides options at white space that is neither quoted nor escaped.
func split(options string) (words []word) {
	var text strings.Builder
	start, quote, escaped := -1, byte(0), false
	for i := range len(options) + 1 {
		if i == len(options) || quote == 0 && !escaped && options[i] < unicode.MaxASCII && unicode.IsSpace(rune(options[i])) {
			if start >= 0 {
				words = append(words, word{text.String(), options[start:i]})
			}
			start = -1
			text.Reset()
			continue
		}
		if start < 0 {
			start = i
		}
		switch c := options[i]; {
		case escaped:
			escaped = false
			text.WriteByte(c)
		case c == '\\':
			escaped = true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		default:
			text.WriteByte(c)
		}
	}
	return words
}

// mostNested stops an option file that names itself.
const mostNested = 32

// editFile returns the name of an option file with edited words. That is a copy if there is any change, and a file that
// cannot be read is left for the compiler to report.
func (s settings) editFile(path string, depth int, edit func([]word, int) ([]word, error)) (string, error) {
	if depth >= mostNested {
		return "", fmt.Errorf("%s: option files are nested more than %d deep", path, mostNested)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // reading would empty a pipe
		return path, nil //nolint:nilerr // see above
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return path, nil //nolint:nilerr // see above
	}
	words := split(strings.TrimPrefix(string(text), "\uFEFF"))
	edited, err := edit(words, depth+1)
	if err != nil || slices.Equal(words, edited) {
		return path, err
	}
	file, err := os.CreateTemp(s.Scratch, "options-")
	if err != nil {
		return "", err
	}
	_ = file.Close() // nothing was written
	return file.Name(), os.WriteFile(file.Name(), []byte(spell(edited)+"\n"), 0o600)
}

// pattern compiles an expression when it is first used, so that other commands start no slower.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
