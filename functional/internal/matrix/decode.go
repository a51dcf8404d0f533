package matrix

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

// group is a part of A or B in the form that the core multiplies: two slices along k from each lane of a register.
// A's lanes keep their places. B's are moved by columnPlace.
type group struct {
	// values are f32, or pairs of int16.
	values [2]Row
	// exponents has a half for each value: 0 for zero, notFinite, or else the exponent plus operandBias.
	exponents Row
}

// The bias is so large that a sum of two exponents shows whether either was that of zero, or not finite.
const (
	operandBias = 0x1000 + 127
	productBias = 2 * operandBias
	notFinite   = 0x4000
)

// columnPlace puts word q of the even columns side by side, and then that of the odd ones, as accumulators have them.
func columnPlace(lane int) int { return lane%4*8 + lane/4%2*4 + lane/8 }

// codec takes a group's two values out of two registers, which are the same one unless the type is tf32.
type codec struct {
	// An element is shifted left to the top of its word, or half for integers, then right with its sign, and masked.
	left        [2]uint32
	right, mask uint32
	// That gives an f32 with the wrong bias, which scale corrects.
	scale float32
	// The magnitudes below least have its exponent, and those above greatest are not finite.
	least, greatest uint32
	t               Type
}

// codecs returns those of the groups that a register of type t holds.
func codecs(t Type, negate bool) []codec {
	width, unit := uint32(t.Bits()), uint32(32)
	c := codec{t: t}
	if t.Integer() {
		unit, c.right, c.mask = 16, 16-width, 0x10001*(1<<width-1)
		if t == S8 || t == S4 {
			c.mask = math.MaxUint32
		}
	} else {
		c.describeFloat(negate)
	}
	parts := make([]codec, max(1, unit/width/2))
	for i := range parts {
		parts[i] = c
		if width < 32 {
			parts[i].left = [2]uint32{unit - width*uint32(2*i+1), unit - width*uint32(2*i+2)}
		}
	}
	return parts
}

var formats = [typeCount]fp.Format{F16: fp.F16, BF16: fp.BF16, TF32: fp.TF32, E4M3: fp.E4M3, E5M2: fp.E5M2}

func (c *codec) describeFloat(negate bool) {
	exponentBits, fractionBits, format := types[c.t].exponentBits, types[c.t].fractionBits, formats[c.t]
	bias := 1<<(exponentBits-1) - 1
	c.right, c.mask = uint32(8-exponentBits), signBit|(1<<(exponentBits+fractionBits)-1)<<(23-fractionBits)
	c.least, c.greatest = uint32(128-bias)<<23, uint32(fp.F32.Convert(fp.Nearest, format, format.Infinity()-1))
	if c.scale = float32(math.Ldexp(1, 127-bias)); negate {
		c.scale = -c.scale
	}
}

const (
	signBit      = 1 << 31
	infinity     = 0x7F800000
	canonicalNaN = 0x7FFFFFFF
)

func (c *codec) float(word uint32, which int) (value, exponent uint32) {
	fields := uint32(int32(word<<c.left[which])>>c.right) & c.mask
	value = math.Float32bits(math.Float32frombits(fields) * c.scale)
	switch magnitude := value &^ signBit; {
	case magnitude == 0:
		return value, 0
	case magnitude <= c.greatest:
		return value, max(magnitude, c.least)>>23 + operandBias - 127
	case c.t == E4M3 || fields&(1<<23-1) != 0:
		return canonicalNaN, notFinite
	}
	return value&signBit | infinity, notFinite
}

func placeOf(lane int, columns bool) int {
	if columns {
		return columnPlace(lane)
	}
	return lane
}

func decodeFloatsPortable(into []group, x, y []*Row, c *codec, columns bool) {
	for i := range into {
		for lane := range lanes {
			g, at := &into[i], placeOf(lane, columns)
			first, low := c.float(x[i][lane], 0)
			second, high := c.float(y[i][lane], 1)
			g.values[0][at], g.values[1][at], g.exponents[at] = first, second, low|high<<16
		}
	}
}

func decodeIntegersPortable(into []group, x []*Row, c *codec, columns bool) {
	for i := range into {
		for which, left := range c.left {
			for lane, word := range x[i] {
				low, high := int16(word)<<left>>c.right, int16(word>>16)<<left>>c.right
				into[i].values[which][placeOf(lane, columns)] = (uint32(uint16(low)) | uint32(high)<<16) & c.mask
			}
		}
	}
}

func widenHalf(half uint32) uint32 {
	return uint32(fp.F32.Convert(fp.Nearest, fp.F16, uint64(half&0xFFFF)))
}
func roundToHalf(single uint32) uint32 {
	return uint32(fp.F16.Convert(fp.Nearest, fp.F32, uint64(single)))
}

func unpackHalvesPortable(low, high, from *Row) {
	for lane, word := range from {
		low[lane], high[lane] = widenHalf(word), widenHalf(word>>16)
	}
}

func packHalvesPortable(into, low, high *Row) {
	for lane := range into {
		into[lane] = roundToHalf(low[lane]) | roundToHalf(high[lane])<<16
	}
}

func transposePortable(into, from *Row) {
	held := *from
	for lane := range into {
		g, q := lane/4, lane%4
		shift := g % 2 * 16
		into[lane] = held[8*q+g/2]>>shift&0xFFFF | held[8*q+4+g/2]>>shift<<16
	}
}
