package functional

import (
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// array returns the variable and the index of "name[index]", with the index's constant part taken out, in bytes.
// The assembler counts in scalars, even in an array of vectors.
func (b *builder) array(operand ptx.Operand) (v *ptx.Variable, index ptx.Operand, offset uint64) {
	v = b.syntax.Scope.Lookup(operand.Name).Variable
	if v == nil || v.Space == ptx.Reg || operand.Not || operand.Minus || len(operand.Items) != 1 ||
		operand.Items[0].Kind > ptx.Literal || operand.Items[0].Value.IsFloat() {
		b.refuse("operand %d must be an array in memory with one whole index", b.position+1)
	}
	index = operand.Items[0]
	offset, index.Value = index.Value.Bits*uint64(v.Type.Bytes()), ptx.Constant{}
	return v, index, offset
}

// indexed returns base plus a register's worth of the array's elements.
func (b *builder) indexed(base value, v *ptx.Variable, index ptx.Operand) value {
	count, size := b.read(index, ptx.S32), b.word(uint64(v.Type.Bytes()))
	if base.wide() {
		return b.into(base.t, simd.Add64, base, b.into(base.t, simd.MulWideS32, count, size))
	}
	return b.into(base.t, simd.Mad32, count, size, base)
}

// arrayElement takes "name[index]" as the place of an access.
func (b *builder) arrayElement(operand ptx.Operand, space Space) place {
	v, index, offset := b.array(operand)
	p := place{offset: offset}
	if b.addressOfVariable(&p, v, space); index.Kind == ptx.Named {
		p.base, p.variable = b.indexed(p.base, v, index), nil
	}
	p.use = MemoryUse{Space: p.space, Base: b.described[len(b.described)-1].Operand, Offset: int64(offset)}
	return p
}

// addressOfElement takes "name[index]" as a value.
func (b *builder) addressOfElement(operand ptx.Operand, t ptx.Type) value {
	v, index, offset := b.array(operand)
	address := b.addressOf(ptx.Symbol{Variable: v}, offset, t)
	if index.Kind == ptx.Named {
		return b.indexed(address, v, index)
	}
	return address
}
