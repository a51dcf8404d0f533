package sampling

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/warpsim/warpsim/functional/texture"
)

// Row has a word for each lane of a warp.
type Row = [32]uint32

// Batch is a warp's lookups of the usual kind: in a line or a plane, with no level or offset.
type Batch struct {
	Shape texture.Shape
	// Integer marks coordinates for Fetch. Y and Layer hold zeros if the shape lacks them.
	Integer     bool
	X, Y, Layer *Row
	Results     [4]*Row

	// Offsets are those of each lane's first texel. Wide lanes also read the next column, and Tall ones the next row.
	Offsets    [32]int
	Wide, Tall uint32
	fractions  [32][2]int32
}

// Interior is a faster Fetch or Sample and Blend, for the lanes that need no address mode and meet no special value.
// It returns those lanes, having set their results for the channels that the format has.
func (u *Unit) Interior(memory []byte, b *Batch, lanes uint32) (done uint32) {
	level, shape, f := &u.Levels[0], b.Shape, u.Format
	if b.Integer && shape == texture.Line {
		shape = texture.Linear
	}
	filter := u.Filter && !b.Integer
	bytewise := f.Kind == texture.UnsignedNormalized && f.Bits == 8 && !u.SRGB
	if family[shape] != family[u.Shape] || family[shape] != family[texture.Plane] && shape != texture.Linear ||
		u.FilterLevels || len(u.Levels) > 1 || filter && f.Bits != 32 && !bytewise || level.Size[0] == 0 ||
		u.offset(level, level.Size[0], level.Size[1]-1, level.Size[2]-1) > len(memory) {
		return 0
	}
	switch lanes = u.locate(b, lanes, filter); {
	case !filter:
		u.readTexels(memory, b, lanes)
	case bytewise:
		u.blendBytes(memory, b, lanes)
	default:
		return u.blendSingles(memory, b, lanes)
	}
	return lanes
}

// ruler turns coordinates along one axis into positions, as Unit.position does inside the image.
type ruler struct {
	limit, scale float32
	factor, last int
	shift        uint8
	clamps       bool
}

func (u *Unit) ruler(axis int) ruler {
	size := u.Levels[0].Size[axis]
	r := ruler{limit: float32(min(size, 1<<24)), scale: 2 * one, factor: 1, last: (size - 1) * one}
	if r.clamps = u.Modes[axis] == texture.Clamp && !u.Seamless; u.Normalized {
		precision := precisionOf(size)
		r.limit, r.scale, r.factor, r.shift = 1, float32(int(1)<<precision), size, uint8(precision-fractionBits-1)
	}
	return r
}

// measure returns texels with a fraction, or a negative number if the lookup is not inside.
func (r *ruler) measure(coordinate uint32, filter bool) int {
	if coordinate >= math.Float32bits(r.limit) { // so are the negative ones and NaNs
		return -1
	}
	position := int(math.Float32frombits(coordinate)*r.scale) * r.factor >> (r.shift % 64)
	if !filter {
		return position >> 1
	}
	if position = (position+1)>>1 - half; r.clamps {
		return min(max(position, 0), r.last)
	}
	return position | (r.last-position)>>(bits.UintSize-1)
}

func (u *Unit) locate(b *Batch, lanes uint32, filter bool) (inside uint32) {
	level, bytes, across, down := u.Levels[0], u.Format.Bytes(), u.ruler(0), u.ruler(1)
	var wide, tall uint32
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes) % 32
		x, y, layer := int(b.X[lane])*one, int(b.Y[lane])*one, int(b.Layer[lane])
		if !b.Integer {
			x, y = across.measure(b.X[lane], filter), down.measure(b.Y[lane], filter)
		}
		column, row := x>>fractionBits, y>>fractionBits
		if uint(column) >= uint(level.Size[0]) || uint(row) >= uint(level.Size[1]) || layer >= level.Size[2] {
			continue
		}
		inside |= 1 << lane
		if b.Offsets[lane] = (layer*level.Size[1]+row)*level.Pitch + column*bytes; filter {
			right, below := int32(x&(one-1)), int32(y&(one-1))
			b.fractions[lane] = [2]int32{right, below}
			wide, tall = wide|uint32(min(right, 1))<<lane, tall|uint32(min(below, 1))<<lane
		}
	}
	b.Wide, b.Tall = wide, tall
	return inside
}

