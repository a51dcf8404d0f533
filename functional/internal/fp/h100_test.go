package fp

import (
	"math"
	"testing"
)

type rule struct {
	name      string
	got, want uint64
}

func checkRules(t *testing.T, rules []rule) {
	t.Helper()
	for _, r := range rules {
		if r.got != r.want {
			t.Errorf("%s: got %#x, want %#x", r.name, r.got, r.want)
		}
	}
}

func TestNarrowFormatsHaveOneNaN(t *testing.T) {
	for _, r := range references[:len(references)-1] {
		nan, one, canonical := r.signBit()|(r.greatest+2), r.One(), r.signBit()-1
		if r.saturates {
			nan = 0xFF
		}
		t.Run(r.name, func(t *testing.T) {
			checkRules(t, []rule{
				{"add", r.Add(Nearest, nan, one), canonical},
				{"sub", r.Sub(Nearest, one, nan), canonical},
				{"mul", r.Mul(Nearest, one, nan), canonical},
				{"fma", r.FMA(Nearest, one, one, nan), canonical},
				{"div", r.Div(Nearest, nan, one), canonical},
				{"sqrt", r.Sqrt(Nearest, nan), canonical},
				{"abs", r.Abs(Nearest, nan), canonical},
				{"neg", r.Neg(Nearest, nan), canonical},
				{"round", r.RoundToIntegral(Nearest, nan), canonical},
				{"from f32", r.Convert(Nearest, F32, 0xFF800001), canonical},
				{"min of two", r.Min(Nearest, nan, nan), canonical},
				{"min of one", r.Min(Nearest, nan, one), one},
				{"max of one", r.Max(Nearest, one, nan), one},
				{"saturate", r.Saturate(canonical), 0},
				{"compare", uint64(r.Compare(Nearest, nan, nan)), uint64(Unordered)},
			})
		})
	}
}

func TestF64KeepsPayloads(t *testing.T) {
	const a, b, c, quiet, one = 0x7FF000000000000A, 0xFFF000000000000B, 0x7FF800000000000C, 1 << 51, 0x3FF << 52
	checkRules(t, []rule{
		{"add takes b", F64.Add(Nearest, a, b), b | quiet},
		{"add then a", F64.Add(Nearest, a, one), a | quiet},
		{"sub keeps b's sign", F64.Sub(Nearest, a, b), b | quiet},
		{"mul takes b", F64.Mul(Nearest, a, b), b | quiet},
		{"min takes b", F64.Min(Nearest, a, b), b | quiet},
		{"max takes b", F64.Max(Nearest, a, b), b | quiet},
		{"div takes a", F64.Div(Nearest, a, b), a | quiet},
		{"fma takes b", F64.FMA(Nearest, a, b, c), b | quiet},
		{"fma then c", F64.FMA(Nearest, a, one, c), c},
		{"fma then a", F64.FMA(Nearest, a, one, one), a | quiet},
		{"fma of an invalid product", F64.FMA(Nearest, F64.Infinity(), 0, c), c},
		{"abs keeps the sign", F64.Abs(Nearest, b), b | quiet},
		{"neg keeps the sign", F64.Neg(Nearest, a), a | quiet},
		{"sqrt", F64.Sqrt(Nearest, b), b | quiet},
		{"from f32", F64.Convert(Nearest, F32, 0xFF800001), 0xFFF8000020000000},
		{"to f32", F32.Convert(Nearest, F64, 0xFFF0000060000001), 0xFFC00003},
		{"to f16", F16.Convert(Nearest, F64, a), 0x7E00},
	})
}

func TestNaNToInteger(t *testing.T) {
	checkRules(t, []rule{
		{"f32 to s32", F32.ToInteger(Zero, NaN32, 32, true), 0},
		{"f16 to u8", F16.ToInteger(Zero, 0x7FFF, 8, false), 0},
		{"f32 to u64", F32.ToInteger(Zero, NaN32, 64, false), 1 << 63},
		{"f64 to u8", F64.ToInteger(Zero, F64.NaN(), 8, false), 0x80},
		{"f64 to s32", F64.ToInteger(Zero, F64.NaN(), 32, true), 0xFFFFFFFF80000000},
	})
}

func TestEdgesOfTheRange(t *testing.T) {
	const leastNormal, belowOne = 0x00800000, 0x3F7FFFFF
	checkRules(t, []rule{
		{"rounds up to normal", F32.Mul(Nearest, leastNormal, belowOne), leastNormal},
		{"but is tiny with an unbounded exponent", F32.Mul(Flush, leastNormal, belowOne), 0},
		{"normal with an unbounded exponent", F32.Mul(Flush, leastNormal+1, belowOne-1), leastNormal},
		{"a flushed source keeps its sign", F32.Mul(Flush, 0x80000001, 0x7F000000), 0x80000000},
		{"a flushed source is not rounded up", F32.ToInteger(Up|Flush, 1, 32, true), 0},
		{"conversion flushes only its result", F64.Convert(Flush, F32, 1), math.Float64bits(0x1p-149)},
		{"saturation drops the sign of zero", F32.Saturate(0x80000000), 0},
		{"finite of an infinity", F16.Finite(0xFC00), 0xFBFF},
		{"finite of a NaN", F16.Finite(0x7FFF), 0x7FFF},
		{"native NaN", uint64(Bits32(math.Float32frombits(0xFFC00001))), NaN32},
	})
}
