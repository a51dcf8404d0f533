package sampling

import (
	"math"
	"math/bits"

	"github.com/warpsim/warpsim/functional/texture"
)

// Blend returns a footprint's value. The memory starts with the image, and must hold every tap.
func (u *Unit) Blend(memory []byte, f *Footprint) (result [4]uint32) {
	if f.count == 0 {
		return result
	}
	var texels [4][4]texel
	for i := range f.count {
		for j, tap := range f.quads[i] {
			if tap.read {
				u.load(memory, tap.Offset, &texels[i][j])
			}
		}
	}
	for channel := range u.Format.Channels {
		switch {
		case !f.filtered:
			result[channel] = u.decode(channel, texels[0][0][channel])
		case u.Format.Kind == texture.Float || u.isSRGB(channel):
			result[channel] = u.blendFloats(f, &texels, channel)
		default:
			result[channel] = u.blendNormalized(f, &texels, channel)
		}
	}
	return result
}

// Gathered returns one channel of each texel from Gather, counter-clockwise from the one with the higher y.
func (u *Unit) Gathered(memory []byte, f *Footprint, channel int) (result [4]uint32) {
	single := Footprint{count: f.count, filtered: !u.Format.Integer()}
	for i, tap := range [4]int{2, 3, 1, 0} {
		single.quads[0][0] = f.quads[0][tap]
		result[i] = u.Blend(memory, &single)[channel]
	}
	return result
}

// blendNormalized gives a result of 16 bits, whatever the channel has.
func (u *Unit) blendNormalized(f *Footprint, texels *[4][4]texel, channel int) uint32 {
	sum, width := int32(0), u.Format.Bits
	for i := range f.count {
		for j, tap := range f.quads[i] {
			stored := int32(texels[i][j][channel])
			if width == 8 && !isSigned(u.Format) {
				stored *= math.MaxUint16 / math.MaxUint8
			}
			sum += tap.weight * stored
		}
	}
	switch {
	case !isSigned(u.Format):
		return normalized((sum+half)>>fractionBits, math.MaxUint16)
	case width == 8: // about 32767 / 127 / 256 times the sum
		return normalized(sum+(sum>>4+sum>>12+4)>>3, math.MaxInt16)
	}
	return normalized((sum+half)>>fractionBits, math.MaxInt16)
}

// floatFormat is a format that the filter takes and rounds to.
type floatFormat struct {
	fractionBits, exponentBits int
	nan                        uint32
}

var (
	halfFormat   = floatFormat{10, 5, 0x7FFFE000}
	singleFormat = floatFormat{23, 8, 0x7FFFFFFF}
)

const (
	// A quad's texels keep guardBits more than their format when they are aligned to the largest.
	guardBits = 4
	// The sums of quads are aligned to an exponent whose low bits are all ones.
	coarseExponent = 3
)

// term is a texel's channel, or a quad's sum, as significand × 2^exponent with the format's bias.
type term struct {
	significand int64
	exponent    int
}

// specials records what is not a finite magnitude among the taps.
type specials struct{ positive, nan, plusInfinity, minusInfinity bool }

func (format floatFormat) unpack(stored uint32, seen *specials) (t term, negative bool) {
	fraction, top := int64(stored&(1<<format.fractionBits-1)), 1<<format.exponentBits-1
	t.exponent, negative = int(stored>>format.fractionBits)&top, stored>>(format.fractionBits+format.exponentBits) != 0
	switch seen.positive = seen.positive || !negative; {
	case t.exponent == top:
		seen.nan = seen.nan || fraction != 0
		seen.plusInfinity, seen.minusInfinity = seen.plusInfinity || !negative, seen.minusInfinity || negative
	case t.exponent != 0:
		t.significand = 1<<format.fractionBits | fraction
	case format == halfFormat: // subnormal singles are flushed
		t.significand, t.exponent = fraction, 1
	}
	return t, negative
}

func (u *Unit) sumQuad(format floatFormat, q *quad, texels *[4]texel, channel int, seen *specials) (sum term) {
	// sRGB values are halves of 8 significant bits, and get no guard bits.
	const srgbExponent, srgbScale = 8, 3 + guardBits
	var terms [4]term
	var weights [4]int64
	before, after := guardBits, 0
	for i, tap := range q {
		stored, negative := texels[i][channel], false
		switch {
		case tap.weight == 0:
			if tap.read && !u.SRGB {
				format.unpack(stored, seen)
			}
			continue
		case u.SRGB:
			shift := srgbShifts[stored/8]
			terms[i] = term{int64(srgbValues[stored] >> shift), srgbExponent + int(shift)}
			before, after, seen.positive = 0, srgbScale, true
		default:
			terms[i], negative = format.unpack(stored, seen)
		}
		if weights[i], sum.exponent = int64(tap.weight), max(sum.exponent, terms[i].exponent); negative {
			weights[i] = -weights[i]
		}
	}
	for i, t := range terms {
		sum.significand += t.significand << before >> (sum.exponent - t.exponent) << after * weights[i]
	}
	return sum
}

func (u *Unit) blendFloats(f *Footprint, texels *[4][4]texel, channel int) uint32 {
	format := halfFormat
	if u.Format.Bits == 32 {
		format = singleFormat
	}
	var seen specials
	var total term
	for i := range f.count {
		sum := u.sumQuad(format, &f.quads[i], &texels[i], channel, &seen)
		exponent := max(total.exponent, sum.exponent|coarseExponent)
		total.significand = total.significand>>(exponent-total.exponent) + sum.significand<<coarseExponent>>(exponent-sum.exponent)
		total.exponent = exponent
	}
	switch {
	case seen.nan || seen.plusInfinity && seen.minusInfinity:
		return format.nan
	case seen.plusInfinity:
		return math.Float32bits(float32(math.Inf(1)))
	case seen.minusInfinity:
		return math.Float32bits(float32(math.Inf(-1)))
	case total.significand < 0 || !seen.positive:
		return 1<<31 | format.round(uint64(-total.significand), total.exponent)
	}
	return format.round(uint64(total.significand), total.exponent)
}

// round takes ties away from zero, and returns a single.
func (format floatFormat) round(magnitude uint64, exponent int) uint32 {
	exponent -= guardBits + fractionBits + coarseExponent
	dropped := bits.Len64(magnitude) - format.fractionBits - 1
	if format == halfFormat {
		dropped = max(dropped, 1-exponent)
	}
	if dropped > 0 {
		magnitude, exponent = (magnitude+1<<(dropped-1))>>dropped, exponent+dropped
	}
	bias := 1<<(format.exponentBits-1) - 1
	result := float64(magnitude) * math.Float64frombits(uint64(1023+exponent-bias-format.fractionBits)<<52)
	if result < 0x1p-126 {
		return 0
	}
	return math.Float32bits(float32(result))
}
