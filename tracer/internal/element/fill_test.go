package element

import (
	"bytes"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/warpsim/warpsim/functional"
)

// Every tie of every narrow type has its low 12 bits clear, so this visits each with its two neighbours.
func TestNarrowRoundsAsTheExecutorDoes(t *testing.T) {
	var singles []float32
	for high := range uint32(1 << 20) {
		for _, bits := range []uint32{high<<12 - 1, high << 12, high<<12 + 1} {
			singles = append(singles, math.Float32frombits(bits))
		}
	}
	got := make([]uint16, len(singles))
	for _, name := range []string{"f16", "bf16", "e4m3", "e5m2"} {
		narrowType, _ := Lookup(name)
		encode := functional.EncodeFloat(name)
		narrow(got, singles, narrowType, encode)
		for i, single := range singles {
			if got[i] != encode(single) {
				t.Fatalf("%v as %s is %#x, want %#x", single, name, got[i], encode(single))
			}
		}
	}
}

func TestVectorLoopsEqualThePortableOnes(t *testing.T) {
	f32, _ := Lookup("f32")
	u32, _ := Lookup("u32")
	rapid.Check(t, func(t *rapid.T) {
		count, first := rapid.IntRange(1, 3000).Draw(t, "count"), rapid.Uint64().Draw(t, "first")
		seed, got, want := rapid.Uint64().Draw(t, "seed"), make([]byte, 4*count), make([]byte, 4*count)

		singles := floats{true, rapid.Float64().Draw(t, "lo"), rapid.Float64().Draw(t, "scale"), seed}
		singles.fill(f32)(got, first)
		if writeFloats(view[float32](want), first, singles); !bytes.Equal(got, want) {
			t.Fatal("the floats differ")
		}

		half, _ := Lookup(rapid.SampledFrom([]string{"f16", "bf16"}).Draw(t, "half"))
		bits := rapid.OneOf(rapid.Uint32(), rapid.Map(rapid.Uint32(), func(x uint32) uint32 { return x << 12 }))
		numbers := rapid.Map(bits, math.Float32frombits).Filter(func(x float32) bool { return !math.IsNaN(float64(x)) })
		batch, rounded := rapid.SliceOfN(numbers, 16, 16).Draw(t, "batch"), make([]uint16, 16)
		for i := range vectorHalves(rounded, batch, half) {
			if want := functional.EncodeFloat(half.Name)(batch[i]); rounded[i] != want {
				t.Fatalf("%g became %#x, not %#x", batch[i], rounded[i], want)
			}
		}

		span := rapid.OneOf(rapid.Uint64Range(0, 1<<32), rapid.Uint64()).Draw(t, "span")
		words := integers{random: true, start: rapid.Uint64().Draw(t, "start"), span: span, seed: seed}
		words.fill(u32)(got, first)
		if writeIntegers(view[uint32](want), first, words); !bytes.Equal(got, want) {
			t.Fatal("the integers differ")
		}
	})
}

func BenchmarkFill(b *testing.B) {
	const count = 1 << 20
	f16, _ := Lookup("f16")
	f32, _ := Lookup("f32")
	s32, _ := Lookup("s32")
	for _, c := range []struct {
		name string
		t    Type
		fill Fill
	}{
		{"uniform-f16", f16, UniformFloats(f16, -2, 3, 1)},
		{"uniform-f32", f32, UniformFloats(f32, -1, 1, 1)},
		{"uniform-s32", s32, UniformIntegers(s32, 0, 100, 1)},
		{"bits-s32", s32, Bits(s32, 1)},
		{"iota-f32", f32, IotaFloats(f32, 0, 1)},
		{"values-f32", f32, Repeat(f32, f32.AppendFloat(nil, 0.5))},
	} {
		b.Run(c.name, func(b *testing.B) {
			data := make([]byte, count*c.t.Bytes)
			for b.Loop() {
				c.fill.Run(c.t, data, 1)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/count, "ns/element")
		})
	}
}
