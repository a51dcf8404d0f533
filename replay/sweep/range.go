package sweep

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/warpsim/warpsim/timing"
)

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
