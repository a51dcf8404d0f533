package element

import (
	"sync"
	"unsafe"
)

// Fill writes part of a buffer: the elements that data holds, the first of which has the number first. Data must be
// aligned for its type.
type Fill func(data []byte, first uint64)

// Run fills a buffer of type t on up to jobs goroutines.
func (fill Fill) Run(t Type, data []byte, jobs int) {
	const leastShare = 1 << 18 // elements that repay starting a goroutine
	count := len(data) / t.Bytes
	share := max((count+jobs-1)/jobs, leastShare)
	var group sync.WaitGroup
	for first := share; first < count; first += share {
		group.Go(func() { fill(data[first*t.Bytes:min(first+share, count)*t.Bytes], uint64(first)) })
	}
	fill(data[:min(share, count)*t.Bytes], 0)
	group.Wait()
}

// Repeat fills with the elements of a pattern, over and over.
func Repeat(t Type, pattern []byte) Fill {
	return func(data []byte, first uint64) {
		const cached = 32 << 10 // doubling stops here, so that the source of the copies stays in the cache
		phase := first * uint64(t.Bytes) % uint64(len(pattern))
		done := copy(data, pattern[phase:])
		done += copy(data[done:], pattern[:phase])
		for period := done; done < len(data); {
			done += copy(data[done:], data[:period])
			if period < cached {
				period = done
			}
		}
	}
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

type float interface{ float32 | float64 }

// view returns bytes as elements. Like the executor, it needs a little-endian host.
func view[T unsigned | float](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

// SplitMix64 adds golden to its state for each number, and mixes the state.
const (
	golden    = 0x9E3779B97F4A7C15
	mixFirst  = 0xBF58476D1CE4E5B9
	mixSecond = 0x94D049BB133111EB
)

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * mixFirst
	z = (z ^ z>>27) * mixSecond
	return z ^ z>>31
}
