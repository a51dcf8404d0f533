package sweep

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/warpsim/warpsim/timing"
)

// maxFileKiB has room for the paths of a thousand traces.
const maxFileKiB = 256

// table is a TOML table as the library decodes it.
type table = map[string]any

// ReadStudy reads a TOML file. Its paths count from its own folder, and its axes are in alphabetical order.
func ReadStudy(path string) (*Study, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileKiB<<10+1))
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	study, err := parseStudy(text)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: %w%s", path, line, err, syntaxHint(text, line))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	study.resolve(filepath.Dir(path))
	return study, nil
}

// syntaxHint names the usual causes of a syntax error in a line, which counts from 1.
func syntaxHint(text []byte, number int) string {
	lines := strings.Split(string(text), "\n")
	line := lines[max(min(number, len(lines))-1, 0)]
	switch {
	case strings.ContainsAny(line, "\u00a0“”‘’"):
		return "; the line has a no-break space or a curly quote, as text from a web page may"
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return "; a path with backslashes needs single quotes"
	case strings.Contains(line, "=") && !strings.ContainsAny(line, `"'`):
		return "; names, ranges and numbers with units need quotes"
	}
	return ""
}

func parseStudy(text []byte) (*Study, error) {
	switch {
	case len(text) > maxFileKiB<<10:
		return nil, fmt.Errorf("it is too large for a study: the limit is %dKiB", maxFileKiB)
	case bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff}):
		return nil, errors.New("it is in UTF-16; save it as UTF-8")
	}
	var document table // decoding into a struct would take "GPU" for "gpu", and let one hide the other
	if err := toml.Unmarshal(bytes.TrimRight(bytes.TrimPrefix(text, []byte("\ufeff")), "\x00"), &document); err != nil {
		return nil, err
	}
	study := &Study{}
	var settings []Axis
	for _, key := range slices.Sorted(maps.Keys(document)) {
		var err error
		switch value := document[key]; key {
		case "traces":
			study.Traces, err = textsOf(value)
		case "metrics":
			study.Metrics, err = textsOf(value)
		case "gpu":
			study.GPU, err = as[string](value, "text in quotes")
		case "baseline":
			study.Baseline, err = as[string](value, "text in quotes")
		case "cost":
			study.Cost, err = as[string](value, "text in quotes")
		case "cold":
			study.Cold, err = as[bool](value, "true or false")
		case "random":
			study.Random, err = wholeOf[int](value, math.MaxInt32)
		case "seed":
			study.Seed, err = wholeOf[uint64](value, math.MaxInt64)
		case "set":
			settings, err = axesOf("", value)
		case "vary":
			study.Vary, err = axesOf("", value)
		default:
			return nil, fmt.Errorf("unknown key %q; a study has traces, gpu, set, vary, random, seed, cold, baseline, "+
				"cost and metrics", key)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	for _, setting := range settings {
		study.Set = append(study.Set, setting.String())
	}
	return study, distinct(slices.Concat(settings, study.Vary))
}

func as[T any](value any, expected string) (T, error) {
	typed, ok := value.(T)
	if !ok {
		return typed, notA(value, expected)
	}
	return typed, nil
}

func notA(value any, expected string) error {
	if text, isText := value.(string); isText {
		return fmt.Errorf("%.40q is text, not %s", text, expected)
	}
	return fmt.Errorf("%.40s is not %s", fmt.Sprint(value), expected)
}

// textsOf takes one text for a list of it.
func textsOf(value any) (texts []string, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		text, err := as[string](item, "text in quotes")
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// wholeOf also takes 1e3 and 256.0.
func wholeOf[T int | uint64](value any, most int64) (T, error) {
	whole, isWhole := value.(int64)
	if x, isFloat := value.(float64); isFloat && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		whole, isWhole = int64(x), true
	}
	if !isWhole || whole < 0 || whole > most {
		return 0, notA(value, fmt.Sprint("a whole number from 0 to ", most))
	}
	return T(whole), nil
}

// axesOf flattens tables, so that l2.size, "l2.size" and size under [l2] are one key.
func axesOf(prefix string, value any) (axes []Axis, err error) {
	const longestKey = 200
	section, err := as[table](value, "a table of keys")
	if len(prefix) > longestKey {
		return nil, fmt.Errorf("no key is as long as the one that starts with %.40q", prefix)
	}
	for _, name := range slices.Sorted(maps.Keys(section)) {
		switch value := section[name].(type) {
		case table:
			inner, err := axesOf(prefix+name+".", value)
			if err != nil {
				return nil, err
			}
			axes = append(axes, inner...)
		case []any:
			axis := Axis{Key: prefix + name}
			for _, item := range value {
				if text, isText := item.(string); isText {
					axis.Values = append(axis.Values, splitList(text)...)
				} else { // a list within it is one value, with spaces between its items
					axis.Values = append(axis.Values, strings.Trim(fmt.Sprint(item), "[]"))
				}
			}
			axes = append(axes, axis)
		default:
			axes = append(axes, Axis{prefix + name, splitList(fmt.Sprint(value))})
		}
	}
	return axes, err
}

func (s *Study) resolve(folder string) {
	inFolder := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	gpuInFolder := func(name string) string {
		if name == "" || slices.Contains(timing.Presets(), strings.ToLower(name)) {
			return name
		}
		return inFolder(name)
	}
	for i, trace := range s.Traces {
		s.Traces[i] = inFolder(trace)
	}
	s.GPU = gpuInFolder(s.GPU)
	for _, axis := range s.Vary {
		for i, value := range axis.Values {
			if axis.Key == GPUKey {
				axis.Values[i] = gpuInFolder(value)
			}
		}
	}
	changes := splitBaseline(s.Baseline)
	for i, change := range changes {
		if key, value := splitChange(change); key == GPUKey {
			changes[i] = gpuInFolder(value)
		}
	}
	s.Baseline = strings.Join(changes, ",")
}
