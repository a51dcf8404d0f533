package fp

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestConvert(t *testing.T) {
	forAll(t, func(t *rapid.T, to reference, m Mode, source *rand.Rand) {
		for _, from := range references {
			a := from.random(source)
			if source.IntN(2) == 0 {
				a = from.near(source, from.encode(Nearest, to.value(Nearest, to.random(source))))
			}
			if got, want := to.Convert(m, from.Format, a), to.encode(m, from.value(Nearest, a)); got != want {
				t.Fatalf("%s %#x in mode %d gives %#x, want %#x", from.name, a, m, got, want)
			}
		}
	})
}

func TestFromInteger(t *testing.T) {
	forAll(t, func(t *rapid.T, r reference, m Mode, source *rand.Rand) {
		a := source.Uint64()>>source.IntN(65)<<source.IntN(64) ^ -source.Uint64N(2)
		for signed, v := range map[bool]*big.Float{false: exact(m).SetUint64(a), true: exact(m).SetInt64(int64(a))} {
			if got, want := r.FromInteger(m, a, signed), r.encode(m, v); got != want {
				t.Fatalf("FromInteger(%d, %#x, %t) = %#x, want %#x", m, a, signed, got, want)
			}
		}
	})
}

// whole rounds by adding a power of two so large that no fraction is left.
func whole(m Mode, v *big.Float) *big.Float {
	if v.IsInf() {
		return v
	}
	const precision = 1100
	shifter := power(precision - 1)
	if v.Signbit() {
		shifter.Neg(shifter)
	}
	result := exact(m).Sub(exact(m).SetPrec(precision).Add(v, shifter), shifter)
	if result.Signbit() != v.Signbit() {
		result.Neg(result)
	}
	return result
}

func TestRoundingToWholeNumbers(t *testing.T) {
	forAll(t, func(t *rapid.T, r reference, m Mode, source *rand.Rand) {
		a := r.random(source)
		v := whole(m, r.value(m, a))
		if got, want := r.RoundToIntegral(m, a), r.encode(m, v); got != want {
			t.Fatalf("RoundToIntegral(%d, %#x) = %#x, want %#x", m, a, got, want)
		}
		// Both of these clamp to 64 bits.
		unsigned, _ := v.Uint64()
		signed, _ := v.Int64()
		for _, width := range []int{8, 16, 32, 64} {
			limit := uint64(1)<<width - 1
			if got, want := r.ToInteger(m, a, width, false), min(unsigned, limit); got != want {
				t.Fatalf("%#x to u%d in mode %d is %#x, want %#x", a, width, m, got, want)
			}
			want := max(min(signed, int64(limit/2)), ^int64(limit/2))
			if got := r.ToInteger(m, a, width, true); int64(got) != want {
				t.Fatalf("%#x to s%d in mode %d is %#x, want %#x", a, width, m, got, want)
			}
		}
	})
}
