package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

type operandKind uint8

const (
	inRegister operandKind = iota
	immediate
	inBank       // bits is its place in a constant bank
	sharedSymbol // bits is its address
)

type operand struct {
	kind operandKind
	// words is the size of a value in a bank, in registers.
	words    uint8
	register int32
	bits     uint64
}

func registerOperand(r int32) operand { return operand{register: r} }

// Places in the constant banks besides the kernel's parameters.
const (
	launchBank   = 1 << 40
	symbolBank   = 2 << 40
	constantBank = 3 << 40
	// descriptor is what every global access names on Hopper.
	descriptor = 4 << 40
	// laneBank names what is worked out from a lane's number.
	laneBank = 5 << 40
)

// launchConstants are the special registers that the driver keeps in a constant bank.
var launchConstants = []string{
	"%ntid.x", "%ntid.y", "%ntid.z", "%nctaid.x", "%nctaid.y", "%nctaid.z", "%nsmid", "%nwarpid", "%gridid",
	"%dynamic_smem_size", "%total_smem_size", "%nclusterid.x", "%nclusterid.y", "%nclusterid.z",
}

// An op is a PTX instruction as simplification rewrites it.
type op struct {
	*tracefmt.Instruction
	index, block int32
	// Memory is the instruction's first access, or nil.
	Memory *tracefmt.MemoryUse
	// name starts as Op, and changes when others are fused in.
	name string
	// Types and Modifiers start as the instruction's. group is that of the first type.
	Types, Modifiers []string
	group            string
	recipe           *recipe
	// The first of src is a memory access's base.
	dst []int32
	src []operand
	// predicate is the register of the guard, or None.
	predicate     int32
	guard, access int16
	bytes         int
	offset        int64
	isCopy, dead  bool
	// isExact marks a copy whose result has all the bits of its source.
	isExact bool
	// isHalf marks a 64-bit operation that has work on only one half.
	isHalf       bool
	iterations   iterations
	flags        Flags
	architecture uint8
	// time is when the latest pass came to it.
	time int32
}

func newOp(in *tracefmt.Instruction, index, block int32) op {
	o := op{Instruction: in, index: index, block: block, predicate: None, guard: None, access: None}
	if in != nil && len(in.Memory) > 0 {
		o.Memory = &in.Memory[0]
	}
	return o
}

func (o *op) has(modifier string) bool { return slices.Contains(o.Modifiers, modifier) }

func (o *op) loadsGlobal() bool {
	return o.access != None && o.Class != tracefmt.Async && o.Memory.Direction == tracefmt.Load && o.Memory.Space <= tracefmt.Global
}

// become turns the op into another operation.
func (o *op) become(name string, src ...operand) {
	o.name, o.src, o.isCopy = name, src, false
	types := o.Types
	if o.isHalf {
		types = word
	}
	o.recipe = findRecipe(name, types, o.Modifiers, o.architecture)
}

// A register is a virtual register.
type register struct {
	// words is how many machine registers it takes: none for a predicate or a uniform register.
	words uint8
	// definitions counts the ops that write it, and definition is the last of them. uses counts its reads.
	definitions, definition, uses int32
	spread                        spread
	extension                     extension
	// hasBriefHalf is set if its upper half dies long before its lower.
	hasBriefHalf bool
	// isPredicate is set if it takes one of a thread's few predicate registers.
	isPredicate bool
	// isPair is set if it only names the two registers that its definition packs.
	isPair bool
	// isConstant is set if it holds a value from a constant bank.
	isConstant bool
	// isAddend is set if a wide multiplication adds it.
	isAddend bool
	// isWanted is set if it leads to an operand that must be in a uniform register.
	isWanted bool
	// isElement is set if it is loaded into a part of a machine register, and isExtracted if it must then be moved out.
	isElement, isExtracted bool
}

func (l *lowering) newRegister(words uint8) int32 {
	l.registers = append(l.registers, register{words: words, definition: None})
	return int32(len(l.registers) - 1)
}

func (l *lowering) countUses(o *op, change int32) {
	if o.predicate != None {
		l.registers[o.predicate].uses += change
	}
	for _, s := range o.src {
		if s.kind == inRegister {
			l.registers[s.register].uses += change
		}
	}
}

// An arena hands out many small slices from few allocations.
type arena[T any] struct{ free []T }

// take returns an empty slice with room for n.
func (a *arena[T]) take(n int) []T {
	if n > len(a.free) {
		a.free = make([]T, max(n, 512))
	}
	taken := a.free[:0:n]
	a.free = a.free[n:]
	return taken
}
