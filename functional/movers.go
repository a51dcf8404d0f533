package functional

import (
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// uniform reports whether all lanes have the same address, and contiguous whether they form a run of elements.
func uniform(shape *simd.Shape) bool                { return shape.Bits == 0 }
func contiguous(shape *simd.Shape, size int32) bool { return shape.Linear && shape.Stride == size }

// loader returns the mover that loads consecutive elements into registers.
func loader(targets []value) mover {
	switch size := targets[0].t.Bytes(); {
	case size == 4 && len(targets) == 1:
		return loadWord(targets[0])
	case size == 4:
		return loadWords(targets)
	case size == 8:
		return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
			for i, d := range targets {
				switch from := unsafe.Add(at, 8*i); {
				case uniform(shape):
					simd.Fill64(w.wide(d), *(*uint64)(from), mask)
				case contiguous(shape, 8):
					*w.wide(d) = *(*simd.Wide)(from)
				default:
					simd.Gather64(w.wide(d), from, &shape.Offsets, mask)
				}
			}
		}
	}
	switch targets[0].t {
	case ptx.S8:
		return loadSmall[int8](targets)
	case ptx.U8, ptx.B8:
		return loadSmall[uint8](targets)
	case ptx.S16:
		return loadSmall[int16](targets)
	}
	return loadSmall[uint16](targets)
}

//go:noinline
func loadWord(d value) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		simd.Load32(w.row(d), at, shape, mask)
	}
}

//go:noinline
func loadWords(targets []value) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		switch {
		case uniform(shape):
			for i, d := range targets {
				simd.Fill32(w.row(d), *(*uint32)(unsafe.Add(at, 4*i)), mask)
			}
		case len(targets) == 2:
			simd.Gather32x2(w.row(targets[0]), w.row(targets[1]), at, &shape.Offsets, mask)
		default:
			rows := w.fourRows(targets)
			simd.Gather32x4(&rows, at, &shape.Offsets, mask)
		}
	}
}

func (w *warp) fourRows(values []value) [4]*simd.Row {
	return [4]*simd.Row{w.row(values[0]), w.row(values[1]), w.row(values[2]), w.row(values[3])}
}

//go:noinline
func loadSmall[T int8 | uint8 | int16 | uint16](targets []value) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		for i, d := range targets {
			row, from := w.row(d), unsafe.Add(at, i*int(unsafe.Sizeof(T(0))))
			if mask == allLanes {
				for lane := 0; lane < Lanes; lane += 2 {
					row[lane] = uint32(*(*T)(unsafe.Add(from, shape.Offsets[lane])))
					row[lane|1] = uint32(*(*T)(unsafe.Add(from, shape.Offsets[lane|1])))
				}
				continue
			}
			for left := mask; left != 0; left &= left - 1 {
				lane := firstLane(left)
				row[lane] = uint32(*(*T)(unsafe.Add(from, shape.Offsets[lane])))
			}
		}
	}
}

// storer returns the mover that stores registers as consecutive elements. Of lanes with one address, the last wins.
func storer(sources []value) mover {
	switch size := sources[0].t.Bytes(); {
	case size == 1:
		return storeSmall[uint8](sources)
	case size == 2:
		return storeSmall[uint16](sources)
	case size == 8:
		return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
			for i, source := range sources {
				simd.Scatter64(w.wide(source), unsafe.Add(at, 8*i), &shape.Offsets, mask)
			}
		}
	case len(sources) == 2:
		return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
			simd.Scatter32x2(w.row(sources[0]), w.row(sources[1]), at, &shape.Offsets, mask)
		}
	case len(sources) == 4:
		return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
			rows := w.fourRows(sources)
			simd.Scatter32x4(&rows, at, &shape.Offsets, mask)
		}
	}
	source := sources[0]
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		simd.Store32(w.row(source), at, shape, mask)
	}
}

//go:noinline
func storeSmall[T uint8 | uint16](sources []value) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		for i, source := range sources {
			row, to := w.row(source), unsafe.Add(at, i*int(unsafe.Sizeof(T(0))))
			if mask == allLanes {
				for lane := 0; lane < Lanes; lane += 2 {
					*(*T)(unsafe.Add(to, shape.Offsets[lane])) = T(row[lane])
					*(*T)(unsafe.Add(to, shape.Offsets[lane|1])) = T(row[lane|1])
				}
				continue
			}
			for left := mask; left != 0; left &= left - 1 {
				lane := firstLane(left)
				*(*T)(unsafe.Add(to, shape.Offsets[lane])) = T(row[lane])
			}
		}
	}
}
