package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

// Origin says where a value comes from.
type Origin string

// The origins.
const (
	Documented Origin = "documented" // published by the maker
	Measured   Origin = "measured"   // read from a microbenchmark
	Fitted     Origin = "fitted"     // chosen so that the model agrees with measurements
	User       Origin = "user"       // set by a file or a call that names no origin
)

// Key is one setting of a GPU.
type Key struct {
	Name string `json:"name"`
	// Value is in a form that Set accepts. A size carries its own suffix, such as "50MiB"; other numbers are in Unit.
	Value       string `json:"value"`
	Unit        string `json:"unit,omitempty"`
	Origin      Origin `json:"origin"`
	Description string `json:"description"`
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

// Set changes one key. A number may carry a unit, as in "6MiB" or "1.5GHz". Validate checks the keys together.
func (g *GPU) Set(key, value string) error {
	g.origins, g.product.Checked = maps.Clone(g.origins), false
	return g.set(strings.TrimSpace(key), value, User)
}

func (g *GPU) set(key, text string, origin Origin) error {
	at := slices.IndexFunc(fields(), func(f field) bool { return f.name == key })
	if at < 0 {
		return fmt.Errorf("unknown key %q; did you mean %q?", key, nearestKey(key))
	}
	f := &fields()[at]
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

func nearestKey(key string) string {
	key = strings.ToLower(key)
	return slices.MinFunc(fields(), func(a, b field) int {
		return levenshtein.ComputeDistance(key, a.name) - levenshtein.ComputeDistance(key, b.name)
	}).name
}

func (f *field) parse(text string, kind reflect.Kind) (reflect.Value, error) {
	switch kind {
	case reflect.Bool:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return reflect.Value{}, fmt.Errorf("%q is neither true nor false", text)
		}
		return reflect.ValueOf(on), nil
	case reflect.Int:
		n, err := f.parseWhole(text)
		return reflect.ValueOf(n), err
	case reflect.Float64:
		x, err := f.parseNumber(text)
		return reflect.ValueOf(x), err
	case reflect.Slice:
		var list []int
		for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			n, err := f.parseWhole(item)
			if err != nil {
				return reflect.Value{}, err
			}
			list = append(list, n)
		}
		return reflect.ValueOf(list), nil
	}
	return reflect.ValueOf(text), nil
}

type suffix struct {
	name  string
	scale float64
}

// suffixes holds what a number may end in, beside its key's own unit. KB and MB are missing on purpose: data sheets
// mean powers of two by them, and standards powers of ten.
var suffixes = map[string][]suffix{
	"bytes": {{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}},
	"MHz":   {{"GHz", 1000}},
	"ns":    {{"us", 1000}},
}

func (f *field) parseNumber(text string) (float64, error) {
	var names []string
	for _, s := range slices.Concat([]suffix{{"", 1}}, suffixes[f.unit], []suffix{{f.unit, 1}}) {
		digits, found := strings.CutSuffix(strings.ToLower(text), strings.ToLower(s.name))
		if x, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); found && err == nil {
			return x * s.scale, f.checkRange(x * s.scale)
		}
		if s.name != "" {
			names = append(names, s.name)
		}
	}
	if names == nil {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	return 0, fmt.Errorf("%q is not a number in %s", text, strings.Join(names, ", "))
}

func (f *field) parseWhole(text string) (int, error) {
	x, err := f.parseNumber(text)
	if err == nil && f.unit != "bytes" && x != math.Round(x) {
		err = fmt.Errorf("%q is not a whole number", text)
	}
	return int(math.Round(x)), err
}

func (f *field) checkRange(x float64) error {
	if x >= f.least && x <= f.most {
		return nil
	}
	return fmt.Errorf("%s is not between %s and %s", f.formatNumber(x), f.formatNumber(f.least), f.formatNumber(f.most))
}

func (f *field) check(value reflect.Value) error {
	switch value.Kind() {
	case reflect.Int:
		return f.checkRange(float64(value.Int()))
	case reflect.Float64:
		return f.checkRange(value.Float())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			if err := f.check(item); err != nil {
				return err
			}
		}
	case reflect.String:
		if !slices.Contains(f.choices(), value.String()) {
			return fmt.Errorf("%q is not one of %s", value.String(), strings.Join(f.choices(), ", "))
		}
	}
	return nil
}

func (f *field) format(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Int:
		return f.formatNumber(float64(value.Int()))
	case reflect.Float64:
		return f.formatNumber(value.Float())
	case reflect.Slice:
		var items []string
		for _, item := range value.Seq2() {
			items = append(items, f.format(item))
		}
		return strings.Join(items, " ")
	}
	return fmt.Sprint(value)
}

func (f *field) formatNumber(x float64) string {
	if f.unit == "bytes" {
		return formatBytes(x)
	}
	return exact(x)
}

func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatBytes is exact, so that a value that is shown can be set again.
func formatBytes(x float64) string {
	for _, s := range suffixes["bytes"] {
		if x >= s.scale && math.Mod(x, s.scale) == 0 {
			return exact(x/s.scale) + s.name
		}
	}
	return exact(x)
}
