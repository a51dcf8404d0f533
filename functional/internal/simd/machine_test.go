package simd

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"pgregory.net/rapid"
)

// TestMain fixes the seed of the property tests. The command line can still choose another.
func TestMain(m *testing.M) {
	if flag.Set("rapid.seed", "1") != nil || flag.Set("rapid.nofailfile", "true") != nil {
		panic("rapid has renamed its flags")
	}
	os.Exit(m.Run())
}

const slots = 4

// bank is the operands on one side of Ref 0.
type bank struct {
	rows       [slots]Row
	wides      [slots]Wide
	predicates [16]uint32
}

// machine holds what a Program can reach.
type machine struct {
	constants bank
	gap       [64]byte // keeps the two bases apart
	registers bank
}

func newMachine() *machine {
	memory := make([]byte, unsafe.Sizeof(machine{})+64)
	return (*machine)(unsafe.Pointer(&memory[-uintptr(unsafe.Pointer(&memory[0]))%64]))
}

func (m *machine) bases() (registers, constantsEnd unsafe.Pointer) {
	return unsafe.Pointer(&m.registers), unsafe.Pointer(&m.gap)
}

func (m *machine) run(p Program, mask uint32) {
	registers, constantsEnd := m.bases()
	p.Run(registers, constantsEnd, mask)
}

func (m *machine) runPortable(p Program, mask uint32) {
	registers, constantsEnd := m.bases()
	runPortable(p.code, registers, constantsEnd, mask)
}

// ref locates a register of a kind, which is 'r' for a Row, 'w' for a Wide, 'p' for a predicate or '-' for none.
// Negative slots are constants.
func ref(kind byte, slot int) Ref {
	if kind == '-' {
		return 0
	}
	if slot < 0 {
		return ref(kind, slot+slots) - Ref(unsafe.Sizeof(bank{}))
	}
	switch kind {
	case 'r':
		return Ref(slot * 4 * Lanes)
	case 'w':
		return Ref(unsafe.Offsetof(bank{}.wides)) + Ref(slot*8*Lanes)
	}
	return Ref(unsafe.Offsetof(bank{}.predicates)) + Ref(slot*4)
}

// kinds gives those of D, A, B and C.
func kinds(code Code) string {
	switch code {
	case Move32, AbsS32, SqrtF32, AbsF32, NegF32, SaturateF32, RoundF32, S32ToF32, U32ToF32, F32ToS32, F32ToU32,
		Exp2F32, Log2F32, SinF32, CosF32, RsqrtF32, CountOnes32, BitLength32, F16ToF32, F32ToF16, F32ToBF16:
		return "rr--"
	case Mad32, FMAF32, FMAOddF32, PermuteBytes32:
		return "rrrr"
	case Select32:
		return "rrrp"
	case Move64, SqrtF64:
		return "ww--"
	case Add64, Sub64, Mul64, And64, Or64, Xor64, AddF64, SubF64, MulF64, DivF64:
		return "www-"
	case FMAF64:
		return "wwww"
	case ShiftLeft64, ShiftRightU64, ShiftRightS64:
		return "wwr-"
	case Select64:
		return "wwwp"
	case MulWideU32, MulWideS32, Pack32:
		return "wrr-"
	case WidenU32, WidenS32, F32ToF64:
		return "wr--"
	case Low64, High64, F64ToF32:
		return "rw--"
	case CompareU32, CompareS32, CompareF32:
		return "prr-"
	case CompareU64, CompareS64, CompareF64:
		return "pww-"
	case PredicateLogic:
		return "pppp"
	}
	return "rrr-"
}

// placed gives op its operands, by slot.
func placed(op Op, d, a, b, c int) Op {
	k := kinds(op.Code)
	op.D, op.A, op.B, op.C = ref(k[0], d), ref(k[1], a), ref(k[2], b), ref(k[3], c)
	return op
}

func drawOp(t *rapid.T, code Code) Op {
	slot := rapid.IntRange(-slots, slots-1)
	op := Op{Code: code, Mode: fp.Mode(rapid.IntRange(0, 7).Draw(t, "mode")), Table: rapid.Uint8().Draw(t, "table")}
	return placed(op, slot.Draw(t, "d"), slot.Draw(t, "a"), slot.Draw(t, "b"), slot.Draw(t, "c"))
}

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

// randomMask is never empty.
func randomMask(r *rand.Rand) uint32 {
	masks := []uint32{fullMask, fullMask, r.Uint32(), r.Uint32() & r.Uint32(), fullMask >> r.IntN(Lanes), 0}
	return masks[r.IntN(len(masks))] | 1<<r.IntN(Lanes)
}

var edges = []float64{
	0, 0.25, 0.5, 1, 1.5, 2.5, 126, 128, 149, 150, 152, 0x1p-12, 0x1p-63, 0x1p-126, 0x1p-127, 0x1p-511, 0x1p-1022,
	0x1p23, 0x1p31, 0x1p32, math.Sqrt2, math.Pi, math.Pi / 2, math.MaxFloat32, math.MaxFloat64, math.Inf(1),
}

// randomBits favours what is special to integers, shifts and floats, and its neighbours.
func randomBits(r *rand.Rand, width int, encode func(float64) uint64) uint64 {
	sign := r.Uint64N(2) << (width - 1)
	switch r.IntN(8) {
	case 0:
		return r.Uint64N(70)
	case 1:
		return r.Uint64() >> r.IntN(64)
	case 2:
		return r.Uint64()
	case 3:
		return sign | encode(math.Inf(1)) | r.Uint64()>>(64-width+r.IntN(width))
	case 4:
		return sign | encode(math.Ldexp(r.Float64(), r.IntN(12)-2))
	case 5:
		return sign | encode(edges[r.IntN(len(edges))])
	}
	return sign | encode(edges[r.IntN(len(edges))]) + r.Uint64N(5) - 2
}

func randomMachine(r *rand.Rand) *machine {
	m := newMachine()
	encode32 := func(v float64) uint64 { return fp.F32.Convert(fp.Nearest, fp.F64, math.Float64bits(v)) }
	// Without NaNs, kernels take their fast path.
	numbers := r.IntN(3) == 0
	for _, b := range []*bank{&m.registers, &m.constants} {
		for s := range slots {
			b.predicates[s] = r.Uint32()
			for i := range Lanes {
				narrow, wide := randomBits(r, 32, encode32), randomBits(r, 64, math.Float64bits)
				if numbers {
					narrow, wide = encode32(r.ExpFloat64()), math.Float64bits(r.ExpFloat64())
				}
				b.rows[s][i], b.wides[s][i] = uint32(narrow), wide
			}
		}
	}
	return m
}

func (m *machine) clone() *machine {
	twin := newMachine()
	*twin = *m
	return twin
}

// lane reads one lane of a register, as ref locates it.
func (m *machine) lane(kind byte, slot, i int) uint64 {
	b := &m.registers
	if slot < 0 {
		b, slot = &m.constants, slot+slots
	}
	switch kind {
	case 'r':
		return uint64(b.rows[slot][i])
	case 'w':
		return b.wides[slot][i]
	}
	return uint64(b.predicates[slot] >> i & 1)
}
