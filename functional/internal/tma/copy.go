package tma

import (
	"errors"
	"fmt"
)

// Request is what an instruction asks of a tensor map.
type Request struct {
	Rank           int
	Im2col, Stores bool
	At             [MaxRank]int64
	Offsets        [MaxRank - 2]uint64
}

// Copy is a checked request. In shared memory it is a tile: rows at a fixed pitch, which are then swizzled.
type Copy struct {
	Request
	Element                Element
	fillsNaN, roundsToTF32 bool
	address                uint64
	axes                   [MaxRank]axis
	// channel indexes the axis of the channels. Without interleaving it runs along the rows. With it, a row is one
	// slice of channels.
	channel int
	// A row has rowBytes, of which those from lead to lead+inside are in the tensor.
	rows, rowBytes, lead, inside int
	pitch, swizzle               int
}

// axis is a dimension of the tensor. The copy visits first, first+step and so on, below end.
type axis struct {
	size, step, first, end int64
	stride                 uint64
	// An im2col copy goes on from lower after each pass, and reads offset further than it stands.
	lower, offset int64
}

// clip returns how many visits the axis gets, and which of them are inside the tensor.
func (a *axis) clip(first, end int64) (visits, skipped, inside int64) {
	before := func(limit int64) int64 { return (max(min(limit, end)-first, 0) + a.step - 1) / a.step }
	skipped = before(-a.offset)
	return before(end), skipped, before(a.size-a.offset) - skipped
}

// Start checks a request as the hardware does, which stops the kernel for each of these errors.
func (c *Copy) Start(d *Descriptor, r Request) error {
	*c = Copy{
		Request: r, Element: Element(d.get(Type)), address: d.get(Address), swizzle: d.SwizzleBytes(),
		fillsNaN: d.get(FillsNaN) != 0, roundsToTF32: d.get(RoundsToTF32) != 0, rows: 1,
	}
	modes := [...]string{"tiled", "im2col"}
	switch rank, mode := int(d.count(Rank)), d.get(IsIm2col); {
	case c.address == 0 || c.address%Granule != 0 || c.Element > BF16 || rank > MaxRank || d.get(Interleave) > 2 ||
		c.roundsToTF32 && c.Element != F32 && c.Element != F32Flush || d.SliceBytes() != 0 && rank < 3:
		return errors.New("these bytes are not a valid tensor map")
	case rank != r.Rank:
		return fmt.Errorf("the map has %d dimensions, and the instruction %d", rank, r.Rank)
	case (mode == 1) != r.Im2col:
		return fmt.Errorf("the map is %s, and the instruction %s", modes[mode], modes[1-mode])
	}
	for i := range r.Rank {
		a := &c.axes[i]
		*a = axis{size: d.count(Size.At(i)), step: d.count(ElementStride.At(i)), first: r.At[i]}
		if a.end = a.first + d.count(Box.At(i)); i > 0 {
			a.stride = d.stride(i - 1)
		}
		if r.Stores && a.first < 0 {
			return fmt.Errorf("a store's coordinates cannot be negative, as %d is", a.first)
		}
	}
	if err := c.shapeRow(d); err != nil {
		return err
	}
	if r.Im2col {
		return c.shapeColumn(d)
	}
	for i := range r.Rank {
		if a := &c.axes[i]; i != c.channel {
			visits, _, _ := a.clip(a.first, a.end)
			c.rows *= int(visits)
		}
	}
	return c.checkSize()
}

func (c *Copy) shapeRow(d *Descriptor) error {
	if slice := d.SliceBytes(); slice != 0 {
		c.channel, c.axes[0].stride, c.rowBytes, c.pitch = c.Rank-2, uint64(slice), slice, slice
		if a := &c.axes[c.channel]; a.first >= 0 && a.first < a.size {
			c.address, c.inside = c.address+uint64(a.first)*a.stride, slice
		}
		return nil
	}
	a, bytes := &c.axes[0], int64(c.Element.Bytes())
	a.step = 1
	visits, skipped, inside := a.clip(a.first, a.end)
	c.rowBytes, c.lead, c.inside = int(visits*bytes), int(skipped*bytes), int(inside*bytes)
	c.address, c.pitch = c.address+uint64((a.first+skipped)*bytes), max(c.rowBytes, c.swizzle)
	switch {
	case a.first*bytes%Granule != 0:
		return fmt.Errorf("the innermost coordinate %d is %d bytes into a row, which is not a multiple of %d",
			a.first, a.first*bytes, Granule)
	case c.rowBytes%Granule != 0:
		return fmt.Errorf("the box's rows have %d bytes, which is not a multiple of %d", c.rowBytes, Granule)
	case c.swizzle != 0 && c.rowBytes > c.swizzle:
		return fmt.Errorf("the box's rows have %d bytes, which is more than the swizzle's %d", c.rowBytes, c.swizzle)
	}
	return nil
}

