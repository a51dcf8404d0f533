package launchfile

import (
	"math"
	"slices"

	"github.com/warpsim/warpsim/functional/tensormap"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

// tensorTypes leaves out the 8-bit types, which are all tensormap.U8.
var tensorTypes = map[string]tensormap.Type{
	"u16": tensormap.U16, "s16": tensormap.U16, "u32": tensormap.U32, "s32": tensormap.S32, "u64": tensormap.U64,
	"s64": tensormap.S64, "f16": tensormap.F16, "bf16": tensormap.BF16, "f32": tensormap.F32, "f64": tensormap.F64,
}

// packTensorMap encodes a tiled map with element strides of 1 and no interleave.
func (l *loader) packTensorMap(spec *jsontree.Value) (data []byte, alignment int) {
	spec.Allow("buffer", "offset", "type", "dims", "strides", "box", "swizzle", "fill")
	buffer := l.buffer(spec.Need("buffer"))
	element := buffer.element
	if name := spec.Get("type"); name != nil {
		element = readType(name, name.Text())
	}
	t := tensormap.Tensor{
		Type: tensorTypes[element.Name], Address: buffer.address + uint64(spec.Get("offset").Int(0, math.MaxInt)),
	}
	for _, size := range readSizes(spec.Need("dims"), tensormap.MaxRank, math.MaxInt) {
		t.Sizes = append(t.Sizes, uint64(size))
	}
	for _, stride := range spec.Get("strides").Items() {
		t.Strides = append(t.Strides, uint64(stride.Int(0, math.MaxInt)))
	}
	var box []uint32
	for _, size := range readSizes(spec.Need("box"), tensormap.MaxRank, math.MaxUint32) {
		box = append(box, uint32(size))
	}
	swizzle := spec.Get("swizzle").Int(0, math.MaxInt)
	if t.Swizzle = uint32(slices.Index([]int{0, 32, 64, 128}, swizzle)); int32(t.Swizzle) < 0 {
		spec.Need("swizzle").Failf("expected 0, 32, 64 or 128, found %d", swizzle)
	}
	if fill := spec.Get("fill"); fill != nil {
		if t.Fill = uint32(slices.Index([]string{"zero", "nan"}, fill.Text())); int32(t.Fill) < 0 {
			fill.Failf(`expected "zero" or "nan", found %q`, fill.Text())
		}
	}
	encoded, err := tensormap.EncodeTiled(t, box)
	if err != nil {
		spec.Failf("%v", err)
	}
	return encoded[:], tensormap.Alignment
}
