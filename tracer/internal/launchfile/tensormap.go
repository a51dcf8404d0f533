package launchfile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/warpsim/warpsim/tracer/internal/element"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

// The rules of cuTensorMapEncodeTiled.
const (
	tensorMapBytes     = 128
	tensorMapAlignment = 64
	maxRank            = 5
	maxTensorSize      = 1 << 32
	maxStride          = 1<<40 - 1
	maxBox             = 256
	// Addresses, strides and a box's rows are multiples of granule bytes.
	granule = 16
)

// tensorMap is a tiled CUtensorMap with element strides of 1, no interleave and zeros out of bounds.
type tensorMap struct {
	address            uint64
	element            element.Type
	dims, strides, box []int
	// swizzle indexes swizzleBytes.
	swizzle int
}

var swizzleBytes = []int{0, 32, 64, 128}

func (l *loader) readTensorMap(spec *jsontree.Value) tensorMap {
	spec.Allow("buffer", "dims", "strides", "box", "swizzle")
	buffer := l.buffer(spec.Need("buffer"))
	m := tensorMap{address: buffer.address, element: buffer.element}
	m.dims, m.box = readSizes(spec.Need("dims"), maxRank, maxTensorSize), readSizes(spec.Need("box"), maxRank, maxBox)
	for _, item := range spec.Get("strides").Items() {
		stride := item.Int(0, maxStride)
		if stride%granule != 0 {
			item.Failf("a stride is a multiple of %d bytes, and %d is not", granule, stride)
		}
		m.strides = append(m.strides, stride)
	}
	swizzle := spec.Get("swizzle").Int(0, math.MaxInt)
	m.swizzle = slices.Index(swizzleBytes, swizzle)
	switch row := m.box[0] * m.element.Bytes; {
	case len(m.box) != len(m.dims) || len(m.strides) != len(m.dims)-1:
		spec.Failf("%d dims need %[1]d box sizes and %d strides, not %d and %d",
			len(m.dims), len(m.dims)-1, len(m.box), len(m.strides))
	case m.swizzle < 0:
		spec.Need("swizzle").Failf("expected 0, 32, 64 or 128, found %d", swizzle)
	case m.address%granule != 0:
		spec.Need("buffer").Failf("the variable is not aligned to %d bytes", granule)
	case row%granule != 0:
		spec.Need("box").Failf("the innermost size makes %d bytes, which is not a multiple of %d", row, granule)
	case swizzle != 0 && row > swizzle:
		spec.Need("box").Failf("the innermost size makes %d bytes, which is more than the swizzle's %d", row, swizzle)
	default:
		return m
	}
	return tensorMap{dims: []int{1}, box: []int{1}}
}

// typeCode numbers the element types as tensormap.replace does. The 8-bit types are all 0.
func (m tensorMap) typeCode() int {
	return map[string]int{
		"u16": 1, "s16": 1, "u32": 2, "s32": 3, "u64": 4, "s64": 5, "f16": 6, "f32": 7, "f64": 9, "bf16": 10,
	}[m.element.Name]
}

// encode lays the map out as the driver does, since some compilers read and write its fields directly. The driver's
// last 64 bytes hold values derived from the first, and stay zero here.
func (m tensorMap) encode() []byte {
	const formatAt, stridesAt, strideTopsAt, dimsAt, boxAt = 8, 12, 28, 32, 55
	data, order := make([]byte, tensorMapBytes), binary.LittleEndian
	order.PutUint64(data, m.address)
	order.PutUint32(data[formatAt:], uint32((len(m.dims)-1)<<4|m.typeCode()<<7|m.swizzle<<13))
	for i, stride := range m.strides {
		order.PutUint32(data[stridesAt+4*i:], uint32(stride/granule))
		data[strideTopsAt+i/2] |= byte(stride / granule >> 32 << (i % 2 * 4))
	}
	for i, size := range m.dims {
		order.PutUint32(data[dimsAt+4*i:], uint32(size-1))
		data[boxAt+i] = byte(m.box[i] - 1)
	}
	return data
}
