package functional_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

// agrees holds code from %r1, %r2 and %r3 to %r0 equal to its definition, on the words that draw gives.
func agrees(t *testing.T, code string, threads int, draw func() uint32, define func(x, y, z uint32) uint32) {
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
		if s := sources[3*i:][:3]; word != define(s[0], s[1], s[2]) {
			t.Fatalf("%s of %x gives %x, want %x", code, s, word, define(s[0], s[1], s[2]))
		}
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
