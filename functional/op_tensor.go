package functional

import (
	"slices"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/tma"
	"github.com/warpsim/warpsim/functional/tensormap"
)

const tileAlignment = 128

// tensorAccess is cp.async.bulk.tensor, its reduction or its prefetch.
type tensorAccess struct {
	*bulk
	descriptor, tile     place
	im2col               bool
	coordinates, offsets []value
	// combine is what a store does to each type of element, and nil where its reduction does not apply.
	combine [tma.TF32]func(to, from []byte)
}

func (b *builder) tensorCopy(c *bulk) {
	for _, name := range b.modifiers {
		if slices.Contains([]string{"tile::gather4", "tile::scatter4", "im2col::w", "im2col::w::128", "cta_group::1", "cta_group::2"}, name) {
			b.refuse(".%s needs a GPU after sm_90", name)
		}
	}
	a, rank, next := &tensorAccess{bulk: c}, int(b.choice("1d", "2d", "3d", "4d", "5d")[0]-'0'), 1
	switch c.kind {
	case SharedToShared:
		b.refuse("a tensor is in global memory")
	case GlobalToCache:
		b.takeTensor(a, 0, rank, "im2col")
	case GlobalToShared:
		a.tile = b.address(0, SharedSpace)
		b.takeTensor(a, 1, rank, "im2col")
		c.barrier, next = b.address(2, SharedSpace), 3
	default:
		b.takeTensor(a, 0, rank, "im2col_no_offs")
		a.tile, next = b.address(1, SharedSpace), 2
		for e := range a.combine {
			a.combine[e] = tensorReduction(c.reduction, tma.Element(e))
		}
	}
	if a.im2col && !a.stores() {
		a.offsets, next = b.data(next, rank-2, ptx.U16, b.read), next+1
	}
	b.takeBlocks(c, next)
	b.eachCopy(c, a.execute)
}

// takeTensor takes the mode, and the operand [map, {coordinates}].
func (b *builder) takeTensor(a *tensorAccess, position, rank int, im2col string) {
	if a.im2col = b.option("tile", im2col) == im2col; a.im2col && rank < 3 {
		b.refuse(".%s needs at least 3 dimensions", im2col)
	}
	whole, plain, items := b.syntax, *b.syntax, b.operand(position).Items
	if len(items) != 1 {
		b.refuse("operand %d must be a tensor map and coordinates, such as [%%rd1, {%%r1, %%r2}]", position+1)
	}
	plain.Operands = slices.Clone(whole.Operands)
	plain.Operands[position].Items, b.syntax = nil, &plain
	a.descriptor, b.syntax = b.address(position, GenericSpace), whole
	for _, item := range b.elements(items[0], rank) {
		a.coordinates = append(a.coordinates, b.read(item, ptx.S32))
	}
}

// reducible lists the elements that an H100 takes for each reduction. It has more than the manual's.
var reducible = map[string][]tma.Element{
	"add": {tma.U32, tma.S32, tma.U64, tma.F16, tma.BF16, tma.F32, tma.F32Flush, tma.F64},
	"min": {tma.U32, tma.S32, tma.U64, tma.S64, tma.F16, tma.BF16},
	"max": {tma.U32, tma.S32, tma.U64, tma.S64, tma.F16, tma.BF16},
	"and": {tma.U32, tma.S32, tma.U64}, "or": {tma.U32, tma.S32, tma.U64}, "xor": {tma.U32, tma.S32, tma.U64},
	"inc": {tma.U32}, "dec": {tma.U32},
}

func tensorReduction(name string, e tma.Element) func(to, from []byte) {
	switch {
	case name == "":
		return copyBytes
	case !slices.Contains(reducible[name], e):
		return nil
	case e == tma.F32Flush:
		return bulkReduction(name, ptx.F32, fp.Flush)
	}
	return bulkReduction(name, ptx.TypeNamed(e.String()), fp.Nearest)
}

func (a *tensorAccess) stores() bool { return a.kind == SharedToGlobal || a.kind == ReduceToGlobal }

// tensorMapAt returns the descriptor at one lane's address, with the space that it is in and its address there.
func (w *warp) tensorMapAt(p place, lane int, direction Direction) (*tma.Descriptor, Space, uint64) {
	space, address := p.space, w.addressIn(p, lane)
	if space == GenericSpace {
		space, address = locate(address)
	}
	data := w.checkedBytes(lane, space, address, tma.DescriptorBytes, tensormap.Alignment, direction)
	return (*tma.Descriptor)(data), space, address
}

// start checks one lane's copy, and returns the generic address of its map.
func (a *tensorAccess) start(w *warp, lane int, c *tma.Copy) uint64 {
	descriptor, space, address := w.tensorMapAt(a.descriptor, lane, Load)
	if space == SharedSpace || space == LocalSpace {
		w.fault(lane, "a tensor map must be in global, constant or parameter memory, not in %v memory "+
			"(a kernel's parameter stays in place only if it is const __grid_constant__)", space)
	}
	request := tma.Request{Rank: len(a.coordinates), Im2col: a.im2col, Stores: a.stores()}
	for i, coordinate := range a.coordinates {
		request.At[i] = int64(int32(w.lane(coordinate, lane)))
	}
	for i, offset := range a.offsets {
		request.Offsets[i] = w.lane(offset, lane)
	}
	if err := c.Start(descriptor, request); err != nil {
		w.fault(lane, "tensor copy with the map at %s: %v", describePlace(space, w.region(lane, space, address), address), err)
	}
	if request.Stores && a.combine[c.Element] == nil {
		w.fault(lane, "the reduction .%s does not apply to a tensor of %v", a.reduction, c.Element)
	}
	return windows[space] + address
}

func (a *tensorAccess) execute(w *warp, lane int) {
	var c tma.Copy
	descriptor, inShared, inGlobal := a.start(w, lane, &c), Store, Load
	if c.Stores {
		inShared, inGlobal = Load, Store
	}
	tile := func(address uint64) tma.Tile {
		return tma.Tile{Data: w.checkedBytes(lane, SharedSpace, address, uint64(c.Span()), tileAlignment, inShared), Address: address}
	}
	global := func(address uint64, bytes int) []byte {
		w.checkedBytes(lane, GlobalSpace, address, uint64(bytes), tma.Granule, inGlobal)
		buffer := w.region(lane, GlobalSpace, address)
		return buffer.Data[address-buffer.Address:]
	}
	t := Transfer{Bytes: uint32(c.Bytes())}
	if c.Stores {
		c.Store(tile(w.addressIn(a.tile, lane)), global, a.combine[c.Element])
	} else if a.kind == GlobalToShared {
		t = a.deliver(w, lane, w.addressIn(a.tile, lane), uint64(t.Bytes), func(to uint64) { c.Load(tile(to), global) })
	}
	if t.TensorMap = descriptor; w.block.observer != nil {
		a.reportParts(w, &c, t)
	}
}

// reportParts gives each part its own bytes, and the last one also those that are outside the tensor.
func (a *tensorAccess) reportParts(w *warp, c *tma.Copy, t Transfer) {
	left := t.Bytes
	for p := range c.Parts {
		if t.Box.RowBytes != 0 {
			t.Continues, left = true, left-t.Bytes
			a.report(w, t)
		}
		t.Box, t.Bytes = Box{p.Address, p.RowBytes, p.Counts, p.Strides}, uint32(p.Rows())*p.RowBytes
	}
	t.Continues, t.Bytes = false, left
	a.report(w, t)
}
