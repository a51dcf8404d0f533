package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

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
		for _, item := range itemsOf(text) {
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

// itemsOf splits a list at commas and spaces, but not between a number and its unit.
func itemsOf(list string) (items []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if last := len(items) - 1; last >= 0 && unicode.IsLetter(rune(word[0])) {
			items[last] += word
		} else {
			items = append(items, word)
		}
	}
	return items
}

type suffix struct {
	name  string
	scale float64
}

var binarySuffixes = []suffix{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"B", 1}}

// suffixes holds what a number may end in, beside its key's own unit. They mean what they do on a GPU's data sheet:
// powers of two in a size, and powers of ten in a rate.
var suffixes = map[string][]suffix{
	"bytes":       slices.Concat(binarySuffixes, []suffix{{"GB", 1 << 30}, {"MB", 1 << 20}, {"KB", 1 << 10}}),
	"bytes/cycle": {{"B/cycle", 1}},
	"bytes/clock": {{"B/clock", 1}},
	"GB/s":        {{"TB/s", 1000}},
	"MHz":         {{"GHz", 1000}},
	"ns":          {{"us", 1000}, {"µs", 1000}},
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
	if size := math.Abs(x); size > 1e15 || size < 1e-9 && x != 0 {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	if f.unit == "bytes" {
		return formatBytes(x)
	}
	return exact(x)
}

func exact(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// formatBytes is exact, so that a value that is shown can be set again.
func formatBytes(x float64) string {
	for _, s := range binarySuffixes {
		if x >= s.scale && math.Mod(x, s.scale) == 0 {
			return exact(x/s.scale) + s.name
		}
	}
	return exact(x)
}
