// Package figures works out shares, and writes numbers for people.
package figures

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Ratio is zero where there is nothing to divide by.
func Ratio[T uint64 | float64](part, all T) float64 {
	if all == 0 {
		return 0
	}
	return float64(part) / float64(all)
}

// Percent is a hundred times Ratio.
func Percent[T uint64 | float64](part, all T) float64 { return 100 * Ratio(part, all) }

// Count writes the nearest whole number, with commas.
func Count[T int | uint64 | float64](n T) string {
	return humanize.Comma(int64(math.Round(float64(n))))
}

// Value writes a metric: as a Count if it is large, and otherwise to three digits.
func Value(value float64) string {
	if value < 1000 {
		return Short(value)
	}
	return Count(value)
}

// Size writes bytes with a binary prefix.
func Size(bytes float64) string { return humanize.IBytes(uint64(bytes)) }

// Duration writes a time with a prefix.
func Duration(nanoseconds float64) string {
	value, prefix := humanize.ComputeSI(nanoseconds / 1e9)
	return fmt.Sprintf("%.2f %ss", value, prefix)
}

// Short writes a number to three significant digits.
func Short(value float64) string { return Significant(value, 3) }

// Quantity is Short with a unit, as in "3.35 TB/s".
func Quantity(value float64, unit string) string {
	number := Short(value)
	digits := strings.TrimRightFunc(number, unicode.IsLetter)
	return digits + " " + number[len(digits):] + unit
}

// Significant writes a number to so many digits, with a prefix if it is large.
func Significant(value float64, digits int) string {
	prefix := ""
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // it was a number
	if value == 0 {
		return "0" // and never "-0"
	} else if math.Abs(value) >= 1000 {
		value, prefix = humanize.ComputeSI(value)
	}
	return strconv.FormatFloat(value, 'g', digits, 64) + prefix
}
