package fp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// expect rounds what compute returns, or gives the H100's NaN if math/big finds the operation invalid.
func (r reference) expect(m Mode, compute func() *big.Float) (pattern uint64) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case big.ErrNaN:
			if pattern = r.signBit() - 1; r.width == 64 {
				pattern = 0xFFF8000000000000
			}
		default:
			panic(failure)
		}
	}()
	return r.encode(m, compute())
}

// A quotient or a root that is not a tie is further from one than 200 bits can hide.
func settled(v *big.Float) *big.Float { return v.SetPrec(200) }
func guarded() *big.Float             { return new(big.Float).SetPrec(300) }

func TestArithmetic(t *testing.T) {
	forAll(t, func(t *rapid.T, r reference, m Mode, source *rand.Rand) {
		a, b, c := r.random(source), r.random(source), r.random(source)
		switch source.IntN(4) {
		case 0:
			b = r.near(source, a)
		case 1:
			c = r.near(source, r.Mul(m, a, b))
		}
		x, y, z := r.value(m, a), r.value(m, b), r.value(m, c)
		check := func(name string, got uint64, compute func() *big.Float) {
			if want := r.expect(m, compute); got != want {
				t.Fatalf("%s of %#x, %#x, %#x in mode %d is %#x, want %#x", name, a, b, c, m, got, want)
			}
		}
		// Without an infinity, e4m3 has no quotient by zero.
		if !r.saturates || y.Sign() != 0 {
			check("Div", r.Div(m, a, b), func() *big.Float { return settled(guarded().Quo(x, y)) })
		}
		check("Add", r.Add(m, a, b), func() *big.Float { return sum(m, x, y) })
		check("Sub", r.Sub(m, a, b), func() *big.Float { return sum(m, x, exact(m).Neg(y)) })
		check("Mul", r.Mul(m, a, b), func() *big.Float { return exact(m).Mul(x, y) })
		check("FMA", r.FMA(m, a, b, c), func() *big.Float { return sum(m, exact(m).Mul(x, y), z) })
		check("Sqrt", r.Sqrt(m, a), func() *big.Float { return settled(guarded().Sqrt(guarded().Set(x))) })
		check("Abs", r.Abs(m, a), func() *big.Float { return exact(m).Abs(x) })
		check("Neg", r.Neg(m, a), func() *big.Float { return exact(m).Neg(x) })
	})
}

// sum mends math/big, which gives +0 for +0 + -0 in every direction.
func sum(m Mode, x, y *big.Float) *big.Float {
	if x.Sign() == 0 && y.Sign() == 0 && x.Signbit() != y.Signbit() && m%Flush == Down {
		return big.NewFloat(math.Copysign(0, -1))
	}
	return exact(m).Add(x, y)
}

func TestOrdering(t *testing.T) {
	forAll(t, func(t *rapid.T, r reference, m Mode, source *rand.Rand) {
		a, b := r.random(source), r.random(source)
		if source.IntN(2) == 0 {
			b = r.near(source, a)
		}
		x, y := r.value(m, a), r.value(m, b)
		if got, want := r.Compare(m, a, b), [...]Relation{Less, Equal, Greater}[x.Cmp(y)+1]; got != want {
			t.Fatalf("Compare(%d, %#x, %#x) = %d, want %d", m, a, b, got, want)
		}
		if x.Cmp(y) > 0 || x.Cmp(y) == 0 && y.Signbit() {
			x, y = y, x
		}
		if low, high := r.Min(m, a, b), r.Max(m, a, b); low != r.encode(m, x) || high != r.encode(m, y) {
			t.Fatalf("Min and Max of %#x and %#x in mode %d are %#x and %#x", a, b, m, low, high)
		}
		v, _ := r.value(Nearest, a).Float64()
		if got, want := r.Saturate(a), r.encode(Nearest, big.NewFloat(min(max(v, 0), 1))); got != want {
			t.Fatalf("Saturate(%#x) = %#x, want %#x", a, got, want)
		}
	})
}

func TestFMA32(t *testing.T) {
	single := references[5]
	rapid.Check(t, func(t *rapid.T) {
		source := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range 3000 {
			a, b, c := single.random(source), single.random(source), single.random(source)
			switch i % 3 {
			case 0:
				a, b, c = uint64(source.Uint32()), uint64(source.Uint32()), uint64(source.Uint32())
			case 1: // a product of 25 bits is a tie, which the smallest addend breaks
				a = F32.FromInteger(Nearest, 4097+2*source.Uint64N(800), false)
				b = F32.FromInteger(Nearest, 4099, false)
			}
			if got, want := FMA32(uint32(a), uint32(b), uint32(c)), F32.FMA(Nearest, a, b, c); uint64(got) != want {
				t.Fatalf("FMA32(%#x, %#x, %#x) = %#x, want %#x", a, b, c, got, want)
			}
		}
	})
}

func TestAdd32(t *testing.T) {
	single := references[5]
	rapid.Check(t, func(t *rapid.T) {
		source := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for i := range 1000 {
			a, b, mode := single.random(source), single.random(source), Mode(i%2)*Flush
			if got, want := Add32(uint32(a), uint32(b), mode == Flush), F32.Add(mode, a, b); uint64(got) != want {
				t.Fatalf("Add32(%#x, %#x) in mode %d = %#x, want %#x", a, b, mode, got, want)
			}
		}
	})
}

func BenchmarkFMA(b *testing.B) {
	x, y, z := math.Float32bits(1.1), math.Float32bits(2.3), math.Float32bits(-0.7)
	b.Run("any mode", func(b *testing.B) {
		for b.Loop() {
			F32.FMA(Down, uint64(x), uint64(y), uint64(z))
		}
	})
	b.Run("f32 to nearest", func(b *testing.B) {
		for b.Loop() {
			FMA32(x, y, z)
		}
	})
}