func (u *Unit) readTexels(memory []byte, b *Batch, lanes uint32) {
	results, words := b.Results[:u.Format.Channels], u.Format.Bits == 32
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes) % 32
		if words {
			for channel, result := range results {
				result[lane] = binary.LittleEndian.Uint32(memory[b.Offsets[lane]+4*channel:])
			}
			continue
		}
		var t texel
		u.load(memory, b.Offsets[lane], &t)
		for channel, result := range results {
			result[lane] = u.decode(channel, t[channel])
		}
	}
}

// corners returns the offsets and weights of a lane's quad. A neighbour that is not read repeats one that is.
func (u *Unit) corners(b *Batch, lane int, offsets *[4]int, weights *[4]int32) {
	right, below, first := b.fractions[lane][0], b.fractions[lane][1], b.Offsets[lane]
	column, row := u.Format.Bytes()*int(min(right, 1)), u.Levels[0].Pitch*int(min(below, 1))
	offsets[0], offsets[1], offsets[2], offsets[3] = first, first+column, first+row, first+row+column
	weights[0], weights[3] = share(one-right, one-below), share(right, below)
	weights[1], weights[2] = right-weights[3], one-right-weights[0]
}

func (u *Unit) blendBytes(memory []byte, b *Batch, lanes uint32) {
	var at [4]int
	var w [4]int32
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes) % 32
		u.corners(b, lane, &at, &w)
		for channel, result := range b.Results[:u.Format.Channels] {
			data := memory[channel:]
			sum := w[0]*int32(data[at[0]]) + w[1]*int32(data[at[1]]) + w[2]*int32(data[at[2]]) + w[3]*int32(data[at[3]])
			result[lane] = normalized((sum*(math.MaxUint16/math.MaxUint8)+half)>>fractionBits, math.MaxUint16)
		}
	}
}

func (u *Unit) blendSingles(memory []byte, b *Batch, lanes uint32) (done uint32) {
	var at [4]int
	var weights [4]int32
	var values [4]uint32
	results, blending := b.Results[:u.Format.Channels], b.Wide|b.Tall
next:
	for ; lanes != 0; lanes &= lanes - 1 {
		lane := bits.TrailingZeros32(lanes) % 32
		blends := blending>>lane&1 != 0
		if blends {
			u.corners(b, lane, &at, &weights)
		}
		for channel := range results {
			var ordinary bool
			if data := memory[4*channel:]; blends {
				values[channel], ordinary = blendSingle(data, &at, &weights)
			} else {
				values[channel] = binary.LittleEndian.Uint32(data[b.Offsets[lane]:])
				ordinary = values[channel] == 0 || uint8(values[channel]>>23)-1 < 254
			}
			if !ordinary {
				continue next
			}
		}
		for channel, result := range results {
			result[lane] = values[channel]
		}
		done |= 1 << lane
	}
	return done
}

// blendSingle is blendFloats for one quad. It gives up on infinities, NaNs, and results that are tiny or cancel.
func blendSingle(data []byte, at *[4]int, weights *[4]int32) (result uint32, ordinary bool) {
	var stored [4]uint32
	var top, highest, union uint32
	for i, offset := range at {
		stored[i] = binary.LittleEndian.Uint32(data[offset:])
		exponent := stored[i] >> 23 & 0xFF
		if highest, union = max(highest, exponent), union|stored[i]; weights[i] != 0 {
			top = max(top, exponent)
		}
	}
	sum := int64(0)
	for i, word := range &stored {
		if exponent := word >> 23 & 0xFF; exponent != 0 {
			sum += int64((word&(1<<23-1)|1<<23)<<guardBits>>(top-exponent)) * int64(weights[i]*(int32(word)>>31|1))
		}
	}
	magnitude := uint64(max(sum, -sum))
	dropped := bits.Len64(magnitude) - 24
	exponent := int(top) + dropped - guardBits - fractionBits
	if highest == 0xFF || dropped < 1 || exponent < 1 {
		return 0, union == 0
	}
	rounded := uint32((magnitude>>(dropped-1) + 1) >> 1)
	return uint32(sum>>63)<<31 | (uint32(exponent-1)<<23 + rounded), true
}