// spatial returns the axes W, H and D of an im2col copy. The images' axis is the last of all.
func (c *Copy) spatial() []axis {
	if c.channel == 0 {
		return c.axes[1 : c.Rank-1]
	}
	return c.axes[:c.channel]
}

func (c *Copy) shapeColumn(d *Descriptor) error {
	c.rows = int(d.count(Pixels))
	lower, upper := Corners(c.Rank)
	for i := range c.spatial() {
		a := &c.spatial()[i]
		a.lower, a.end = d.signed(lower.At(i)), a.size+d.signed(upper.At(i))
		a.offset = int64(c.Offsets[i] & (1<<lower.width - 1))
		if a.first < a.lower || a.first >= a.end {
			return fmt.Errorf("the %c coordinate %d is outside the bounding box, from %d to %d", "WHD"[i], a.first, a.lower, a.end-1)
		}
		if c.Stores && (a.lower < 0 || a.end > a.size) {
			return fmt.Errorf("a store's bounding box must be inside the tensor, but %c goes from %d to %d", "WHD"[i], a.lower, a.end-1)
		}
	}
	return c.checkSize()
}

func (c *Copy) checkSize() error {
	if c.Bytes() > MaxBoxBytes {
		return fmt.Errorf("the box has %d bytes, which is more than an SM's shared memory", c.Bytes())
	}
	return nil
}

// Bytes returns the size of the tile without its padding, which is what an mbarrier receives.
func (c *Copy) Bytes() int { return c.rows * c.rowBytes }

// Span returns the bytes of shared memory that the tile's rows lie in.
func (c *Copy) Span() int {
	width := max(c.swizzle, Granule)
	return (c.rows*c.pitch + width - 1) &^ (width - 1)
}

// Part is a grid of the tile's rows that are inside the tensor. Its first dimension counts fastest.
type Part struct {
	Address  uint64
	RowBytes uint32
	Counts   [MaxRank - 1]uint32
	Strides  [MaxRank - 1]uint64
	// row is the first one's number in the tile, and steps are the distances there.
	row   int
	steps [MaxRank - 1]int
}

// Rows returns how many the part has.
func (p *Part) Rows() int { return int(p.Counts[0] * p.Counts[1] * p.Counts[2] * p.Counts[3]) }

// Parts yields all that the copy touches in global memory: at most one part if it is tiled.
func (c *Copy) Parts(yield func(Part) bool) {
	p := Part{Address: c.address, RowBytes: uint32(c.touchedBytes()), Counts: [...]uint32{1, 1, 1, 1}}
	switch {
	case c.inside == 0:
		return
	case c.Im2col:
		c.columnParts(p, yield)
		return
	}
	n, step := 0, 1
	for i := range c.Rank {
		if a := &c.axes[i]; i != c.channel {
			visits, skipped, inside := a.clip(a.first, a.end)
			if inside == 0 {
				return
			}
			p.Address, p.row = p.Address+uint64(a.first+skipped*a.step)*a.stride, p.row+int(skipped)*step
			p.Counts[n], p.Strides[n], p.steps[n] = uint32(inside), uint64(a.step)*a.stride, step
			n, step = n+1, step*int(visits)
		}
	}
	yield(p)
}

// columnParts yields a part for each pass along W.
func (c *Copy) columnParts(p Part, yield func(Part) bool) {
	var axes [MaxRank - 1]axis
	n := copy(axes[:], c.spatial())
	axes[n] = c.axes[c.Rank-1]
	w, outer := &axes[0], axes[1:n+1]
	p.Strides[0], p.steps[0] = uint64(w.step)*w.stride, 1
	for row := 0; row < c.rows; w.first = w.lower {
		visits, skipped, inside := w.clip(w.first, min(w.end, w.first+int64(c.rows-row)*w.step))
		p.Address, p.row = c.address+uint64(w.first+w.offset+skipped*w.step)*w.stride, row+int(skipped)
		for i := range outer {
			at := outer[i].first + outer[i].offset
			if p.Address += uint64(at) * outer[i].stride; at < 0 || at >= outer[i].size {
				inside = 0
			}
		}
		if p.Counts[0], row = uint32(inside), row+int(visits); inside > 0 && !yield(p) {
			return
		}
		for i := range outer {
			a := &outer[i]
			if a.first += a.step; a.first < a.end || i == len(outer)-1 {
				break
			}
			a.first = a.lower
		}
	}
}
