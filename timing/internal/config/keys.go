package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

// Origin says where a value comes from.
type Origin string

// The origins.
const (
	Documented Origin = "documented" // published by the maker
	Measured   Origin = "measured"   // read from a microbenchmark
	Fitted     Origin = "fitted"     // chosen so that the model agrees with measurements, of this GPU or of its base
	User       Origin = "user"       // set by a file or a call that names no origin
)

// Key is one setting of a GPU.
type Key struct {
	Name string
	// Value is in a form that Set accepts. A size carries its own suffix, such as "50MiB"; other numbers are in Unit.
	Value       string
	Unit        string
	Origin      Origin
	Description string
}

// field ties a key to its place in GPU.
type field struct {
	name, unit  string
	index       []int
	least, most float64
	choices     func() []string
}

var fields = sync.OnceValue(func() []field { return fieldsOf(reflect.TypeFor[GPU](), "", nil) })

var choices = map[string]func() []string{
	"scheduler": policy.Schedulers.Names, "replacement": policy.Replacements.Names, "mapping": policy.Mappings.Names,
}

func fieldsOf(section reflect.Type, prefix string, path []int) []field {
	var all []field
	for member := range section.Fields() {
		name, isKey := member.Tag.Lookup("key")
		if !isKey {
			continue
		}
		index := slices.Concat(path, member.Index)
		if member.Type.Kind() == reflect.Struct {
			all = append(all, fieldsOf(member.Type, prefix+name+".", index)...)
			continue
		}
		f := field{name: prefix + name, unit: member.Tag.Get("unit"), index: index}
		f.choices = choices[member.Tag.Get("choice")]
		_, _ = fmt.Sscan(member.Tag.Get("range"), &f.least, &f.most) // only numbers have a range
		all = append(all, f)
	}
	return all
}

func fieldNamed(key string) (f *field, known bool) {
	at := slices.IndexFunc(fields(), func(f field) bool { return f.name == key })
	if at < 0 {
		return nil, false
	}
	return &fields()[at], true
}

func isSection(name string) bool {
	prefix := name + "."
	return slices.ContainsFunc(fields(), func(f field) bool { return strings.HasPrefix(f.name, prefix) })
}

func (f *field) in(g *GPU) reflect.Value { return reflect.ValueOf(g).Elem().FieldByIndex(f.index) }

// Keys lists every key, section by section.
func (g *GPU) Keys() []Key {
	var keys []Key
	for _, f := range fields() {
		description := meaning(f.name)
		if f.choices != nil {
			description += ": " + strings.Join(f.choices(), ", ")
		}
		keys = append(keys, Key{f.name, f.format(f.in(g)), f.unit, g.origins[f.name], description})
	}
	return keys
}

// Number returns a key's value, if that is a number.
func (g *GPU) Number(key string) (number float64, isNumber bool) {
	f, known := fieldNamed(key)
	if !known || !f.in(g).CanConvert(reflect.TypeFor[float64]()) {
		return 0, false
	}
	return f.in(g).Convert(reflect.TypeFor[float64]()).Float(), true
}

// Set changes one key. A number may carry a unit, as in "6MiB" or "1.5GHz". Validate checks the keys together.
func (g *GPU) Set(key, value string) error {
	g.origins, g.product.Checked = maps.Clone(g.origins), false
	return g.set(strings.TrimSpace(key), value, User)
}

func (g *GPU) set(key, text string, origin Origin) error {
	f, known := fieldNamed(key)
	if !known {
		return unknownKey(key)
	}
	value, err := f.parse(strings.TrimSpace(text), f.in(g).Kind())
	if err == nil {
		err = f.check(value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	f.in(g).Set(value)
	if g.origins == nil {
		g.origins = map[string]Origin{}
	}
	g.origins[key] = origin
	return nil
}
