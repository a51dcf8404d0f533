package sweep

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/warpsim/warpsim/timing"
)

// maxValues is the most values that an axis may have.
const maxValues = 10_000

// Axis is a key and the values that it takes. A value may be a range: FIRST..LAST counts by one, FIRST..LAST:STEP by
// a step, and FIRST..LAST:xFACTOR multiplies. A step without a unit has that of FIRST.
type Axis struct {
	Key    string
	Values []string
}

// ParseAxis reads KEY=VALUE,VALUE,...
func ParseAxis(text string) (Axis, error) {
	key, values, found := strings.Cut(text, "=")
	if !found {
		return Axis{}, fmt.Errorf("%q is not KEY=VALUES, as in l2.size=1MiB,4MiB or sm.count=32..128:32", text)
	}
	return Axis{strings.TrimSpace(key), splitList(values)}, nil
}

// String returns what ParseAxis reads.
func (a Axis) String() string { return a.Key + "=" + strings.Join(a.Values, ",") }

func splitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func distinct(axes []Axis) error {
	seen := map[string]bool{}
	for _, axis := range axes {
		if seen[axis.Key] {
			return fmt.Errorf("%s is given twice: set a key once, or vary it once", axis.Key)
		}
		seen[axis.Key] = true
	}
	return nil
}

// expand returns the axis with its ranges written out.
func (a Axis) expand(gpu *timing.GPU) (Axis, error) {
	expanded := Axis{Key: a.Key}
	for _, value := range a.Values {
		values := []string{value}
		if a.Key != GPUKey && strings.Contains(value, "..") {
			var err error
			if values, err = expandRange(gpu, a.Key, value); err != nil {
				return a, fmt.Errorf("%s=%s: %w", a.Key, value, err)
			}
		}
		if expanded.Values = append(expanded.Values, values...); len(expanded.Values) > maxValues {
			return a, fmt.Errorf("%s has over %d values, which is the limit", a.Key, maxValues)
		}
	}
	if len(expanded.Values) == 0 {
		return a, fmt.Errorf("%s has no values", a.Key)
	}
	return expanded, nil
}

// canonical returns the axis with each value once, as the GPU writes it.
func (a Axis) canonical(gpu *timing.GPU) (Axis, error) {
	result, seen := Axis{Key: a.Key}, map[string]bool{}
	for _, value := range a.Values {
		if a.Key != GPUKey {
			key, err := trySetting(gpu, a.Key, value)
			if err != nil {
				return a, fmt.Errorf("%w%s", err, listHint(value))
			}
			value = key.Value
		}
		if !seen[value] {
			result.Values, seen[value] = append(result.Values, value), true
		}
	}
	return result, nil
}

// numbers returns the values in the key's unit, or nil unless all are numbers.
func (a Axis) numbers() (numbers []float64) {
	for _, value := range a.Values {
		number, ok := numberOf(value)
		if !ok || a.Key == GPUKey {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// listHint says how to write what a value that was refused seems to mean.
func listHint(value string) string {
	if strings.Contains(value, "=") {
		return "; vary each key by itself"
	} else if regexp.MustCompile(`^\d[\w.]*[-:]\d`).MatchString(value) {
		return "; " + errRange.Error()
	}
	return ""
}

// trySetting returns what a key would become.
func trySetting(gpu *timing.GPU, name, value string) (timing.Key, error) {
	changed := *gpu
	if err := changed.Set(name, value); err != nil {
		return timing.Key{}, err
	}
	return keyOf(&changed, name), nil
}

func keyOf(gpu *timing.GPU, name string) timing.Key {
	for _, key := range gpu.Keys() {
		if key.Name == name {
			return key
		}
	}
	return timing.Key{}
}
