package lower

import (
	"fmt"
	"slices"
	"strings"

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
	iterations    iterations
}

func (o *op) has(modifier string) bool { return slices.Contains(o.Modifiers, modifier) }

func (o *op) loadsGlobal() bool {
	return o.access != None && o.Memory.Direction == tracefmt.Load && o.Memory.Space <= tracefmt.Global
}

// become turns the op into another operation.
func (o *op) become(name string, src ...operand) {
	o.name, o.src, o.isCopy = name, src, false
	o.recipe = findRecipe(name, o.Types, o.Modifiers)
}

// A register is a virtual register.
type register struct {
	// words is how many machine registers it takes: none for a predicate or a uniform register.
	words uint8
	// definitions counts the ops that write it, and definition is the last of them. uses counts its reads.
	definitions, definition, uses int32
	spread                        spread
}

func (l *lowering) newRegister(words uint8) int32 {
	l.registers = append(l.registers, register{words: words, definition: None})
	return int32(len(l.registers) - 1)
}

// decode makes the ops. A value that its own block overwrites gets a register to itself.
func (l *lowering) decode() error {
	k := l.kernel
	l.ops = make([]op, len(k.Instructions))
	l.registers = make([]register, 0, 2*len(k.RegisterBits)+16)
	for _, bits := range k.RegisterBits {
		l.newRegister(uint8((int(bits) + 30) / 32))
	}
	l.carry = l.newRegister(0)
	l.usesShared = slices.ContainsFunc(k.Instructions, func(in tracefmt.Instruction) bool {
		return in.Memory != nil && in.Memory.Space == tracefmt.Shared
	})
	l.findFixedPredicates()
	names, lastWrite := make([]int32, len(l.registers)), filled(len(l.registers), None)
	for r := range names {
		names[r] = int32(r)
	}
	for b, block := range k.Blocks {
		var guards, accesses int16
		for i := block.First; i < block.End; i++ {
			o := &l.ops[i]
			*o = op{Instruction: &k.Instructions[i], index: i, block: int32(b), predicate: None, guard: None, access: None}
			if o.Guard.Kind != tracefmt.NoOperand {
				o.guard, guards = guards, guards+1
			}
			if o.Memory != nil {
				o.access, accesses, o.bytes, o.offset = accesses, accesses+1, o.Memory.Bytes, o.Memory.Offset
			}
			if guards < 0 || accesses < 0 {
				return l.errorAt(o, "its basic block has more than 32767 guarded instructions or accesses")
			}
			if err := l.decodeOp(o); err != nil {
				return err
			}
			for _, r := range o.dst {
				if o.guard == None && !o.dead {
					lastWrite[r] = i
				}
			}
		}
		l.rename(l.ops[block.First:block.End], names, lastWrite)
	}
	return nil
}

// findFixedPredicates finds the predicates whose only definition is a constant.
func (l *lowering) findFixedPredicates() {
	l.fixed = map[int32]*tracefmt.Operand{}
	for i := range l.kernel.Instructions {
		in := &l.kernel.Instructions[i]
		for _, d := range in.Dst {
			if d.Kind != tracefmt.Register || l.kernel.RegisterBits[d.Value] != 1 {
				continue
			}
			_, again := l.fixed[int32(d.Value)]
			l.fixed[int32(d.Value)] = nil
			if !again && in.Op == "mov" && in.Guard.Kind == tracefmt.NoOperand && len(in.Src) == 1 && in.Src[0].Kind == tracefmt.Immediate {
				l.fixed[int32(d.Value)] = &in.Src[0]
			}
		}
	}
}

func (l *lowering) errorAt(o *op, cause string) error {
	mnemonic := strings.Join(slices.Concat([]string{o.Op}, o.Modifiers, o.Types), ".")
	return fmt.Errorf("%s:%d: cannot time %s: %s", l.kernel.File, o.Line, mnemonic, cause)
}

