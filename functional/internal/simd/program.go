package simd

import (
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

const fullMask = 1<<Lanes - 1

// variants is the number of kernels that one Code may have.
const variants = 16

// instruction is an Op and the index of the vector kernel that runs it.
type instruction struct {
	Op
	kernel uint32
}

// Program is a compiled run of operations. The zero Program does nothing.
type Program struct{ code []instruction }

// Compile prepares ops to run in order.
func Compile(ops []Op) Program {
	code := make([]instruction, 0, len(ops)+1)
	emit := func(op Op) { code = append(code, instruction{op, uint32(op.Code)*variants + variant(op)}) }
	current := fp.Nearest
	switchTo := func(m fp.Mode) {
		if m != current {
			emit(Op{Code: setMode, A: mxcsr(m)})
			current = m
		}
	}
	for _, op := range ops {
		wanted, matters := environment(op)
		switchTo(current&^matters | wanted&matters)
		emit(op)
	}
	switchTo(fp.Nearest)
	emit(Op{Code: finish})
	return Program{code}
}

// Run executes p in the lanes of the mask. Rows must be aligned to 64 bytes, and predicates to 4.
func (p Program) Run(registers, constantsEnd unsafe.Pointer, mask uint32) {
	run(p.code, registers, constantsEnd, mask)
}

const directionBits = fp.Flush - 1

// variant picks among an operation's kernels.
func variant(op Op) uint32 {
	switch op.Code {
	case CompareU32, CompareS32, CompareU64, CompareS64:
		return uint32(fp.Relation(op.Table) & (fp.Less | fp.Equal | fp.Greater))
	case CompareF32, CompareF64:
		return uint32(op.Table % variants)
	case RoundF32, F32ToS32, F32ToU32:
		return uint32(op.Mode & directionBits)
	case MinF32, MaxF32, AbsF32, NegF32, SaturateF32, Exp2F32, Log2F32, SinF32, RsqrtF32:
		return uint32(op.Mode / fp.Flush)
	}
	return 0
}

// environment returns the mode that the CPU must be in for op's kernel, and which bits of it matter. A change of mode
// costs more than most operations, so kernels round and flush by themselves where that is cheap.
func environment(op Op) (wanted, matters fp.Mode) {
	switch op.Code {
	case AddF32, SubF32, MulF32, FMAF32, DivF32, SqrtF32, AddF64, SubF64, MulF64, FMAF64, DivF64, SqrtF64:
		return op.Mode, directionBits | fp.Flush
	case S32ToF32, U32ToF32:
		return op.Mode, directionBits
	case CompareF32, CompareF64:
		return op.Mode, fp.Flush
	case RoundF32, F32ToS32, F32ToU32:
		// Only these directions tell a subnormal from zero.
		if direction := op.Mode & directionBits; direction == fp.Up || direction == fp.Down {
			return op.Mode, fp.Flush
		}
	case Exp2F32, Log2F32, SinF32, CosF32, RsqrtF32:
		return fp.Nearest, directionBits | fp.Flush&^op.Mode
	}
	return 0, 0
}

func mxcsr(m fp.Mode) Ref {
	const exceptionsMasked, directionShift, flushToZero, denormalsAreZero = 0x1F80, 13, 1 << 15, 1 << 6
	value := exceptionsMasked | Ref(m&directionBits)<<directionShift
	if m&fp.Flush != 0 {
		value |= flushToZero | denormalsAreZero
	}
	return value
}
