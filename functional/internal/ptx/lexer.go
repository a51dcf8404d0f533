package ptx

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word                // an identifier or opcode
	dotWord             // a directive, type or modifier, with its dot
	number
	quoted
	punctuation
)

type token struct {
	kind tokenKind
	text string
	Pos
	offset int
}

func (t token) String() string {
	if t.kind == endOfFile {
		return "the end of file"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// lexer holds one token of look-ahead. A copy of it is a bookmark.
type lexer struct {
	module    *Module
	text      string
	offset    int
	line      int32
	lineStart int
	token     token
	// lastEnd is the offset just past the token before this one.
	lastEnd int
}

// failAt abandons the parse; catch turns that into an error.
func (l *lexer) failAt(pos Pos, message string) {
	panic(&Error{pos, message})
}

func catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func inWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c == '$' }

func (l *lexer) at(offset int) byte {
	if offset < len(l.text) {
		return l.text[offset]
	}
	return 0
}

func (l *lexer) here() Pos { return Pos{l.line, int32(l.offset - l.lineStart + 1), l.module} }

// lineMarker is what the C preprocessor leaves. It is skipped, so messages name lines of the file itself.
var lineMarker = regexp.MustCompile(`^#[ \t]*(line[ \t]+)?\d`)

func (l *lexer) skipSpace() {
	for l.offset < len(l.text) {
		switch c := l.text[l.offset]; {
		case c == '\n':
			l.offset++
			l.line, l.lineStart = l.line+1, l.offset
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			l.offset++
		case c == '/' && l.at(l.offset+1) == '/', c == '#' && lineMarker.MatchString(l.text[l.offset:]):
			line, _, _ := strings.Cut(l.text[l.offset:], "\n")
			l.offset += len(line)
		case c == '/' && l.at(l.offset+1) == '*':
			comment, _, closed := strings.Cut(l.text[l.offset+2:], "*/")
			if !closed {
				l.failAt(l.here(), "this comment is still open at the end of file")
			}
			if last := strings.LastIndexByte(comment, '\n'); last >= 0 {
				l.line, l.lineStart = l.line+int32(strings.Count(comment, "\n")), l.offset+last+3
			}
			l.offset += len(comment) + 4
		default:
			return
		}
	}
}

func (l *lexer) skipWord() {
	text, end := l.text, l.offset
	for end < len(text) && inWord(text[end]) {
		end++
	}
	l.offset = end
}

// next returns the look-ahead token and reads another.
func (l *lexer) next() token {
	current := l.token
	l.advance()
	return current
}

func (l *lexer) advance() {
	l.lastEnd = l.offset
	l.skipSpace()
	l.token.offset, l.token.Pos = l.offset, l.here()
	l.token.kind = l.scan()
	l.token.text = l.text[l.token.offset:l.offset]
}

// oneLine returns text that has been lexed before, with each run of spaces and comments as one space.
func oneLine(text string) string {
	var line strings.Builder
	line.Grow(len(text))
	for l := (lexer{text: text}); l.offset < len(text); l.offset++ {
		if start := l.offset; text[start] <= ' ' || text[start] == '/' {
			if l.skipSpace(); l.offset == len(text) {
				break
			}
			if l.offset > start {
				line.WriteByte(' ')
			}
		}
		line.WriteByte(text[l.offset])
	}
	return line.String()
}

func (l *lexer) scan() tokenKind {
	if l.offset == len(l.text) {
		return endOfFile
	}
	pos, c, following := l.here(), l.text[l.offset], l.at(l.offset+1)
	// ".5" is a number, but ".2d" straight after a word is a modifier.
	if isDigit(c) || c == '.' && isDigit(following) && (l.offset == 0 || !inWord(l.text[l.offset-1])) {
		l.scanNumber()
		return number
	}
	l.offset++
	switch {
	case inWord(c) || c == '%' && inWord(following):
		l.skipWord()
		return word
	case c == '.' && inWord(following):
		for l.skipWord(); strings.HasPrefix(l.text[l.offset:], "::"); l.skipWord() {
			l.offset += 2
		}
		return dotWord
	case c == '"':
		for ; l.at(l.offset) != '"'; l.offset++ {
			if l.at(l.offset) == '\\' {
				l.offset++
			}
			if l.offset >= len(l.text) || l.text[l.offset] == '\n' {
				l.failAt(pos, "this string has no closing quote")
			}
		}
		l.offset++
		return quoted
	case c <= ' ' || c > '~':
		r, _ := utf8.DecodeRuneInString(l.text[l.offset-1:])
		l.failAt(pos, fmt.Sprintf("unexpected character %q: PTX is plain text", r))
	case following == c && strings.IndexByte("<>=&|", c) >= 0, following == '=' && strings.IndexByte("<>!", c) >= 0:
		l.offset++
	}
	return punctuation
}

func (l *lexer) scanNumber() {
	if l.at(l.offset) == '0' && strings.IndexByte("xbfd", l.at(l.offset+1)|0x20) >= 0 {
		l.skipWord()
		return
	}
	for {
		c := l.at(l.offset)
		exponentSign := (c == '+' || c == '-') && l.text[l.offset-1]|0x20 == 'e'
		if !inWord(c) && c != '.' && !exponentSign {
			return
		}
		l.offset++
	}
}

func (l *lexer) accept(text string) bool {
	if l.token.text != text {
		return false
	}
	l.advance()
	return true
}

func (l *lexer) unexpected(wanted string) {
	l.failAt(l.token.Pos, fmt.Sprintf("expected %s, found %s", wanted, l.token))
}

func (l *lexer) expect(text string) {
	if !l.accept(text) {
		l.unexpected(`"` + text + `"`)
	}
}

func (l *lexer) expectKind(kind tokenKind, wanted string) string {
	if l.token.kind != kind {
		l.unexpected(wanted)
	}
	return l.take()
}

// take is next for a caller that needs only the text.
func (l *lexer) take() string {
	text := l.token.text
	l.advance()
	return text
}

// mattersInBraces marks the characters that skipBraces must look at.
var mattersInBraces = [256]bool{'{': true, '}': true, '/': true, '"': true, '\n': true}

// skipBraces moves past a balanced pair of braces. Most of a large file is only ever skipped, so it makes no tokens.
func (l *lexer) skipBraces() {
	opened := l.token.Line
	if l.token.text != "{" {
		l.unexpected(`"{"`)
	}
	for text, depth := l.text, 1; depth > 0; {
		at := l.offset
		for at < len(text) && !mattersInBraces[text[at]] {
			at++
		}
		switch l.offset = at; {
		case at == len(text):
			l.advance()
			l.unexpected(fmt.Sprintf(`"}" to close the brace of line %d`, opened))
		case text[at] == '{':
			depth, l.offset = depth+1, at+1
		case text[at] == '}':
			depth, l.offset = depth-1, at+1
		case text[at] == '"':
			l.scan()
		default:
			if l.skipSpace(); l.offset == at {
				l.offset++
			}
		}
	}
	l.advance()
}
