package element

import "golang.org/x/sys/cpu"

// vectorCount returns how many of count elements the vector loops can make. They need a 64-bit multiplication, which
// AVX2 lacks.
func vectorCount(count int) int {
	if !cpu.X86.HasAVX512DQ {
		return 0
	}
	return count &^ 7
}

// vectorSingles does the work of writeFloats on as much of out as it can, and returns how much that is.
func vectorSingles(out []float32, first uint64, s floats) int {
	count := vectorCount(len(out))
	if count == 0 || !s.random {
		return 0
	}
	drawSingles(out[:count], s.seed+first*golden, s.start, s.scale)
	return count
}

// vectorWords does the work of writeIntegers on as much of out as it can, and returns how much that is.
func vectorWords(out []uint32, first uint64, s integers) int {
	count, span := vectorCount(len(out)), s.span
	if span == 0 {
		span = 1 << 32 // gives the same low word as 2^64
	}
	if count == 0 || !s.random || span > 1<<32 {
		return 0
	}
	drawWords(out[:count], s.seed+first*golden, s.start, span, 1/float64(span))
	return count
}

// vectorHalves rounds as many singles to f16 as it can, and returns how many that is. None may be a NaN.
func vectorHalves(out []uint16, singles []float32) int {
	count := vectorCount(len(singles))
	if count > 0 {
		roundToHalves(out[:count], singles)
	}
	return count
}

//go:noescape
func roundToHalves(out []uint16, singles []float32)

//go:noescape
func drawSingles(out []float32, state uint64, start, scale float64)

//go:noescape
func drawWords(out []uint32, state, lo, span uint64, reciprocal float64)
