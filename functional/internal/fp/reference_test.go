package fp

import (
	"flag"
	"math/big"
	"math/rand/v2"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property tests. The command line can still choose another.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid has renamed its flags")
	}
	os.Exit(m.Run())
}

// reference restates a format in terms of math/big, with none of Format's methods.
type reference struct {
	Format
	name          string
	width, digits int    // bits in all, and in the fraction
	least         int    // the exponent of the least normal number
	greatest      uint64 // the largest finite pattern
	saturates     bool   // it has no infinity
}

var references = []reference{
	{E4M3, "e4m3", 8, 3, -6, 0x7E, true},
	{E5M2, "e5m2", 8, 2, -14, 0x7B, false},
	{F16, "f16", 16, 10, -14, 0x7BFF, false},
	{BF16, "bf16", 16, 7, -126, 0x7F7F, false},
	{TF32, "tf32", 19, 10, -126, 0x3FBFF, false},
	{F32, "f32", 32, 23, -126, 0x7F7FFFFF, false},
	{F64, "f64", 64, 52, -1022, 0x7FEFFFFFFFFFFFFF, false},
}

var bigModes = [...]big.RoundingMode{
	Nearest: big.ToNearestEven, Down: big.ToNegativeInf, Up: big.ToPositiveInf, Zero: big.ToZero,
}

// exact returns a zero with room for any f64 product and sum. The mode decides the sign of a sum that cancels.
func exact(m Mode) *big.Float { return new(big.Float).SetPrec(4400).SetMode(bigModes[m%Flush]) }

func power(n int) *big.Float { return new(big.Float).SetMantExp(big.NewFloat(1), n) }

func (r reference) signBit() uint64 { return 1 << (r.width - 1) }

// value decodes a pattern that is not a NaN, as mode m reads it.
func (r reference) value(m Mode, a uint64) *big.Float {
	magnitude := a &^ r.signBit()
	field, significand := int(magnitude>>r.digits), magnitude%(1<<r.digits)
	if field > 0 {
		significand += 1 << r.digits
	} else if m >= Flush {
		significand = 0
	}
	v := new(big.Float).SetUint64(significand)
	if v.SetMantExp(v, max(field, 1)-1+r.least-r.digits); magnitude > r.greatest {
		v.SetInf(false)
	}
	if a != magnitude {
		v.Neg(v)
	}
	return v
}

// encode rounds v.
func (r reference) encode(m Mode, v *big.Float) uint64 {
	if v.Signbit() {
		mirrored := m&Flush | [...]Mode{Nearest, Up, Down, Zero}[m%Flush]
		return r.signBit() | r.encode(mirrored, new(big.Float).Neg(v))
	}
	leastNormal := power(r.least)
	rounded := new(big.Float).SetPrec(uint(r.digits + 1)).SetMode(bigModes[m%Flush]).Set(v)
	switch {
	case m >= Flush && rounded.Cmp(leastNormal) < 0:
		return 0
	case m < Flush && v.Cmp(leastNormal) < 0:
		// Subnormals are spaced like the numbers just above them.
		return r.encode(m, exact(m).Add(v, leastNormal)) - 1<<r.digits
	case rounded.Cmp(r.value(m, r.greatest)) > 0:
		if r.saturates || !v.IsInf() && (m%Flush == Down || m%Flush == Zero) {
			return r.greatest
		}
		return r.greatest + 1
	}
	exponent := rounded.MantExp(nil) - 1
	significand, _ := rounded.SetMantExp(rounded, r.digits-exponent).Uint64()
	return uint64(exponent-r.least)<<r.digits + significand
}

// random returns any pattern but a NaN. Short fractions make ties, and the edge exponents overflow and underflow.
func (r reference) random(source *rand.Rand) uint64 {
	top, all := r.greatest>>r.digits, uint64(1)<<r.digits-1
	fields := []uint64{
		0, 1, top, top + 1, top / 4, top / 2, source.Uint64N(top + 1), (top/2 + source.Uint64N(64)) % top,
	}
	fractions := []uint64{0, all, source.Uint64(), source.Uint64() << source.IntN(r.digits), 1 << source.IntN(r.digits)}
	magnitude := fields[source.IntN(len(fields))]<<r.digits | fractions[source.IntN(len(fractions))]&all
	limit := r.greatest + 1
	if r.saturates {
		limit--
	}
	return min(magnitude, limit) | r.signBit()*source.Uint64N(2)
}

// near returns a number within two steps of a or of -a, so that sums cancel.
func (r reference) near(source *rand.Rand, a uint64) uint64 {
	return min(max(a&^r.signBit(), 2)+source.Uint64N(5)-2, r.greatest) | r.signBit()*source.Uint64N(2)
}

// forAll checks a property in every format and mode.
func forAll(t *testing.T, property func(t *rapid.T, r reference, m Mode, source *rand.Rand)) {
	for _, r := range references {
		t.Run(r.name, rapid.MakeCheck(func(t *rapid.T) {
			source := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			for i := range Mode(40) {
				property(t, r, i%(2*Flush), source)
			}
		}))
	}
}
