package matrix

import (
	"math/bits"
	"unsafe"
)

// ChunkBytes is the size of a row of an 8 by 8 matrix in memory, which four lanes of a register hold.
const ChunkBytes = 16

// Chunk is such a row.
type Chunk = [ChunkBytes / 4]uint32

// Chunks returns a register as the eight rows that it holds.
func Chunks(register *Row) *[8]Chunk { return (*[8]Chunk)(unsafe.Pointer(register)) }

// Shared is a thread block's shared memory, which starts at an address that is a multiple of ChunkBytes.
type Shared struct {
	Start uint32
	Data  []byte
	// Visit, if set, is told the address of each chunk that is read.
	Visit func(address uint32)
}

// Descriptor says where a wgmma operand lies in shared memory.
type Descriptor struct {
	start, leading, stride, base uint32
	// width is the bytes in a row of the swizzle's pattern.
	width      uint32
	transposed bool
}

// addressMask keeps the bits of an address that a descriptor has.
const addressMask = 1<<18 - 1

// NewDescriptor takes the fields of a descriptor's bits.
func NewDescriptor(word uint64, transposed bool) Descriptor {
	field := func(at int) uint32 { return uint32(word>>at) * ChunkBytes & addressMask }
	width := [...]uint32{16, 128, 64, 32}[word>>62]
	d := Descriptor{field(0), field(16), field(32), uint32(word >> 49 & 7), width, transposed}
	if transposed && d.width == ChunkBytes {
		d.leading, d.stride = d.stride, d.leading
	}
	return d
}

// fetch reads the register that has the given eight rows or columns, and 16 bytes along k. If a chunk is out of
// bounds, it returns its address.
func (d *Descriptor) fetch(into *Row, memory *Shared, eight, along uint32) (address uint32, ok bool) {
	if d.transposed {
		eight, along = along, eight
	}
	across := along * ChunkBytes
	first := d.start + eight*d.stride + across&(d.width-1) + across>>bits.TrailingZeros32(d.width)*d.leading
	width, base, pattern := d.width, d.base<<4, d.width-ChunkBytes
	data, size, chunks := unsafe.Pointer(unsafe.SliceData(memory.Data)), uint64(len(memory.Data)), Chunks(into)
	// The swizzle keeps a chunk within its row, so rows that are all in bounds need no more checks.
	if start := first &^ (width - 1); memory.Visit == nil && start >= memory.Start && uint64(start+8*width-memory.Start) <= size {
		for i := range chunks {
			chunks[i] = *(*Chunk)(unsafe.Add(data, (first^(first>>3-base)&pattern)-memory.Start))
			first += width
		}
	} else if address, ok = d.fetchWithCare(chunks, memory, first); !ok {
		return address, false
	}
	if d.transposed {
		transpose(into, into)
	}
	return 0, true
}

func (d *Descriptor) fetchWithCare(chunks *[8]Chunk, memory *Shared, first uint32) (address uint32, ok bool) {
	for i := range chunks {
		address = (first ^ (first>>3-d.base<<4)&(d.width-ChunkBytes)) & addressMask
		offset := uint64(address - memory.Start)
		if offset+ChunkBytes > uint64(len(memory.Data)) {
			return address, false
		}
		chunks[i] = *(*Chunk)(unsafe.Pointer(&memory.Data[offset]))
		if first += d.width; memory.Visit != nil {
			memory.Visit(address)
		}
	}
	return 0, true
}

// FetchA reads the 16 rows of A that belong to one of a warpgroup's warps. If it fails, it returns an address that is
// out of bounds.
func (u *Unit) FetchA(p *Plan, memory *Shared, d Descriptor, warp int) (address uint32, ok bool) {
	for i := range p.ACount {
		u.A[i] = &u.fetchedA[i]
		if address, ok = d.fetch(u.A[i], memory, uint32(2*warp+i%2), uint32(i/2)); !ok {
			break
		}
	}
	return address, ok
}

// FetchB reads all of B, and fails as FetchA does.
func (u *Unit) FetchB(p *Plan, memory *Shared, d Descriptor) (address uint32, ok bool) {
	for n := range p.columnTiles {
		for k := range p.depth {
			i := n*p.depth + k
			u.B[i] = &u.fetchedB[i]
			if address, ok = d.fetch(u.B[i], memory, uint32(n), uint32(k)); !ok {
				return address, false
			}
		}
	}
	return 0, true
}
