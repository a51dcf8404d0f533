package sampling

import (
	"encoding/binary"
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/texture"
)

// texel is the channels as they are stored, the signed ones extended.
type texel [4]uint32

const alpha = 3

func channelBits(f texture.Format, channel int) int {
	if f == texture.Packed1010102 && channel == alpha {
		return 2
	}
	return f.Bits
}

func isSigned(f texture.Format) bool {
	return f.Kind == texture.Signed || f.Kind == texture.SignedNormalized
}

// largest returns a channel's highest integer.
func largest(f texture.Format, channel int) int64 {
	if isSigned(f) {
		return 1<<(f.Bits-1) - 1
	}
	return 1<<channelBits(f, channel) - 1
}

func extend(f texture.Format, stored uint32) uint32 {
	unused := 32 - f.Bits
	if isSigned(f) {
		return uint32(int32(stored) << unused >> unused)
	}
	return stored << unused >> unused
}

func (u *Unit) load(memory []byte, offset int, t *texel) {
	if offset == Border {
		*t = u.border
		return
	}
	data := memory[offset:]
	for channel := range u.Format.Channels {
		switch u.Format.Bits {
		case 32:
			t[channel] = binary.LittleEndian.Uint32(data[4*channel:])
		case 16:
			t[channel] = extend(u.Format, uint32(binary.LittleEndian.Uint16(data[2*channel:])))
		case 8:
			t[channel] = extend(u.Format, uint32(data[channel]))
		default:
			t[channel] = widenPacked(channel, extend(u.Format, binary.LittleEndian.Uint32(data)>>(10*channel)))
		}
	}
}

// widenPacked repeats a channel of Packed1010102 to fill 16 bits, which is what its border has.
func widenPacked(channel int, stored uint32) uint32 {
	if channel == alpha {
		return stored * 0x5555
	}
	return stored<<6 | stored>>4
}

// isSRGB leaves out the last of two or four channels.
func (u *Unit) isSRGB(channel int) bool { return u.SRGB && channel < max(u.Format.Channels-1, 1) }

// decode returns what a kernel gets for a channel that is not filtered.
func (u *Unit) decode(channel int, stored uint32) uint32 {
	switch f := u.Format; {
	case f.Bits == 32 || f.Integer():
		return stored
	case f.Kind == texture.Float:
		return widenHalf(stored)
	case u.isSRGB(channel):
		return math.Float32bits(float32(srgbValues[stored]) / (1 << srgbBits))
	case f == texture.Packed1010102 && channel == alpha:
		return normalized(int32(stored), math.MaxUint16)
	case f == texture.Packed1010102:
		return normalized(int32(stored>>6), int32(largest(f, channel)))
	default:
		return normalized(int32(stored), int32(largest(f, channel)))
	}
}

func normalized(n, largest int32) uint32 {
	return math.Float32bits(float32(max(n, -largest)) / float32(largest))
}

// widenHalf keeps a NaN's bits, as narrowHalf does those that fit.
func widenHalf(half uint32) uint32 {
	if fp.F16.IsNaN(uint64(half)) {
		return half>>15<<31 | 0x7F800000 | half&0x3FF<<13
	}
	return uint32(fp.F32.Convert(fp.Nearest, fp.F16, uint64(half)))
}

func narrowHalf(mode fp.Mode, single uint32) uint32 {
	if fp.F32.IsNaN(uint64(single)) {
		return single>>31<<15 | 0x7C00 | max(single>>13&0x3FF, 1)
	}
	return uint32(fp.F16.Convert(mode, fp.F32, uint64(single)))
}

// Half converts a result for an instruction that returns f16.
func Half(single uint32) uint32 { return narrowHalf(fp.Nearest, single) }

// encode returns how a channel stores a kernel's value.
func encode(f texture.Format, channel int, given uint32) uint32 {
	switch limit := largest(f, channel); {
	case f.Bits == 32:
		return given
	case f.Kind == texture.Float:
		return narrowHalf(fp.Zero, given)
	case f.Kind == texture.Unsigned:
		return min(given, uint32(limit))
	case f.Kind == texture.Signed:
		return uint32(min(max(int64(int32(given)), -limit-1), limit))
	default:
		return quantize(float64(math.Float32frombits(given)), limit, isSigned(f))
	}
}

// quantize keeps four bits more than the result has, and then rounds ties towards zero.
func quantize(x float64, largest int64, signed bool) uint32 {
	switch {
	case x < 0 && signed:
		return -quantize(-x, largest, false)
	case !(x > 0):
		return 0
	}
	steps := 16 * (largest + 1)
	return uint32((int64(min(x, 1)*float64(steps))*largest + steps/2 - 1) / steps)
}

func (u *Unit) encodeBorder(channel int) uint32 {
	switch given := u.Border[channel]; {
	case u.Format.Integer():
		return extend(u.Format, given)
	case u.Format == texture.Packed1010102:
		return quantize(float64(math.Float32frombits(given)), math.MaxUint16, false)
	case u.isSRGB(channel):
		return encodeSRGB(float64(math.Float32frombits(given)))
	default:
		return encode(u.Format, channel, given)
	}
}

// Store writes a texel as a formatted store to a surface does.
func Store(f texture.Format, values [4]uint32, to []byte) {
	var words [4]uint32
	for channel, given := range values[:f.Channels] {
		at := channel * f.Bits
		words[at/32] |= encode(f, channel, given) & (1<<f.Bits - 1) << (at % 32)
	}
	for i := range f.Bytes() {
		to[i] = byte(words[i/4] >> (i % 4 * 8))
	}
}
