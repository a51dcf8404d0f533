package simd

import (
	"flag"
	"math"
	"testing"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

var stride = flag.Uint64("stride", 40009, "try the approximations on every n-th f32")

// Each bound is tighter than the PTX manual's, since results must also stay near a GPU's, which errs by itself.
var bounds = []struct {
	name  string
	code  Code
	exact func(float64) float64
	bound func(x, exact float64) float64
}{
	{"ex2", Exp2F32, math.Exp2, func(_, y float64) float64 { return ulp(y) }},
	{"lg2", Log2F32, math.Log2, func(_, y float64) float64 { return max(math.Abs(y), 0x1p-5) * 0x1.4p-23 }},
	{"rsqrt", RsqrtF32, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(_, y float64) float64 {
		return y * 0x1.8p-24
	}},
	{"sin", SinF32, math.Sin, angleBound},
	{"cos", CosF32, math.Cos, angleBound},
}

func ulp(y float64) float64           { return math.Ldexp(1, max(math.Ilogb(y), -126)-23) }
func angleBound(x, _ float64) float64 { return min(0x1p-22+math.Abs(x)*0x1p-44, 2) }

func TestApproximationBounds(t *testing.T) {
	for _, f := range bounds {
		m, worst := newMachine(), 0.0
		p, in, out := Compile([]Op{placed(Op{Code: f.code}, 0, 1, 0, 0)}), &m.registers.rows[1], &m.registers.rows[0]
		for next := uint64(0); next < 1<<32; {
			for i := range in {
				in[i], next = uint32(next), next+*stride
			}
			m.run(p, fullMask)
			for i := range in {
				x, got := float64(math.Float32frombits(in[i])), float64(math.Float32frombits(out[i]))
				exact := f.exact(x)
				if fp.Bits32(float32(exact)) == out[i] {
					continue
				}
				share := math.Abs(got-exact) / f.bound(x, exact)
				if worst = max(worst, share); !(share <= 1) {
					t.Fatalf("%s(%g) = %g, want %g", f.name, x, got, exact)
				}
			}
		}
		t.Logf("%s uses %.2f of its bound", f.name, worst)
	}
}

func TestApproximationSpecialValues(t *testing.T) {
	inf, nan, minusZero := float32(math.Inf(1)), float32(math.NaN()), math.Float32frombits(sign32)
	for _, c := range []struct {
		code             Code
		x, want, ifFlush float32
	}{
		{Exp2F32, -inf, 0, 0}, {Exp2F32, minusZero, 1, 1}, {Exp2F32, inf, inf, inf}, {Exp2F32, nan, nan, nan},
		{Exp2F32, 128, inf, inf}, {Exp2F32, 10, 1024, 1024}, {Exp2F32, -126, 0x1p-126, 0x1p-126},
		{Exp2F32, -149, 0x1p-149, 0},
		{Log2F32, -inf, nan, nan}, {Log2F32, -1, nan, nan}, {Log2F32, minusZero, -inf, -inf}, {Log2F32, 1, 0, 0},
		{Log2F32, inf, inf, inf}, {Log2F32, nan, nan, nan}, {Log2F32, 0x1p-149, -149, -inf},
		{Log2F32, -0x1p-149, nan, -inf}, {Log2F32, 1024, 10, 10},
		{SinF32, inf, nan, nan}, {SinF32, nan, nan, nan}, {SinF32, minusZero, minusZero, minusZero},
		{SinF32, -0x1p-140, -0x1p-140, minusZero}, {SinF32, math.Pi / 2, 1, 1},
		{CosF32, -inf, nan, nan}, {CosF32, nan, nan, nan}, {CosF32, minusZero, 1, 1}, {CosF32, 0x1p-140, 1, 1},
		{RsqrtF32, -1, nan, nan}, {RsqrtF32, minusZero, -inf, -inf}, {RsqrtF32, inf, 0, 0},
		{RsqrtF32, 0x1p-140, 0x1p70, inf}, {RsqrtF32, 4, 0.5, 0.5},
	} {
		for mode, want := range map[fp.Mode]float32{fp.Nearest: c.want, fp.Flush: c.ifFlush} {
			m := newMachine()
			m.registers.rows[0][0] = math.Float32bits(c.x)
			m.run(Compile([]Op{{Code: c.code, Mode: mode}}), 1)
			if got := m.registers.rows[0][0]; got != fp.Bits32(want) {
				t.Errorf("operation %d of %g in mode %d is %#x, want %g", c.code, c.x, mode, got, want)
			}
		}
	}
}
