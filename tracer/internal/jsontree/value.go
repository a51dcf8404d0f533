package jsontree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/warpsim/warpsim/functional"
)

// Kind is the JSON type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "an array", "an object"}[k]
}

// Value is a node of a Document. A method that finds it unfit complains to the document and returns a zero.
type Value struct {
	Kind Kind
	// Key is the value's name in its object.
	Key      string
	text     string
	items    []*Value
	offset   int64
	parent   *Value
	document *Document
}

// Errorf returns an error that starts with the value's file, line and path.
func (v *Value) Errorf(format string, args ...any) error {
	place := v.document.place(v.offset)
	if v.parent != nil {
		place += ": " + strings.TrimPrefix(v.path(), ".")
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

// Failf complains about the value.
func (v *Value) Failf(format string, args ...any) {
	if v.document.err == nil {
		v.document.err = v.Errorf(format, args...)
	}
}

func (v *Value) path() string {
	switch {
	case v.parent == nil:
		return ""
	case v.parent.Kind == Array:
		return fmt.Sprintf("%s[%d]", v.parent.path(), slices.Index(v.parent.items, v))
	case v.Key == "" || strings.ContainsAny(v.Key, " .:[]") || !strconv.CanBackquote(v.Key):
		return fmt.Sprintf("%s[%q]", v.parent.path(), v.Key)
	}
	return v.parent.path() + "." + v.Key
}

func (v *Value) expect(kind Kind) bool {
	switch v.Kind {
	case kind:
		return true
	case String:
		v.Failf("expected %s, found the string %.40q", kind, v.text)
	case Number, Boolean:
		v.Failf("expected %s, found %.40s", kind, v.text)
	default:
		v.Failf("expected %s, found %s", kind, v.Kind)
	}
	return false
}

// Text returns a string.
func (v *Value) Text() string {
	if !v.expect(String) {
		return ""
	}
	return v.text
}

// Flag returns a boolean. An absent value is false.
func (v *Value) Flag() bool { return v != nil && v.expect(Boolean) && v.text == "true" }

// Items returns an array's elements. An absent value has none.
func (v *Value) Items() []*Value {
	if v == nil || !v.expect(Array) {
		return nil
	}
	return v.items
}

// Members returns an object's values in the order written. An absent value has none.
func (v *Value) Members() []*Value {
	if v == nil || !v.expect(Object) {
		return nil
	}
	return v.items
}

// Allow complains of any key of an object that is not among those given.
func (v *Value) Allow(keys ...string) {
	for _, member := range v.Members() {
		if !slices.Contains(keys, member.Key) {
			member.Failf("unknown key %q%s", member.Key, Suggest(member.Key, keys))
		}
	}
}

// Get returns an object's member, or nil if it is absent.
func (v *Value) Get(key string) *Value {
	for _, member := range v.Members() {
		if member.Key == key {
			return member
		}
	}
	return nil
}

// Need returns an object's member. If it is absent, Need complains and returns a null.
func (v *Value) Need(key string) *Value {
	if member := v.Get(key); member != nil {
		return member
	}
	v.Failf("the key %q is missing", key)
	return &Value{Key: key, offset: v.offset, parent: v, document: v.document}
}

// Suggest returns the end of a message about an unknown name: the nearest known name, or else the first few.
func Suggest(name string, known []string) string {
	const listed = 16
	switch nearest := functional.Nearest(name, known); {
	case nearest != "":
		return nearest
	case len(known) == 0:
		return " (there are none)"
	case len(known) > listed:
		return fmt.Sprintf(" (known: %s and %d more)", strings.Join(known[:listed], ", "), len(known)-listed)
	}
	return fmt.Sprintf(" (known: %s)", strings.Join(known, ", "))
}
