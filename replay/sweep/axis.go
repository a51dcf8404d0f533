package sweep

import (
	"errors"
	"fmt"
	"math"
	"strconv"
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
				return a, err
			}
			value = key.Value
		}
		if !seen[value] {
			result.Values, seen[value] = append(result.Values, value), true
		}
	}
	return result, nil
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

// sizeUnits are powers of two, as they are in a GPU's keys.
var sizeUnits = map[string]float64{"b": 1, "kib": 1 << 10, "kb": 1 << 10, "mib": 1 << 20, "mb": 1 << 20, "gib": 1 << 30, "gb": 1 << 30}

// numberOf reads a plain number or a size, and so gives any numeric key's value in the key's unit.
func numberOf(value string) (number float64, ok bool) {
	number, unit := splitQuantity(value)
	if scale, isSize := sizeUnits[unit]; isSize {
		return number * scale, true
	}
	return number, unit == "" && !math.IsNaN(number)
}

var errRange = errors.New("a range is FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:xFACTOR, and it rises")

// splitQuantity returns NaN for what is not a number and a unit.
func splitQuantity(text string) (number float64, unit string) {
	text = strings.TrimSpace(text)
	digits := text[:strings.LastIndexAny(text, "0123456789.")+1]
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return math.NaN(), ""
	}
	return number, strings.ToLower(strings.TrimSpace(text[len(digits):]))
}

// expandRange stops a little after maxValues.
func expandRange(gpu *timing.GPU, name, text string) (values []string, err error) {
	span, stride, hasStride := strings.Cut(text, ":")
	from, to, _ := strings.Cut(span, "..")
	var ends [2]float64
	scales := map[string]float64{} // the GPU knows the units, and shows their sizes by how it reads the ends
	for i, end := range []string{from, to} {
		key, err := trySetting(gpu, name, end)
		if err != nil {
			return nil, err
		}
		var isNumber bool
		if ends[i], isNumber = numberOf(key.Value); !isNumber {
			return nil, errors.New("only numbers have ranges; list the values with commas between them")
		}
		scales[strings.ToLower(key.Unit)] = 1
		if typed, unit := splitQuantity(end); typed > 0 {
			scales[unit] = ends[i] / typed
		}
	}
	if !hasStride {
		stride = "1"
	}
	first, last := ends[0], ends[1]
	nth, multiplies, err := progression(first, from, strings.TrimSpace(stride), scales)
	if err != nil || last < first {
		return nil, errRange
	}
	for i := 0.0; nth(i) <= last*(1+1e-12) && i <= maxValues; i++ {
		value := strconv.FormatFloat(nth(i), 'g', 12, 64) // without the noise of binary fractions
		if changed := *gpu; multiplies && changed.Set(name, value) != nil {
			value = fmt.Sprintf("%.0f", nth(i)) // the key is a whole number
		}
		values = append(values, value)
	}
	return values, nil
}

func progression(first float64, from, stride string, scales map[string]float64) (
	nth func(float64) float64, multiplies bool, err error,
) {
	amount, unit := splitQuantity(strings.TrimLeft(stride, "x*"))
	if strings.IndexAny(stride, "x*") == 0 {
		if amount > 1 && unit == "" && first > 0 {
			return func(i float64) float64 { return first * math.Pow(amount, i) }, true, nil
		}
		return nil, true, errRange
	}
	if unit == "" {
		_, unit = splitQuantity(from)
	}
	scale, known := scales[unit]
	if !known && scales["bytes"] == 1 && unit != "" {
		scale = sizeUnits[unit] // 0 is refused below
	} else if unit == "" {
		scale = 1
	}
	if step := amount * scale; step > 0 {
		return func(i float64) float64 { return first + i*step }, false, nil
	}
	return nil, false, errRange
}
