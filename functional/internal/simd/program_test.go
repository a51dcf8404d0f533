package simd

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"pgregory.net/rapid"
)

// difference is empty if both forms of ops leave the same machine.
func difference(ops []Op, before *machine, mask uint32) string {
	p, got, want := Compile(ops), before.clone(), before.clone()
	got.run(p, mask)
	want.runPortable(p, mask)
	if *got == *want {
		return ""
	}
	for _, kind := range []byte("rwp") {
		for slot := -slots; slot < slots; slot++ {
			for i := range Lanes {
				if g, w := got.lane(kind, slot, i), want.lane(kind, slot, i); g != w {
					return fmt.Sprintf("%+v, mask %#x: %c%d[%d] = %#x, want %#x", ops, mask, kind, slot, i, g, w)
				}
			}
		}
	}
	return fmt.Sprintf("%+v wrote outside the registers", ops)
}

func TestEveryOperationMatchesPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		m := randomMachine(r)
		for code := range codeCount {
			op := drawOp(t, code)
			for op.Mode = range 2 * fp.Flush {
				op.Table = uint8(r.Uint32())
				if d := difference([]Op{op}, m, randomMask(r)); d != "" {
					t.Fatal(d)
				}
			}
		}
	})
}

// Programs also run each kernel in the modes that the operations before it leave behind.
func TestProgramsMatchPortable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		for range 10 {
			ops := make([]Op, rapid.IntRange(0, 12).Draw(t, "length"))
			for i := range ops {
				ops[i] = drawOp(t, Code(r.IntN(int(codeCount))))
			}
			if d := difference(ops, randomMachine(r), randomMask(r)); d != "" {
				t.Fatal(d)
			}
		}
	})
}

func TestOperationsIgnoreTheModeBeforeThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		m := randomMachine(r)
		for code := CompareF32; code < codeCount; code++ {
			for modes := range fp.Mode(64) {
				first := placed(Op{Code: AddF64, Mode: modes / 8}, 0, 0, 0, 0)
				second := placed(Op{Code: code, Mode: modes % 8, Table: uint8(r.Uint32())}, 1, 1, 2, 3)
				if d := difference([]Op{first, second}, m, fullMask); d != "" {
					t.Fatal(d)
				}
			}
		}
	}
}

// One tiny value among ordinary ones must be enough to make a kernel flush.
func TestFlushingNoticesEveryLane(t *testing.T) {
	const half, belowOne, leastNormal = 0x3F000000, 0x3F7FFFFF, 0x00800000
	cases := [][3]uint32{
		{1, 0x7F000000, 0}, {0x7F000000, sign32 | 1, 0}, {leastNormal, 0x40000000, 0x007FFFFF}, {leastNormal, half, 0},
		{leastNormal, belowOne, 0}, {leastNormal + 1, sign32 | leastNormal, 0}, {leastNormal + 1, 0x40000000, 0},
	}
	for code := AddF32; code <= SqrtF32; code++ {
		for _, sources := range cases {
			for lane := range Lanes {
				m := ordinaryMachine()
				for i, v := range sources {
					m.registers.rows[1+i][lane] = v
				}
				if d := difference([]Op{placed(Op{Code: code, Mode: fp.Flush}, 1, 1, 2, 3)}, m, fullMask); d != "" {
					t.Fatal(d)
				}
			}
		}
	}
}

func TestRunRestoresTheMode(t *testing.T) {
	m := newMachine()
	for mode := range 2 * fp.Flush {
		m.registers.rows[0][0], m.registers.rows[0][1] = math.Float32bits(1), 1
		m.run(Compile([]Op{placed(Op{Code: MulF32, Mode: mode}, 1, 0, 0, 0)}), fullMask)
		one, least := math.Float32frombits(m.registers.rows[0][0]), math.Float32frombits(m.registers.rows[0][1])
		if one+0x1p-30 != one || one-0x1p-30 != one || math.Float32bits(least+least) != 2 {
			t.Fatalf("mode %d outlasts the program", mode)
		}
	}
}

func TestCompileChangesModeOnlyWhereNeeded(t *testing.T) {
	flushing := Op{Code: FMAF32, Mode: fp.Flush}
	for name, c := range map[string]struct {
		ops     []Op
		changes int
	}{
		"to nearest":        {[]Op{{Code: AddF32}, {Code: CompareF32}, {Code: MulF64}}, 0},
		"self-contained":    {[]Op{{Code: Exp2F32, Mode: fp.Flush}, {Code: F32ToS32, Mode: fp.Zero}}, 0},
		"flushing briefly":  {[]Op{flushing, {Code: Add32}, {Code: SinF32, Mode: fp.Flush}, flushing}, 0},
		"flushing for long": {slices.Repeat([]Op{flushing, {Code: Add32}}, 50), 2},
		"flushing by turns": {slices.Repeat([]Op{flushing, {Code: AddF32}}, 50), 0},
		"there and back":    {[]Op{{Code: AddF64, Mode: fp.Up}, {Code: AddF32}, {Code: AddF32, Mode: fp.Down}}, 4},
	} {
		if got := len(Compile(c.ops).code) - len(c.ops) - 1; got != c.changes {
			t.Errorf("%s: %d changes of mode, want %d", name, got, c.changes)
		}
	}
}

func TestNothingToDo(t *testing.T) {
	before := randomMachine(rand.New(rand.NewPCG(1, 2)))
	m := before.clone()
	m.run(Program{}, fullMask)
	m.run(Compile(nil), fullMask)
	for code := range codeCount {
		m.run(Compile([]Op{placed(Op{Code: code}, 0, 1, 2, 3)}), 0)
	}
	if *m != *before {
		t.Error("an empty program or mask changed a register")
	}
}

func TestPortableMatchesDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		before := randomMachine(r)
		for code := range Exp2F32 {
			op := Op{Code: code, Mode: fp.Mode(r.IntN(8) * r.IntN(2)), Table: uint8(r.Uint32())}
			m, k, mask, d := before.clone(), kinds(code), randomMask(r), r.IntN(slots)
			m.runPortable(Compile([]Op{placed(op, d, 1, -1, 2)}), mask)
			for i := range Lanes {
				a, b, c := before.lane(k[1], 1, i), before.lane(k[2], -1, i), before.lane(k[3], 2, i)
				want := define(op, a, b, c)
				if k[0] == 'r' {
					want &= math.MaxUint32
				}
				if mask>>i&1 == 0 {
					want = before.lane(k[0], d, i)
				}
				if got := m.lane(k[0], d, i); got != want {
					t.Fatalf("%+v of %#x, %#x, %#x is %#x, want %#x", op, a, b, c, got, want)
				}
			}
		}
	})
}

// define gives one lane of an exact operation, with any bits above the result's width.
func define(op Op, a, b, c uint64) uint64 {
	f, sa, sb := fp.F32, int64(int32(a)), int64(int32(b))
	if kinds(op.Code)[1] == 'w' {
		f, sa, sb = fp.F64, int64(a), int64(b)
	}
	holds := func(r fp.Relation) uint64 { return uint64(op.Table) >> bits.TrailingZeros8(uint8(r)) & 1 }
	order := func(less, greater bool) uint64 { return holds(fp.Equal >> bit(less) << bit(greater)) }
	switch m := op.Mode; op.Code {
	case Move32, Move64, WidenU32, Low64:
		return a
	case Add32, Add64:
		return a + b
	case Sub32, Sub64:
		return a - b
	case Mul32, Mul64, MulWideU32:
		return a * b
	case Mad32:
		return a*b + c
	case MulHighU32:
		return a * b >> 32
	case MulHighS32:
		return uint64(sa * sb >> 32)
	case MulWideS32:
		return uint64(sa * sb)
	case MinU32:
		return min(a, b)
	case MinS32:
		return uint64(min(sa, sb))
	case MaxU32:
		return max(a, b)
	case MaxS32:
		return uint64(max(sa, sb))
	case AbsS32:
		return uint64(max(sa, -sa))
	case And32, And64:
		return a & b
	case Or32, Or64:
		return a | b
	case Xor32, Xor64:
		return a ^ b
	case ShiftLeft32, ShiftLeft64:
		return a << b
	case ShiftRightU32, ShiftRightU64:
		return a >> b
	case ShiftRightS32, ShiftRightS64:
		return uint64(sa >> b)
	case Select32, Select64:
		return c*a + (1-c)*b
	case PermuteBytes32:
		var result uint64
		for i := range 4 {
			chosen := (b<<32 | a) >> (c >> (4 * i) & 7 * 8) & 0xFF
			result |= []uint64{chosen, chosen >> 7 * 0xFF}[c>>(4*i+3)&1] << (8 * i)
		}
		return result
	case CountOnes32:
		return uint64(bits.OnesCount64(a))
	case BitLength32:
		return uint64(bits.Len64(a))
	case DivU32:
		return a/max(b, 1) | -uint64(bit(b == 0))
	case WidenS32:
		return uint64(sa)
	case High64:
		return a >> 32
	case Pack32:
		return a | b<<32
	case CompareU32, CompareU64:
		return order(a < b, a > b)
	case CompareS32, CompareS64:
		return order(sa < sb, sa > sb)
	case CompareF32, CompareF64:
		return holds(f.Compare(m, a, b))
	case PredicateLogic:
		return uint64(op.Table) >> (4*a + 2*b + c) & 1
	}
	return defineFloat(op.Code, f, op.Mode, a, b, c)
}

func defineFloat(code Code, f fp.Format, m fp.Mode, a, b, c uint64) uint64 {
	switch code {
	case AddF32, AddF64:
		return f.Add(m, a, b)
	case SubF32, SubF64:
		return f.Sub(m, a, b)
	case MulF32, MulF64:
		return f.Mul(m, a, b)
	case FMAF32, FMAF64:
		return f.FMA(m, a, b, c)
	case DivF32, DivF64:
		return f.Div(m, a, b)
	case SqrtF32, SqrtF64:
		return f.Sqrt(m, a)
	case MinF32:
		return f.Min(m, a, b)
	case MaxF32:
		return f.Max(m, a, b)
	case AbsF32:
		return f.Abs(m, a)
	case NegF32:
		return f.Neg(m, a)
	case SaturateF32:
		return f.Saturate(f.Source(m, a))
	case RoundF32:
		return f.RoundToIntegral(m, a)
	case S32ToF32:
		return f.FromInteger(m, uint64(int32(a)), true)
	case U32ToF32:
		return f.FromInteger(m, a, false)
	case F32ToS32, F32ToU32:
		return f.ToInteger(m, a, 32, code == F32ToS32)
	case F16ToF32:
		return f.Convert(fp.Nearest, fp.F16, a&0xFFFF)
	case F32ToF16:
		return fp.F16.Convert(m&^fp.Flush, f, a)
	case F32ToBF16:
		return fp.BF16.Convert(m&^fp.Flush, f, a)
	case F32ToF64:
		return fp.F64.Convert(fp.Nearest, f, a)
	case F64ToF32:
		return fp.F32.Convert(m, f, a)
	case FMAOddF32:
		exact := f.Compare(fp.Nearest, f.FMA(fp.Down, a, b, c), f.FMA(fp.Up, a, b, c)) == fp.Equal
		return f.FMA(fp.Zero, a, b, c) | uint64(bit(!exact))
	}
	panic(fmt.Sprint("no definition of operation ", code))
}
