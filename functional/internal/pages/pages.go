// Package pages gets large zeroed ranges straight from the system. Unlike make, that reports a lack of memory as an
// error, and costs nothing for the parts that are never touched.
package pages

import "unsafe"

const (
	// Below smallBytes the Go heap is cheaper than a system call.
	smallBytes = 256 << 10
	hugeBytes  = 2 << 20
	// Alignment is that of every range, and suits any vector access.
	Alignment = 64
)

// Range is zeroed memory.
type Range struct {
	Data   []byte
	mapped []byte
}

// Get returns a range of the given size.
func Get(size int) (Range, error) {
	if size < smallBytes {
		return Range{Data: Aligned(size)}, nil
	}
	mapped, err := mapMemory(size + 2*hugeBytes)
	if err != nil {
		return Range{}, err
	}
	data := align(mapped, hugeBytes)
	// A huge page costs as much to clear as about a hundred small ones cost to fault in.
	adviseHuge(data[:(size+hugeBytes*3/4)/hugeBytes*hugeBytes])
	return Range{data[:size:size], mapped}, nil
}

// Release gives the range back. Its Data must not be used again.
func (r Range) Release() error {
	if r.mapped == nil {
		return nil
	}
	return unmapMemory(r.mapped)
}

// Aligned returns zeroed bytes from the Go heap, with room to point just past their end.
func Aligned(size int) []byte { return align(make([]byte, size+Alignment), Alignment)[:size] }

func align(data []byte, alignment uintptr) []byte {
	return data[-uintptr(unsafe.Pointer(unsafe.SliceData(data)))%alignment:]
}
