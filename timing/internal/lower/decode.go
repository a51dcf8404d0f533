package lower

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tracefmt"
)

// decode makes the ops. A value that its own block overwrites gets a register to itself.
func (l *lowering) decode() error {
	k := l.kernel
	l.ops = make([]op, len(k.Instructions))
	l.registers = make([]register, 0, 2*len(k.RegisterBits)+16)
	for _, bits := range k.RegisterBits {
		l.registers[l.newRegister(uint8((int(bits)+30)/32))].isPredicate = bits == 1
	}
	l.carry = l.newRegister(0)
	for i := range l.spaces {
		l.spaces[i] = l.newRegister(0)
	}
	l.usesShared = slices.ContainsFunc(k.Instructions, func(in tracefmt.Instruction) bool {
		return slices.ContainsFunc(in.Memory, func(use tracefmt.MemoryUse) bool { return use.Space == tracefmt.Shared })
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
			*o = newOp(&k.Instructions[i], i, int32(b))
			if o.Guard.Kind != tracefmt.NoOperand {
				o.guard, guards = guards, guards+1
			}
			if o.Memory != nil {
				o.access, o.bytes, o.offset = accesses, o.Memory.Bytes, o.Memory.Offset
				accesses += int16(len(o.Instruction.Memory))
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
			isConstant := in.Op == "mov" && len(in.Src) == 1 && in.Src[0].Kind == tracefmt.Immediate
			if !again && isConstant && in.Guard.Kind == tracefmt.NoOperand {
				l.fixed[int32(d.Value)] = &in.Src[0]
			}
		}
	}
}

func (l *lowering) errorAt(o *op, cause string) error {
	mnemonic := strings.Join(slices.Concat([]string{o.Op}, o.Modifiers, o.Instruction.Types), ".")
	return fmt.Errorf("%s:%d: cannot time %s: %s", l.kernel.File, o.Line, mnemonic, cause)
}

func (l *lowering) decodeOp(o *op) error {
	o.architecture = uint8(l.target.Architecture)
	o.name, o.Types, o.Modifiers = o.Op, o.Instruction.Types, o.Instruction.Modifiers
	if len(o.Types) == 0 {
		o.Types = untyped
	}
	o.group = typeGroup(o.Types[0])
	if o.Guard.Kind == tracefmt.Register {
		o.predicate = int32(o.Guard.Value)
		// Code generators leave guards that are always true, or never.
		canVanish := o.Class <= tracefmt.Memory && (o.Memory == nil || !o.Memory.Coherent)
		if fixed := l.fixed[o.predicate]; fixed != nil && canVanish {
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
	if o.has("cc") && o.Class == tracefmt.Integer {
		o.dst = append(o.dst, l.carry)
	}
	if o.Op == "addc" || o.Op == "subc" || o.Op == "madc" || len(o.src) == 0 && o.Memory != nil {
		o.src = append(o.src, registerOperand(l.carry))
	}
	modifiers := o.Modifiers
	if l.classify(o); o.isCopy {
		modifiers = copyTag
	}
	if o.recipe = findRecipe(o.name, o.Types, modifiers, o.architecture); o.recipe == nil {
		return l.errorAt(o, "the timing model does not know this instruction")
	}
	if !isDescribed(o) {
		return l.errorAt(o, "the trace does not describe it as the timing model expects")
	}
	l.noteNeeds(o)
	return nil
}

// binary are the operations whose first two sources simplification takes for granted.
var binary = strings.Fields("add sub mul mad and or xor shl shr setp selp div rem min max")

// isDescribed reports whether an op has the accesses and operands that its rule relies on.
func isDescribed(o *op) bool {
	switch {
	case strings.HasPrefix(o.Op, "<"), len(o.Instruction.Memory) > math.MaxUint8,
		len(o.src) < 2 && slices.Contains(binary, o.Op), len(o.dst) == 0 && o.Op == "mov":
		return false
	case o.Op == "wmma" && o.recipe.accesses:
		return o.Memory != nil && productOf(o).M > 0 && len(o.dst)+len(o.src) > 1
	case o.Op == "mma", o.Op == "wmma":
		return o.Memory == nil && productOf(o).M > 0 && len(o.dst) > 0 && len(o.Src) > addendCount(o)
	case o.Op == "wgmma" && o.has("mma_async"):
		return o.Memory == nil && productOf(o).M > 0 && len(o.dst) > 0 && len(o.Src) > len(o.dst)
	case o.Op == "cp" && o.recipe.steps[0].opcode.kind == Copy:
		return len(o.Instruction.Memory) == 2
	case o.Op == "cp":
	case o.recipe.expander != nil:
		return true
	}
	return o.recipe.accesses == (o.Memory != nil)
}

var copyTag, untyped = []string{"copy"}, []string{""}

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
		case o.Memory != nil && o.Memory.Space == tracefmt.Shared, o.Op == "cp",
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
	case o.Op == "st" && o.Memory == nil && len(o.dst) == 0:
		o.name, o.src = "<send>", o.src[min(1, len(o.src)):]
	case o.Op == "ld" && o.Memory == nil && (len(o.src) == 0 || o.src[0].kind == immediate || o.src[0].kind == sharedSymbol):
		o.name, o.src = "<receive>", nil
	case o.Op == "createpolicy":
		o.name, o.src, o.isCopy = "mov", append(o.src[:0], operand{kind: immediate}), true
	case o.Op == "mov", o.Op == "cvta", (o.Op == "ld" || o.Op == "st") && o.Memory == nil:
		o.isCopy, o.isExact = true, len(o.src) == 1 && (len(o.dst) == 1 || o.src[0].kind == inBank && o.Op == "ld")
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
					l.registers[names[r]].isPredicate = l.registers[r].isPredicate
				}
			}
			o.dst[j] = names[r]
			l.registers[names[r]].definitions++
			l.registers[names[r]].definition = o.index
		}
	}
}
