package functional_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

// agrees holds code from %r1, %r2 and %r3 to %r0 equal to its definition, on the words that draw gives.
func agrees(t *testing.T, code string, threads int, draw func() uint32, define func(x, y, z uint32) uint32) {
	t.Helper()
	onDrawnWords(t, code, threads, draw, func(s []uint32, word uint32) {
		if want := define(s[0], s[1], s[2]); word != want {
			t.Fatalf("%s of %x gives %x, want %x", code, s, word, want)
		}
	})
}

// onDrawnWords runs code from %r1, %r2 and %r3 to %r0, and shows check each thread's sources and result.
func onDrawnWords(t *testing.T, code string, threads int, draw func() uint32, check func(sources []uint32, result uint32)) {
	t.Helper()
	sources, listed := make([]uint32, 3*threads), make([]string, 3*threads)
	for i := range sources {
		sources[i] = draw()
		listed[i] = fmt.Sprint(sources[i])
	}
	got := trial{
		declarations: ".global .u32 in[] = {" + strings.Join(listed, ",") + "};", blocks: threads / 32,
		body: `mov.u64 %d1, in; mad.wide.u32 %d1, %i, 12, %d1;
			ld.u32 %r1, [%d1]; ld.u32 %r2, [%d1+4]; ld.u32 %r3, [%d1+8];` + code + "; st.u32 [%mine], %r0;",
	}.run(t)
	for i, word := range got.words {
		check(sources[3*i:][:3], word)
	}
}

// Short fractions make ties, where rounding twice would show.
func TestHalfPrecisionMatchesExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() uint32 { return r.Uint32() &^ (0x10001 * (1<<r.IntN(9) - 1)) }
	for name, f := range map[string]fp.Format{"f16x2": fp.F16, "bf16x2": fp.BF16} {
		for form, exact := range map[string]func(x, y, z uint64) uint64{
			"add.T %r0, %r1, %r2":         func(x, y, _ uint64) uint64 { return f.Add(fp.Nearest, x, y) },
			"mul.T %r0, %r1, %r2":         func(x, y, _ uint64) uint64 { return f.Mul(fp.Nearest, x, y) },
			"min.T %r0, %r1, %r2":         func(x, y, _ uint64) uint64 { return f.Min(fp.Nearest, x, y) },
			"neg.T %r0, %r1":              func(x, _, _ uint64) uint64 { return f.Neg(fp.Nearest, x) },
			"fma.rn.T %r0, %r1, %r2, %r3": func(x, y, z uint64) uint64 { return f.FMA(fp.Nearest, x, y, z) },
		} {
			agrees(t, strings.Replace(form, "T", name, 1), 1<<13, draw, func(x, y, z uint32) uint32 {
				low := exact(uint64(x&0xFFFF), uint64(y&0xFFFF), uint64(z&0xFFFF))
				return uint32(exact(uint64(x>>16), uint64(y>>16), uint64(z>>16))<<16 | low)
			})
		}
	}
}

func TestTangentsAndPowersStayNearExact(t *testing.T) {
	for _, test := range []struct {
		form   string
		format fp.Format
		mode   fp.Mode
		exact  func(float64) float64
		places int64
	}{
		{"tanh.approx.f32", fp.F32, fp.Nearest, math.Tanh, 4},
		{"tanh.approx.f16x2", fp.F16, fp.Nearest, math.Tanh, 1},
		{"tanh.approx.bf16x2", fp.BF16, fp.Nearest, math.Tanh, 1},
		{"ex2.approx.f16x2", fp.F16, fp.Nearest, math.Exp2, 1},
		{"ex2.approx.ftz.bf16x2", fp.BF16, fp.Flush, math.Exp2, 1},
	} {
		f, r := test.format, rand.New(rand.NewPCG(1, 2))
		special := []uint64{0, 1, f.One(), f.Infinity(), f.Infinity() + 1}
		draw := func() uint32 {
			return [...]uint32{
				r.Uint32(), math.Float32bits(float32(r.NormFloat64())),
				uint32(special[r.IntN(len(special))] | f.Sign()*r.Uint64N(2)),
			}[r.IntN(3)]
		}
		onDrawnWords(t, test.form+" %r0, %r1", 1<<12, draw, func(sources []uint32, result uint32) {
			size := 2 * f.Sign()
			for place := uint64(1); place < 1<<32; place *= size {
				x, got := uint64(sources[0])/place%size, uint64(result)/place%size
				exact := test.exact(math.Float64frombits(fp.F64.Convert(fp.Nearest, f, x)))
				want, places := f.Convert(test.mode, fp.F64, math.Float64bits(exact)), test.places
				if math.IsNaN(exact) {
					want, places = f.NaN(), 0
				} else if exact == 0 || math.IsInf(exact, 0) {
					places = 0
				}
				if off := int64(got - want); max(off, -off) > places {
					t.Fatalf("%s of %#x gives %#x, want %#x", test.form, x, got, want)
				}
			}
		})
	}
}

func TestBytesMatchExactRounding(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() uint32 { return r.Uint32N(2)<<31 | (105<<6+r.Uint32N(42<<6))<<17 + r.Uint32N(3) - 1 }
	for name, f := range map[string]fp.Format{"e4m3x2": fp.E4M3, "e5m2x2": fp.E5M2} {
		exact := func(x uint32) uint32 { return uint32(f.Finite(f.Convert(fp.Nearest, fp.F32, uint64(x)))) }
		code := "cvt.rn.satfinite." + name + ".f32 %h1, %r1, %r2; cvt.u32.u16 %r0, %h1"
		agrees(t, code, 1<<13, draw, func(x, y, _ uint32) uint32 { return exact(x)<<8 | exact(y) })
	}
}

func TestEveryTruthTable(t *testing.T) {
	for table := range uint32(256) {
		code := fmt.Sprintf("lop3.b32 %%r0, 0xF0F0F0F0, 0xCCCCCCCC, 0xAAAAAAAA, %d; st.u32 [%%mine], %%r0;", table)
		trial{body: code}.run(t).expect(t, func(int) uint32 { return table * 0x01010101 })
	}
}

func TestDivisionMatchesGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() uint32 { return uint32(r.Int32()>>r.IntN(32)) ^ -r.Uint32N(2) }
	for name, exact := range map[string]func(x, y uint32) uint32{
		"div.u32": func(x, y uint32) uint32 { return x / y },
		"rem.u32": func(x, y uint32) uint32 { return x % y },
		"div.s32": func(x, y uint32) uint32 { return uint32(int32(x) / int32(y)) },
		"rem.s32": func(x, y uint32) uint32 { return uint32(int32(x) % int32(y)) },
	} {
		agrees(t, name+" %r0, %r1, %r2", 1<<12, draw, func(x, y, _ uint32) uint32 {
			if y == 0 {
				return 1<<32 - 1
			}
			return exact(x, y)
		})
	}
}
