// Package jsontree reads JSON that people write. Every value knows its place in the file, for messages.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Document is a parsed file. It keeps the first complaint about any of its values, so that a reader can take what it
// needs and call Err once.
type Document struct {
	Root *Value
	file string
	text []byte
	err  error
}

// Err returns the first complaint, or nil.
func (d *Document) Err() error { return d.err }

// Parse reads a file that holds one JSON value. A repeated key is an error.
func Parse(file string, data []byte) (*Document, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	d := &Document{file: file, text: bytes.TrimRight(text, "\x00")}
	// The token reader below neither limits nesting nor counts a syntax error's offset from the start.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(d.text, new(json.RawMessage))); ok {
		return nil, fmt.Errorf("%s: not valid JSON: %w", d.place(max(syntax.Offset-1, 0)), syntax)
	}
	tokens := json.NewDecoder(bytes.NewReader(d.text))
	tokens.UseNumber()
	d.Root = &Value{document: d}
	d.Root.read(tokens)
	return d, d.err
}

func (d *Document) place(offset int64) string {
	return fmt.Sprintf("%s:%d", d.file, 1+bytes.Count(d.text[:offset], []byte("\n")))
}

func (v *Value) next(tokens *json.Decoder) json.Token {
	token, err := tokens.Token()
	if err != nil {
		v.Failf("%v", err)
	}
	return token
}

func (v *Value) read(tokens *json.Decoder) {
	token := v.next(tokens)
	v.offset = tokens.InputOffset()
	switch token := token.(type) {
	case string:
		v.Kind, v.text = String, token
	case json.Number:
		v.Kind, v.text = Number, string(token)
	case bool:
		v.Kind, v.text = Boolean, strconv.FormatBool(token)
	case json.Delim:
		v.Kind = Array
		if token == '{' {
			v.Kind = Object
		}
		v.readItems(tokens)
	}
}

func (v *Value) readItems(tokens *json.Decoder) {
	seen := map[string]bool{}
	for v.document.err == nil && tokens.More() {
		item := &Value{document: v.document, parent: v}
		v.items = append(v.items, item)
		if v.Kind == Object {
			item.Key, _ = v.next(tokens).(string)
			if item.offset = tokens.InputOffset(); seen[item.Key] {
				item.Failf("duplicate key")
			}
			seen[item.Key] = true
		}
		item.read(tokens)
	}
	v.next(tokens)
}
