package functional

import (
	"strings"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

const sink = "_"

// operand takes the instruction's operand at a position.
func (b *builder) operand(position int) ptx.Operand {
	if position >= len(b.syntax.Operands) {
		b.refuse("it takes more than %d operands", len(b.syntax.Operands))
	}
	b.position, b.taken = position, max(b.taken, position+1)
	return b.syntax.Operands[position]
}

func (b *builder) operandCount() int { return len(b.syntax.Operands) }

// src takes an operand that is read as type t, and dst one that is written as it.
func (b *builder) src(position int, t ptx.Type) value { return b.read(b.operand(position), t) }
func (b *builder) dst(position int, t ptx.Type) value { return b.write(b.operand(position), t) }

// dstPair takes "d|p", or "d" alone.
func (b *builder) dstPair(position int, first, second ptx.Type) (d, p value, paired bool) {
	operand := b.operand(position)
	if operand.Kind != ptx.Pair {
		return b.write(operand, first), value{}, false
	}
	return b.write(operand.Items[0], first), b.write(operand.Items[1], second), true
}

// elements returns the scalars of an operand that must have a count of them, in braces or as a vector register.
func (b *builder) elements(operand ptx.Operand, count int) []ptx.Operand {
	items := []ptx.Operand{operand}
	if operand.Kind == ptx.Vector {
		items = operand.Items
	} else if size := b.vectorSize(operand); size > 1 {
		items = make([]ptx.Operand, size)
		for i := range items {
			items[i] = ptx.Operand{Name: operand.Name, Suffix: string(elementNames[i])}
		}
	}
	if len(items) != count {
		b.refuse("operand %d must have %d elements, not %d", b.position+1, count, len(items))
	}
	return items
}

// vectorSize returns the number of elements that an operand stands for.
func (b *builder) vectorSize(operand ptx.Operand) int {
	switch v := b.lookUp(operand).Variable; {
	case operand.Kind == ptx.Vector:
		return len(operand.Items)
	case operand.Kind != ptx.Named || operand.Suffix != "":
	case v != nil && v.Space == ptx.Reg:
		return v.Vector
	case v == nil && specialRegisters()[operand.Name+".w"].content != nil:
		return 4
	}
	return 1
}

// elementNames holds the suffixes of a vector's elements twice over. Digits stand for those that PTX has no name for.
const elementNames = "xyzw4567rgba"

// halves returns the two 64-bit parts of a .b128 register.
func (b *builder) halves(operand ptx.Operand) []ptx.Operand {
	if v := b.lookUp(operand).Variable; operand.Name != sink && (v == nil || v.Type != ptx.B128) {
		b.refuse("operand %d must be a .b128 register", b.position+1)
	}
	return []ptx.Operand{{Name: operand.Name, Suffix: "x"}, {Name: operand.Name, Suffix: "y"}}
}

func (b *builder) lookUp(operand ptx.Operand) ptx.Symbol {
	if operand.Kind != ptx.Named {
		return ptx.Symbol{}
	}
	return b.syntax.Scope.Lookup(operand.Name)
}

// read returns a scalar source. A register may be wider than t, and then gives its low bits.
func (b *builder) read(operand ptx.Operand, t ptx.Type) value {
	if operand.Kind == ptx.Vector && len(operand.Items) == 1 {
		operand = operand.Items[0]
	}
	if operand.Kind == ptx.Element {
		return b.addressOfElement(operand, t)
	}
	if operand.Kind == ptx.Literal {
		bits, ok := constantBits(operand.Value, t)
		if operand.Value.Kind == ptx.Single && t == ptx.F64 {
			bits = operand.Value.Bits // the assembler does not convert it
		}
		if !ok {
			b.refuse("the number %v cannot be a .%s", operand.Value.Float(), t)
		}
		b.record(Operand{Kind: Immediate, Value: bits}, false)
		return b.constant(t, bits)
	}
	if operand.Kind != ptx.Named || operand.Minus || operand.Not && t != ptx.Pred {
		b.refuse("operand %d must be a register or a number", b.position+1)
	}
	var v value
	switch symbol := b.lookUp(operand); {
	case symbol.Variable != nil && symbol.Variable.Space == ptx.Reg:
		v = b.useRegister(symbol, operand, t, false)
	case symbol.Variable != nil || symbol.Function != nil:
		return b.addressOf(symbol, operand.Value.Bits, t)
	default:
		if v = b.special(operand, t); strings.HasPrefix(operand.Name, "%reserved_smem") {
			b.program.reservedShared = sharedStart
		}
	}
	switch {
	case operand.Not:
		inverse := b.temporary(ptx.Pred)
		b.opWithTable(simd.PredicateLogic, ^tableA, inverse, v)
		return inverse
	case v.wide() && t.Bytes() < 8:
		v = b.into(t, simd.Low64, v)
	}
	if offset := operand.Value.Bits; offset != 0 {
		return b.into(t, sized(t, simd.Add32, simd.Add64), v, b.constant(t, offset))
	}
	return v.as(t)
}

// write returns a scalar destination. A register may be wider than t. It must then be given a value that is extended
// to 32 bits, and is extended further from that.
func (b *builder) write(operand ptx.Operand, t ptx.Type) value {
	if operand.Kind == ptx.Vector && len(operand.Items) == 1 {
		operand = operand.Items[0]
	}
	if operand.Kind == ptx.Named && operand.Name == sink {
		return b.temporary(t)
	}
	symbol := b.lookUp(operand)
	if operand.Kind == ptx.Named && symbol == (ptx.Symbol{}) {
		b.refuse("%s is not declared", operand.Name)
	}
	if symbol.Variable == nil || symbol.Variable.Space != ptx.Reg || operand.Not || operand.Minus || operand.Value.Bits != 0 {
		b.refuse("operand %d must be a register", b.position+1)
	}
	v := b.useRegister(symbol, operand, t, true)
	if v.wide() && t.Bytes() < 8 {
		narrow := b.temporary(t)
		b.afterwards = append(b.afterwards, simd.Op{Code: signed(t, simd.WidenU32, simd.WidenS32), D: v.ref, A: narrow.ref})
		return narrow
	}
	return v.as(t)
}

// scalarsOf returns the type and number of the scalars that make up a register.
func scalarsOf(v *ptx.Variable) (ptx.Type, int) {
	if v.Type == ptx.B128 {
		return ptx.B64, 2
	}
	return v.Type, v.Vector
}

// useRegister records a use of a register as type t, and returns the register under its own type.
func (b *builder) useRegister(symbol ptx.Symbol, operand ptx.Operand, t ptx.Type, written bool) value {
	v := symbol.Variable
	held, elements := scalarsOf(v)
	element := 0
	if operand.Suffix != "" || elements > 1 {
		element = strings.Index(elementNames, operand.Suffix) % 8
		if len(operand.Suffix) != 1 || element < 0 || element >= elements || elements == 1 {
			b.refuse("operand %d must be one element of %s, which has %d", b.position+1, operand.Name, elements)
		}
	}
	if (held == ptx.Pred) != (t == ptx.Pred) || held.Bytes() < t.Bytes() || held.Bytes() > t.Bytes() && b.computes() {
		b.refuse("%s is a .%s, but operand %d must be a .%s", operand.Name, v.Type, b.position+1, t)
	}
	id := b.registerNamed(registerName{v, b.function, symbol.Index, element}, held)
	b.record(Operand{Kind: Register, Value: uint64(id), Negated: operand.Not}, written)
	switch {
	case b.emitting:
	case written:
		b.note.writes = append(b.note.writes, id)
	default:
		b.note.reads = append(b.note.reads, id)
	}
	r := &b.registers[id]
	return value{r.ref, held, r.literal, r.bits}
}

// computes marks the instructions for which a wider register is a mistake that would silently lose bits.
func (b *builder) computes() bool {
	return b.description.Class >= Integer && b.description.Class <= Compare
}

func (b *builder) record(operand Operand, written bool) {
	b.described = append(b.described, describedOperand{operand, b.position, written})
}

// copy emits an instruction that is nothing but d = source.
func (b *builder) copy(d, source value) {
	if !b.emitting {
		b.note.copies = b.syntax.Guard == nil && b.temporaryCounts == [storageKinds]int{}
	}
	if b.note.elided {
		r := &b.registers[b.note.writes[0]]
		r.ref, r.literal, r.bits = source.ref, source.literal, source.bits
		return
	}
	b.move(d, source)
}

func (b *builder) move(d, source value) {
	if d.t == ptx.Pred {
		b.opWithTable(simd.PredicateLogic, tableA, d, source)
		return
	}
	b.op(sized(d.t, simd.Move32, simd.Move64), d, source)
}

// The truth tables of PredicateLogic's sources.
const (
	tableA uint8 = 0xF0
	tableB uint8 = 0xCC
	tableC uint8 = 0xAA
)

// sized picks by whether t has 64 bits, and signed by whether it has a sign.
func sized[T simd.Code | ptx.Type](t ptx.Type, narrow, wide T) T {
	if t.Bytes() == 8 {
		return wide
	}
	return narrow
}

func signed[T simd.Code | ptx.Type](t ptx.Type, without, with T) T {
	if t.Signed() {
		return with
	}
	return without
}

// extended returns a value of 8 or 16 bits as the 32-bit one with the same meaning, and any other as it is.
func (b *builder) extended(v value) value {
	if v.t.Bytes() >= 4 {
		return v
	}
	if !v.t.Signed() {
		return b.into(ptx.U32, simd.And32, v, b.constant(ptx.U32, 1<<v.t.Bits()-1))
	}
	unused := b.constant(ptx.U32, uint64(32-v.t.Bits()))
	return b.into(ptx.S32, simd.ShiftRightS32, b.into(ptx.S32, simd.ShiftLeft32, v, unused), unused)
}
