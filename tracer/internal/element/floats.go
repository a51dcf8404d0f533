package element

import (
	"math"
	"slices"

	"github.com/warpsim/warpsim/functional"
)

// floats describes the sequence start + scale*x, where x is i, or if random is set, a fraction made from r(i).
type floats struct {
	random       bool
	start, scale float64
	seed         uint64
}

// IotaFloats fills with start + i*step.
func IotaFloats(t Type, start, step float64) Fill { return floats{start: start, scale: step}.fill(t) }

// UniformFloats fills with lo + (hi-lo) * (r(i)>>11) * 2^-53.
func UniformFloats(t Type, lo, hi float64, seed uint64) Fill {
	return floats{random: true, start: lo, scale: hi - lo, seed: seed}.fill(t)
}

func (s floats) fill(t Type) Fill {
	return func(data []byte, first uint64) {
		switch t.Bytes {
		case 1, 2:
			writeNarrow(data, first, s, t)
		case 4:
			writeSingles(view[float32](data), first, s)
		default:
			writeFloats(view[float64](data), first, s)
		}
	}
}

func writeSingles(out []float32, first uint64, s floats) {
	done := vectorSingles(out, first, s)
	writeFloats(out[done:], first+uint64(done), s)
}

// writeFloats converts each product to float64, which forbids the compiler to fuse it with the sum.
func writeFloats[T float](out []T, first uint64, s floats) {
	start, scale := s.start, s.scale
	if !s.random {
		for i := range out {
			out[i] = T(start + float64(float64(int(first)+i)*scale))
		}
		return
	}
	state := s.seed + first*golden
	for i := range out {
		state += golden
		out[i] = T(start + float64(scale*(float64(int64(mix(state)>>11))*0x1p-53)))
	}
}

func writeNarrow(data []byte, first uint64, s floats, t Type) {
	var singles [1024]float32
	encode := functional.EncodeFloat(t.Name)
	finite := !math.IsInf(s.start, 0) && !math.IsInf(s.scale, 0)
	for part := range slices.Chunk(data, len(singles)*t.Bytes) {
		batch := singles[:len(part)/t.Bytes]
		writeSingles(batch, first, s)
		first += uint64(len(batch))
		if t.Bytes == 1 {
			narrow(part, batch, t, encode)
			continue
		}
		out, done := view[uint16](part), 0
		if finite {
			done = vectorHalves(out, batch, t)
		}
		narrow(out[done:], batch[done:], t, encode)
	}
}

// narrow rounds the numbers that are far from t's limits itself, and leaves the few others to encode.
func narrow[T uint8 | uint16](out []T, singles []float32, t Type, encode func(float32) uint16) {
	dropped := (23 - t.fractionBits) & 31
	signShift := (31 - t.exponentBits - t.fractionBits) & 31
	rebias := uint32(128-1<<(t.exponentBits-1)) << 23
	plainRange := uint32(1<<t.exponentBits-3) << 23 // from the least normal number to the last exponent but two
	belowHalf := uint32(1)<<(dropped-1) - 1
	out = out[:len(singles)]
	for i, single := range singles {
		bits := math.Float32bits(single)
		sign, magnitude := bits&(1<<31), bits&^(1<<31)-rebias
		if magnitude-1<<23 >= plainRange {
			out[i] = T(encode(single))
			continue
		}
		out[i] = T(sign>>signShift | (magnitude+belowHalf+magnitude>>dropped&1)>>dropped)
	}
}
