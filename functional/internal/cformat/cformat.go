// Package cformat formats text as CUDA's printf does.
package cformat

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// MaxWidth is the greatest width or precision. It is the size of CUDA's buffer for all that a launch prints.
const MaxWidth = 1 << 20

// Arguments supplies the values that a format refers to.
type Arguments interface {
	// Next returns the next argument, which has 4 or 8 bytes.
	Next(bytes int) uint64
	// Text returns the string at an address, or at most limit characters of it if that is not negative.
	Text(address uint64, characterBytes, limit int) string
}

var specification = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.\*|\.\d*|)(hh|ll|[hlzjt]|)([diouxXcspfFeEgGaA%])`)

type conversion struct {
	flags, size string
	// precision is negative if there is none.
	width, precision int
	verb             byte
}

// Format expands a format. What is not a conversion is copied as it stands.
func Format(format string, pointerBytes int, arguments Arguments) (text string, err error) {
	text = specification.ReplaceAllStringFunc(format, func(written string) string {
		c := parse(specification.FindStringSubmatch(written), arguments)
		if err == nil && max(c.width, c.precision) > MaxWidth {
			err = fmt.Errorf("%s is too wide: the limit is %d characters", written, MaxWidth)
		}
		if err != nil {
			return ""
		}
		return c.expand(pointerBytes, arguments)
	})
	return text, err
}

func parse(fields []string, arguments Arguments) conversion {
	number := func(digits string) int {
		if digits == "*" {
			return int(int32(arguments.Next(4)))
		}
		n, _ := strconv.Atoi(digits) // nothing is 0, and too much is the largest int
		return n
	}
	c := conversion{flags: fields[1], width: number(fields[2]), precision: -1, size: fields[4], verb: fields[5][0]}
	if c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if digits, given := strings.CutPrefix(fields[3], "."); given {
		c.precision = number(digits)
	}
	return c
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) expand(pointerBytes int, arguments Arguments) string {
	switch c.verb {
	case '%':
		return "%"
	case 'c':
		if c.size == "l" {
			return c.pad("", string(rune(arguments.Next(4))), false)
		}
		return c.pad("", string([]byte{byte(arguments.Next(4))}), false)
	case 's':
		return c.pad("", c.text(arguments.Next(pointerBytes), arguments), false)
	case 'p':
		address := arguments.Next(pointerBytes)
		if address == 0 {
			return c.pad("", "(nil)", false)
		}
		c.verb, c.flags = 'x', c.flags+"#"
		return c.integer(address, 8*pointerBytes)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		bytes, fixed := map[string]int{"hh": 1, "h": 2, "": 4, "ll": 8, "j": 8}[c.size]
		if !fixed {
			bytes = pointerBytes
		}
		return c.integer(arguments.Next(max(bytes, 4)), 8*bytes)
	}
	return c.float(math.Float64frombits(arguments.Next(8)))
}

func (c conversion) text(address uint64, arguments Arguments) string {
	const null = "(null)"
	switch {
	case address != 0 && c.size == "l":
		return arguments.Text(address, 4, c.precision)
	case address != 0:
		return arguments.Text(address, 1, c.precision)
	case c.precision < 0 || c.precision >= len(null):
		return null
	}
	return ""
}

// pad fills the width. Zeros, where the conversion can have them, go after the sign and base.
func (c conversion) pad(prefix, body string, mayHaveZeros bool) string {
	if strings.IndexByte("XFEGA", c.verb) >= 0 {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	switch missing := max(c.width-len(prefix)-len(body), 0); {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case c.has("0") && mayHaveZeros:
		return prefix + strings.Repeat("0", missing) + body
	default:
		return strings.Repeat(" ", missing) + prefix + body
	}
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) integer(x uint64, bits int) string {
	prefix, base, unused := "", 10, 64-bits
	switch x = x << unused >> unused; c.verb {
	case 'd', 'i':
		n := int64(x) << unused >> unused
		prefix, x = c.sign(n < 0), uint64(max(n, -n))
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; c.has("#") && x != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(x, base)
	if x == 0 && c.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	if base == 8 && c.has("#") && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	return c.pad(prefix, digits, c.precision < 0)
}

func (c conversion) float(x float64) string {
	prefix, magnitude, precision := c.sign(math.Signbit(x)), math.Abs(x), c.precision
	if precision < 0 {
		precision = 6
	}
	var digits, exponent string
	switch style := c.verb | ('a' - 'A'); {
	case math.IsNaN(x):
		return c.pad(prefix, "nan", false)
	case math.IsInf(x, 0):
		return c.pad(prefix, "inf", false)
	case style == 'a':
		prefix += "0x"
		digits, exponent = hexadecimal(magnitude, c.precision)
	case style == 'g':
		if digits, exponent = general(magnitude, max(precision, 1)); !c.has("#") {
			digits = withoutTrailingZeros(digits)
		}
	default:
		digits, exponent = decimal(magnitude, style, precision)
	}
	if c.has("#") && !strings.Contains(digits, ".") {
		digits += "."
	}
	return c.pad(prefix, digits+exponent, true)
}

func decimal(x float64, style byte, precision int) (digits, exponent string) {
	text := strconv.FormatFloat(x, style, precision, 64)
	digits, _, _ = strings.Cut(text, "e")
	return digits, text[len(digits):]
}

func general(x float64, significant int) (digits, exponent string) {
	digits, exponent = decimal(x, 'e', significant-1)
	if power, _ := strconv.Atoi(exponent[1:]); -4 <= power && power < significant {
		return decimal(x, 'f', significant-1-power)
	}
	return digits, exponent
}

func withoutTrailingZeros(digits string) string {
	if !strings.Contains(digits, ".") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// hexadecimal differs from strconv's form, which normalises subnormals and carries, and pads the exponent.
func hexadecimal(x float64, precision int) (digits, exponent string) {
	const fractionDigits, bias = 13, 1023
	power, kept := max(int(math.Float64bits(x)>>52), 1)-bias, fractionDigits
	if x == 0 {
		power = 0
	}
	if precision >= 0 {
		kept = min(precision, fractionDigits)
	}
	all := fmt.Sprintf("%0*x", kept+1, uint64(math.RoundToEven(math.Ldexp(x, 4*kept-power))))
	digits = strings.TrimSuffix(all[:1]+"."+all[1:]+strings.Repeat("0", max(precision-kept, 0)), ".")
	if precision < 0 {
		digits = withoutTrailingZeros(digits)
	}
	return digits, fmt.Sprintf("p%+d", power)
}
