package simd

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

var benchmarkMasks = []struct {
	name string
	bits uint32
}{{"full", fullMask}, {"half", 0x55555555}, {"few", 0x11111111}}

func ordinaryMachine() *machine {
	m := newMachine()
	for s := range slots {
		for i := range Lanes {
			m.registers.rows[s][i] = math.Float32bits(1.5 + float32(i))
			m.registers.wides[s][i] = math.Float64bits(1.5 + float64(i))
		}
	}
	return m
}

// BenchmarkOperation times one operation within a long program.
func BenchmarkOperation(b *testing.B) {
	const length = 64
	for _, c := range []struct {
		name string
		ops  []Op
	}{
		{"Add32", []Op{{Code: Add32}}}, {"Mad32", []Op{{Code: Mad32}}}, {"Select32", []Op{{Code: Select32}}},
		{"Add64", []Op{{Code: Add64}}}, {"Mul64", []Op{{Code: Mul64}}},
		{"MulWideS32", []Op{{Code: MulWideS32}}}, {"CompareU32", []Op{{Code: CompareU32, Table: 1}}},
		{"CompareU64", []Op{{Code: CompareU64, Table: 1}}}, {"PredicateLogic", []Op{{Code: PredicateLogic}}},
		{"FMAF32", []Op{{Code: FMAF32}}}, {"DivF32", []Op{{Code: DivF32}}}, {"MaxF32", []Op{{Code: MaxF32}}},
		{"FMAF64", []Op{{Code: FMAF64}}}, {"Exp2F32", []Op{{Code: Exp2F32, Mode: fp.Flush}}},
		{"Log2F32", []Op{{Code: Log2F32}}}, {"SinF32", []Op{{Code: SinF32}}}, {"RsqrtF32", []Op{{Code: RsqrtF32}}},
		{"FMAF32Flushing", []Op{{Code: FMAF32, Mode: fp.Flush}}},
		{"FMAF32FlushingByTurns", []Op{{Code: FMAF32}, {Code: FMAF32, Mode: fp.Flush}}},
		{"FMAF32RoundingByTurns", []Op{{Code: FMAF32}, {Code: FMAF32, Mode: fp.Down}}},
	} {
		ops := slices.Repeat(c.ops, length/len(c.ops))
		for i := range ops {
			ops[i] = placed(ops[i], i%slots-slots, 1, 2, 3)
		}
		m, p := ordinaryMachine(), Compile(ops)
		for _, mask := range benchmarkMasks[:2] {
			b.Run(c.name+"/"+mask.name, func(b *testing.B) {
				for i := 0; i < b.N; i += length {
					m.run(p, mask.bits)
				}
			})
		}
	}
}

// BenchmarkRun times whole programs of the lengths found between memory accesses.
func BenchmarkRun(b *testing.B) {
	for _, mode := range []fp.Mode{fp.Nearest, fp.Flush} {
		for _, length := range []int{1, 4, 8, 16, 32} {
			op := placed(Op{Code: FMAF32, Mode: mode}, 0, 1, 2, 3)
			m, p := ordinaryMachine(), Compile(slices.Repeat([]Op{op}, length))
			b.Run(fmt.Sprintf("flush=%t/length=%d", mode == fp.Flush, length), func(b *testing.B) {
				for range b.N {
					m.run(p, fullMask)
				}
			})
		}
	}
}

func BenchmarkMemory(b *testing.B) {
	registers, memory := &ordinaryMachine().registers, new([1024]uint32)
	base := unsafe.Pointer(memory)
	var scattered, tiled [Lanes]int32
	var addresses Row
	var longAddresses Wide
	var shape Shape
	for i := range int32(Lanes) {
		scattered[i], tiled[i] = i*37%128*16, i%16*4
		addresses[i], longAddresses[i] = uint32(scattered[i]), uint64(scattered[i])
	}
	time := func(name string, f func(mask uint32)) {
		for _, mask := range benchmarkMasks {
			b.Run(name+"/"+mask.name, func(b *testing.B) {
				for range b.N {
					f(mask.bits)
				}
			})
		}
	}
	time("Resolve32", func(mask uint32) { shape.Resolve32(&addresses, mask) })
	time("Resolve64", func(mask uint32) { shape.Resolve64(&longAddresses, mask) })
	time("Fill32", func(mask uint32) { Fill32(&registers.rows[0], 1, mask) })
	time("Gather32Tiled", func(mask uint32) { Gather32(&registers.rows[0], base, &tiled, mask) })
	for _, a := range accesses {
		time("Gather"+a.name, func(mask uint32) { a.gather(registers, base, &scattered, mask) })
		time("Scatter"+a.name, func(mask uint32) { a.scatter(registers, base, &scattered, mask) })
	}
}
