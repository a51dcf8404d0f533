// Package sampling is a texture unit's arithmetic, with the H100's bits. A lookup has two steps: finding the texels
// and their weights, and blending them.
package sampling

import (
	"math"
	"math/bits"

	"github.com/warpsim/warpsim/functional/texture"
)

// Positions within a texel, levels of detail and weights all have 8 bits of fraction.
const (
	fractionBits = 8
	one          = 1 << fractionBits
	half         = one / 2
)

// Unit samples one texture.
type Unit struct {
	texture.Image
	texture.Sampler
	border texel
}

// New returns the unit for a valid image.
func New(image texture.Image, sampler texture.Sampler) *Unit {
	u := &Unit{Image: image, Sampler: sampler}
	cube := image.Shape == texture.Cube || image.Shape == texture.Cubes
	u.Normalized = u.Normalized || cube
	for axis, mode := range u.Modes {
		if mode != texture.Border && !u.Normalized || cube && u.Seamless {
			u.Modes[axis] = texture.Clamp
		}
	}
	u.Normalized = u.Normalized || len(u.Levels) > 1
	u.Filter, u.FilterLevels = u.Filter && !u.Format.Integer(), u.FilterLevels && !u.Format.Integer()
	u.SRGB = u.SRGB && u.Format.Kind == texture.UnsignedNormalized && u.Format.Bits == 8
	for channel := range u.Format.Channels {
		u.border[channel] = u.encodeBorder(channel)
	}
	return u
}

// Lookup is one thread's request.
type Lookup struct {
	Shape texture.Shape
	// Coordinates are the bits of floats, or integers for Fetch. Those that the shape lacks are 0.
	Coordinates [3]uint32
	Layer       uint32
	Offsets     [3]int32
	// Level is the level of detail, of the same type as the coordinates.
	Level                 uint32
	HasLevel, HasGradient bool
	Gradients             [2][3]float32
}

// Tap is a texel and its share of a result.
type Tap struct {
	// Offset counts bytes from the start of the image's first level, or is Border.
	Offset int
	weight int32
	// read is set even if the weight was rounded to zero, and an infinity or a NaN then still counts.
	read bool
}

// Border is the offset of the border's colour.
const Border = -1

// quad is the neighbours in one slice, x fastest. They are summed before different quads are.
type quad [4]Tap

// Footprint is what a lookup reads. Without any quad, its result is zero.
type Footprint struct {
	quads    [4]quad
	count    int
	filtered bool
}

// Taps yields the texels that count.
func (f *Footprint) Taps(yield func(Tap) bool) {
	for i := range f.count {
		for _, tap := range f.quads[i] {
			if tap.read && tap.Offset != Border && !yield(tap) {
				return
			}
		}
	}
}

func (f *Footprint) add(q quad) { f.quads[f.count], f.count = q, f.count+1 }

// family is the same for the shapes of instruction and image that go together. Any other pair reads as zero.
var family = [...]uint8{texture.Volume: 1, texture.Lines: 2, texture.Cube: 3, texture.Cubes: 3, texture.Linear: 4}

func (u *Unit) offset(level *texture.Level, x, y, z int) int {
	if min(x, y, z) < 0 {
		return Border
	}
	return int(level.Address-u.Levels[0].Address) + (z*level.Size[1]+y)*level.Pitch + x*u.Format.Bytes()
}

// Fetch finds the texel at integer coordinates. It ignores the sampler, and what is outside the image is zero
// unless a level is given.
func (u *Unit) Fetch(l *Lookup, f *Footprint) {
	f.count, f.filtered = 0, false
	shape := l.Shape
	if shape == texture.Line {
		shape = texture.Linear
	}
	if family[shape] != family[u.Shape] || l.Level >= uint32(len(u.Levels)) {
		return
	}
	level, at := &u.Levels[l.Level], [3]int{2: int(l.Layer)}
	for axis := range at {
		if at[axis] += int(int32(l.Coordinates[axis]) + l.Offsets[axis]); l.HasLevel {
			at[axis] = address(at[axis], level.Size[axis], texture.Clamp)
		} else if at[axis] < 0 || at[axis] >= level.Size[axis] {
			return
		}
	}
	f.add(quad{{u.offset(level, at[0], at[1], at[2]), one, true}})
}

// Sample finds the texels around floating-point coordinates.
func (u *Unit) Sample(l *Lookup, f *Footprint) {
	if f.count, f.filtered = 0, u.Filter || u.FilterLevels; family[l.Shape] != family[u.Shape] {
		return
	}
	p, detail := u.place(l), u.detail(l)
	if !u.FilterLevels {
		detail = (detail + half) &^ (one - 1)
	}
	coarse := detail % one
	if u.addLevel(f, &u.Levels[detail/one], &p, one-coarse, u.Filter); coarse != 0 {
		u.addLevel(f, &u.Levels[detail/one+1], &p, coarse, u.Filter)
	}
}

