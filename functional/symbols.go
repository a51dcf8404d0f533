package functional

import (
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

func (b *builder) pointerType() ptx.Type {
	if b.module.AddressBits == 32 {
		return ptx.U32
	}
	return ptx.U64
}

// addressOf returns a variable's or function's address in its own space, plus an offset.
func (b *builder) addressOf(symbol ptx.Symbol, offset uint64, t ptx.Type) value {
	if t.Bytes() < 4 || t.Float() {
		b.refuse("an address cannot be a .%s", t)
	}
	if f := symbol.Function; f != nil {
		b.record(Operand{Kind: Symbol, Name: f.Name, Value: b.module.functionAddress(f)}, false)
		return b.constant(t, b.module.functionAddress(f))
	}
	base, address, _ := b.variable(symbol.Variable)
	b.described[len(b.described)-1].Value += offset
	if symbol.Variable.Space == ptx.Shared {
		return b.sharedAddress(t, address+offset)
	}
	if base.literal {
		return b.constant(t, address+offset)
	}
	if t.Bytes() == 8 {
		base = b.into(t, simd.WidenU32, base)
	}
	return b.into(t, sized(t, simd.Add32, simd.Add64), base, b.constant(t, address+offset))
}

// variable records a use of a variable in memory, and returns its place as a base and an offset in a space.
func (b *builder) variable(v *ptx.Variable) (base value, offset uint64, space Space) {
	if v.Opaque {
		b.refuse("%s is a texture, sampler or surface reference, which is not supported: use an object", v.Name)
	}
	base, space = b.constant(ptx.U32, 0), Space(v.Space)
	if inFrame, ok := b.function.offsets[v]; ok {
		base, offset, space = b.framePointer(), uint64(inFrame), LocalSpace
	} else if buffer := b.module.variables[v.Name]; buffer != nil && (space == GlobalSpace || space == ConstSpace) {
		offset = buffer.Address
	} else if space == SharedSpace || space == ParamSpace {
		offset = b.addresses[v]
		if b.addresses[v] = offset; space == SharedSpace {
			base = b.sharedAddress(ptx.U32, 0)
		}
	} else {
		b.refuse("%s is declared, but this file does not define it", v.Name)
	}
	if offset >= 1<<32 {
		base = b.constant(ptx.U64, 0)
	}
	b.record(Operand{Kind: Symbol, Name: v.Name, Value: offset, Alignment: v.Align}, false)
	return base, offset, space
}

func (b *builder) framePointer() value {
	if b.function.syntax.Entry {
		return b.constant(ptx.U32, 0)
	}
	return b.function.frame
}

// bindInterface says where a function's frame pointer, parameters and results are.
func (b *builder) bindInterface() {
	f := b.function
	if f.syntax.Entry {
		return
	}
	f.frame = b.pin(registerName{function: f}, ptx.U32)
	slots := func(variables []*ptx.Variable) (slots []slot) {
		for _, v := range variables {
			switch {
			case v.Space != ptx.Reg:
				slots = append(slots, slot{f.frame, true, f.offsets[v], int(v.Size())})
			default:
				t, count := scalarsOf(v)
				for i := range count {
					slots = append(slots, slot{value: b.pin(registerName{v, f, 0, i}, t), bytes: t.Bytes()})
				}
			}
		}
		return slots
	}
	f.params, f.results = slots(f.syntax.Params), slots(f.syntax.Returns)
}

func (b *builder) pin(name registerName, t ptx.Type) value {
	id := b.registerNamed(name, t)
	if r := &b.registers[id]; !r.pinned {
		r.pinned, b.function.pinned = true, append(b.function.pinned, id)
	}
	return value{ref: b.registers[id].ref, t: t}
}
