package sampling

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/functional/texture"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomUnit(r *rand.Rand) (*Unit, []byte) {
	format := texture.Format{Kind: texture.Float, Bits: 32, Channels: pick(r, 1, 2, 4)}
	if other := (texture.Format{Kind: texture.Kind(r.IntN(5)), Bits: pick(r, 8, 8, 16, 32), Channels: format.Channels}); other.Valid() {
		format = pick(r, format, other, other)
	}
	size := [3]int{pick(r, 1, 5, 16, 16, 9000), pick(r, 1, 3, 4), pick(r, 1, 2)}
	level := texture.Level{Size: size, Pitch: size[0]*format.Bytes() + 4}
	memory, exponents := make([]byte, min(level.Pitch*size[1]*size[2], 1<<16)+4), pick(r, []uint32{126, 127, 130}, []uint32{0, 1, 2}, []uint32{254, 255})
	for i := 0; i+4 <= len(memory); i += 4 {
		word := r.Uint32()
		binary.LittleEndian.PutUint32(memory[i:], pick(r, word, 0, word&^(0xFF<<23)|pick(r, exponents...)<<23, word&(1<<31)|127<<23))
	}
	flag := func() bool { return r.IntN(2) == 0 }
	image := texture.Image{Format: format, Shape: pick(r, texture.Plane, texture.Planes, texture.Line, texture.Linear), Levels: []texture.Level{level}}
	modes := [3]texture.AddressMode{texture.AddressMode(r.IntN(4)), texture.AddressMode(r.IntN(4))}
	return New(image, texture.Sampler{Modes: modes, Normalized: flag(), Filter: flag(), SRGB: flag(), Seamless: flag()}), memory
}

func TestInteriorEqualsTheGeneralPath(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		u, memory := randomUnit(r)
		b := &Batch{Shape: pick(r, texture.Line, texture.Plane), Integer: r.IntN(4) == 0, X: new(Row), Y: new(Row), Layer: new(Row)}
		b.Results = [4]*Row{new(Row), new(Row), new(Row), new(Row)}
		for lane := range b.X {
			for axis, row := range []*Row{b.X, b.Y}[:b.Shape+1] {
				size := float32(u.Levels[0].Size[axis])
				c := r.Float32()*(size+2) - 1
				if c = pick(r, c, c, float32(int(c))+0.5, float32(int(c))); b.Integer {
					row[lane] = uint32(int32(c))
				} else if row[lane] = math.Float32bits(c); u.Normalized {
					row[lane] = math.Float32bits(c / size)
				}
			}
			b.Layer[lane] = pick[uint32](r, 0, 0, 0, 1)
		}
		done := u.Interior(memory, b, math.MaxUint32)
		for lane := range b.X {
			if done>>lane&1 == 0 {
				continue
			}
			compared++
			l, f := &Lookup{Shape: b.Shape, Coordinates: [3]uint32{b.X[lane], b.Y[lane]}, Layer: b.Layer[lane]}, new(Footprint)
			map[bool]func(*Lookup, *Footprint){true: u.Fetch, false: u.Sample}[b.Integer](l, f)
			got := [4]uint32{b.Results[0][lane], b.Results[1][lane], b.Results[2][lane], b.Results[3][lane]}
			taps := slices.Collect(f.Taps)
			if want := u.Blend(memory, f); got != want || taps[0].Offset != b.Offsets[lane] || len(taps) != 1<<(b.Wide>>lane&1+b.Tall>>lane&1) {
				t.Fatalf("%+v of %+v: got %x at %d, want %x from %v", l, u, got, b.Offsets[lane], want, taps)
			}
		}
	}
	if compared < 20_000 {
		t.Errorf("only %d lookups were in the interior", compared)
	}
}