// Gather finds the four texels that filtering would blend in the first level.
func (u *Unit) Gather(l *Lookup, f *Footprint) {
	if f.count = 0; family[l.Shape] != family[u.Shape] {
		return
	}
	p := u.place(l)
	p.whole = true
	u.addLevel(f, &u.Levels[0], &p, one, true)
	for i := range f.quads[0] {
		f.quads[0][i].weight, f.quads[0][i].read = one, true
	}
}

// place is a lookup's position, whatever the level.
type place struct {
	coordinates [3]float32
	offsets     [3]int32
	slice       int
	// whole keeps both neighbours at a clamped edge, where filtering gives all the weight to one.
	whole bool
}

func (u *Unit) place(l *Lookup) place {
	p := place{coordinates: floats(l.Coordinates), offsets: l.Offsets}
	if l.Shape == texture.Line && l.Offsets[0] < 0 { // the sign spills into the offset of the row
		p.offsets[1] = -1
	}
	if slices := u.Levels[0].Size[2]; family[u.Shape] == family[texture.Cube] {
		face, s, t := project(p.coordinates)
		p.coordinates = [3]float32{s, t}
		p.slice = min(int(l.Layer), slices/texture.CubeFaces-1)*texture.CubeFaces + face
	} else {
		p.slice = min(int(l.Layer), slices-1)
	}
	return p
}

func floats(raw [3]uint32) [3]float32 {
	return [3]float32{math.Float32frombits(raw[0]), math.Float32frombits(raw[1]), math.Float32frombits(raw[2])}
}

// share returns a weight's part, rounded. The rest goes to the other side, so weights always sum to one.
func share(weight, fraction int32) int32 { return (weight*fraction + half) >> fractionBits }

func (u *Unit) addLevel(f *Footprint, level *texture.Level, p *place, weight int32, filter bool) {
	x, y, z := u.span(level, p, 0, filter), span{}, span{texels: [2]int{p.slice}}
	if u.Shape != texture.Lines {
		y = u.span(level, p, 1, filter)
	}
	if u.Shape == texture.Volume {
		z = u.span(level, p, 2, filter)
	}
	near := share(weight, one-z.fraction)
	for side, weight := range [2]int32{near, weight - near} {
		if side == 1 && z.fraction == 0 {
			break
		}
		right := share(weight, x.fraction)
		first, last := share(weight-right, one-y.fraction), share(right, y.fraction)
		q := quad{{weight: first}, {weight: right - last}, {weight: weight - right - first}, {weight: last}}
		for i := range q {
			q[i].Offset = u.offset(level, x.texels[i%2], y.texels[i/2], z.texels[side])
			q[i].read = (i%2 == 0 || x.fraction != 0) && (i/2 == 0 || y.fraction != 0)
		}
		if u.Seamless && filter && family[u.Shape] == family[texture.Cube] {
			u.crossEdges(level, &q, x.first, y.first, p.slice)
		}
		f.add(q)
	}
}

// span is two neighbours along an axis, and the second one's part. Those in the border are negative.
type span struct {
	texels   [2]int
	fraction int32
	// first is where the first would be if the image had no edge.
	first int
}

func (u *Unit) span(level *texture.Level, p *place, axis int, filter bool) (s span) {
	size, mode := level.Size[axis], u.Modes[axis]
	position := u.position(p.coordinates[axis], size, mode) + int(p.offsets[axis])*2*one
	if !filter {
		s.texels[0] = address(position>>(fractionBits+1), size, mode)
		return s
	}
	position = (position+1)>>1 - half
	if mode == texture.Clamp && !p.whole && !u.Seamless {
		position = min(max(position, 0), (size-1)*one)
	}
	s.first, s.fraction = position>>fractionBits, int32(position&(one-1))
	s.texels = [2]int{address(s.first, size, mode), address(s.first+1, size, mode)}
	return s
}

// position returns a coordinate in texels, rounded down to one more bit than a fraction has.
func (u *Unit) position(coordinate float32, size int, mode texture.AddressMode) int {
	const far = 1 << 24 // from here on, floats are even numbers and beyond every edge
	c := float64(coordinate)
	if !(math.Abs(c) >= 0x1p-126) {
		c = 0
	}
	if c = min(max(c, -far), far); !u.Normalized {
		return int(math.Floor(c * 2 * one))
	}
	precision := precisionOf(size)
	if mode == texture.Clamp || mode == texture.Border {
		c = min(max(c, -16), 16)
	} else {
		c -= 2 * math.Floor(c/2)
	}
	return int(math.Floor(c*float64(int(1)<<precision))) * size >> (precision - fractionBits - 1)
}

// precisionOf returns the bits of fraction that a normalised coordinate keeps.
func precisionOf(size int) int {
	if size > 8192 {
		return 22 + bits.Len(uint(size-1))/17
	}
	return 21
}

func address(texel, size int, mode texture.AddressMode) int {
	switch {
	case uint(texel) < uint(size):
		return texel
	case mode == texture.Border:
		return -1
	case mode == texture.Clamp:
		return min(max(texel, 0), size-1)
	case mode == texture.Wrap:
		return (texel%size + size) % size
	}
	texel = address(texel, 2*size, texture.Wrap)
	return min(texel, 2*size-1-texel)
}