func (l *lowering) decodeOp(o *op) error {
	o.name, o.Types, o.Modifiers = o.Op, o.Instruction.Types, o.Instruction.Modifiers
	if len(o.Types) > 0 {
		o.group = typeGroup(o.Types[0])
	}
	if o.Guard.Kind == tracefmt.Register {
		o.predicate = int32(o.Guard.Value)
		// Code generators leave guards that are always true, or never.
		if fixed := l.fixed[o.predicate]; fixed != nil && o.Class <= tracefmt.Memory && (o.Memory == nil || !o.Memory.Coherent) {
			o.predicate, o.guard, o.dead = None, None, (fixed.Value != 0) == o.Guard.Negated
		}
	}
	o.dst, o.src = l.numbers.take(len(o.Dst)+1), l.operands.take(len(o.Src)+1)
	for _, d := range o.Dst {
		if d.Kind == tracefmt.Register {
			o.dst = append(o.dst, int32(d.Value))
		}
	}
	for _, s := range o.Src {
		o.src = append(o.src, l.decodeOperand(o, s))
	}
	if o.has("cc") {
		o.dst = append(o.dst, l.carry)
	}
	if o.Op == "addc" || o.Op == "subc" || o.Op == "madc" || len(o.src) == 0 && o.Memory != nil {
		o.src = append(o.src, registerOperand(l.carry))
	}
	modifiers := o.Modifiers
	if l.classify(o); o.isCopy {
		modifiers = copyTag
	}
	if o.recipe = findRecipe(o.name, o.Types, modifiers); o.recipe == nil {
		return l.errorAt(o, "the timing model does not know this instruction")
	}
	return nil
}

var copyTag = []string{"copy"}

func (l *lowering) decodeOperand(o *op, s tracefmt.Operand) operand {
	words := uint8(1)
	if group := o.group; group == "i64" || group == "f64" {
		words = 2
	}
	switch s.Kind {
	case tracefmt.Register:
		return registerOperand(int32(s.Value))
	case tracefmt.Parameter:
		if o.Op == "ld" && o.Memory == nil {
			return operand{kind: inBank, words: words, bits: s.Value}
		}
	case tracefmt.Special:
		if i := slices.Index(launchConstants, s.Name); i >= 0 {
			return operand{kind: inBank, words: 1, bits: launchBank + 4*uint64(i)}
		}
	case tracefmt.Symbol:
		// A symbol does not say which space it is in, but only global addresses are large.
		switch {
		case o.Class == tracefmt.Call:
		case s.Value >= 1<<24:
			return operand{kind: inBank, words: 2, bits: symbolBank + s.Value}
		case o.Memory != nil && o.Memory.Space == tracefmt.Shared,
			o.Memory == nil && l.usesShared && !strings.HasPrefix(s.Name, "__local_depot"):
			return operand{kind: sharedSymbol, bits: s.Value}
		}
	}
	return operand{kind: immediate, bits: s.Value}
}

// classify finds the copies, and renames the instructions that are not what their Op suggests.
func (l *lowering) classify(o *op) {
	fromSpecial := len(o.Src) == 1 && o.Src[0].Kind == tracefmt.Special && o.src[0].kind != inBank
	switch {
	case o.Class == tracefmt.Exit:
		o.name = "exit"
	case fromSpecial && (strings.HasPrefix(o.Src[0].Name, "%clock") || strings.HasPrefix(o.Src[0].Name, "%globalt")):
		o.name = "<clock>"
	case fromSpecial:
		o.name = "<special>"
	case o.Op == "mov" && len(o.src) > 1 && o.group != "i64" && o.group != "b128":
		o.name = "<pack>"
	case o.Op == "cvta" && !o.has("global") && !o.has("to"):
		o.name = "<window>"
	case o.Op == "createpolicy":
		o.name, o.src, o.isCopy = "mov", append(o.src[:0], operand{kind: immediate}), true
	case o.Op == "mov", o.Op == "cvta", (o.Op == "ld" || o.Op == "st") && o.Memory == nil:
		o.isCopy = true
	case o.Op == "cvt" && len(o.Types) == 2 && len(o.Modifiers) == 0:
		to, from := integerBits(o.Types[0]), integerBits(o.Types[1])
		o.isCopy = to > 8 && to <= from || to == 32 && o.Types[1] == "u16" || to == 64 && o.Types[1] == "u32"
	}
}

// integerBits returns the width of an integer type, or 0 for any other.
func integerBits(name string) int {
	switch typeGroup(name) {
	case "i8":
		return 8
	case "i16":
		return 16
	case "i32":
		return 32
	case "i64":
		return 64
	}
	return 0
}

// rename gives one block's overwritten values their own registers, and counts definitions and uses.
func (l *lowering) rename(ops []op, names, lastWrite []int32) {
	for i := range ops {
		o := &ops[i]
		if o.dead {
			continue
		}
		if o.predicate != None {
			o.predicate = names[o.predicate]
		}
		for j := range o.src {
			if s := &o.src[j]; s.kind == inRegister {
				s.register = names[s.register]
			}
		}
		l.countUses(o, 1)
		for j, r := range o.dst {
			if o.guard == None {
				if names[r] = r; o.index < lastWrite[r] {
					names[r] = l.newRegister(l.registers[r].words)
				}
			}
			o.dst[j] = names[r]
			l.registers[names[r]].definitions++
			l.registers[names[r]].definition = o.index
		}
	}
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
