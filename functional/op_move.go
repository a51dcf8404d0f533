package functional

import (
	"slices"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var movableTypes = slices.Concat(scalarTypes, halfTypes, []ptx.Type{ptx.Pred, ptx.B8, ptx.B128})

func move(b *builder) {
	count, t := b.takeVector(), b.takeType(movableTypes...)
	switch {
	case count > 1 || t == ptx.B128:
		b.moveElements(count, t)
	case b.vectorSize(b.operand(0)) > 1:
		b.unpack(t)
	case b.vectorSize(b.operand(1)) > 1:
		b.pack(t)
	default:
		b.copy(b.dst(0, t), b.src(1, t))
	}
}

// takeVector takes .v2, .v4 or .v8, and returns the number of elements.
func (b *builder) takeVector() int {
	if name := b.option("v2", "v4", "v8"); name != "" {
		return int(name[1] - '0')
	}
	return 1
}

// moveElements goes through temporaries, as the two sides may have the same registers in another order.
func (b *builder) moveElements(count int, t ptx.Type) {
	parts := func(position int) ([]ptx.Operand, ptx.Type) {
		switch operand := b.operand(position); {
		case t != ptx.B128:
			return b.elements(operand, count), t
		case operand.Kind != ptx.Vector:
			return b.halves(operand), ptx.B64
		case len(operand.Items) == 4:
			return operand.Items, ptx.B32
		default:
			return b.elements(operand, 2), ptx.B64
		}
	}
	var held []value
	sources, from := parts(1)
	for _, source := range sources {
		held = append(held, b.temporary(from))
		b.move(held[len(held)-1], b.read(source, from))
	}
	targets, to := parts(0)
	for i, target := range targets {
		switch d := b.write(target, to); to {
		case from:
			b.move(d, held[i])
		case ptx.B64:
			b.op(simd.Pack32, d, held[2*i], held[2*i+1])
		default:
			b.op([]simd.Code{simd.Low64, simd.High64}[i%2], d, held[i/2])
		}
	}
}

// packedParts returns the elements of the side of a mov that is a vector, and their type.
func (b *builder) packedParts(position int, whole ptx.Type) ([]ptx.Operand, ptx.Type) {
	operand := b.operand(position)
	count := b.vectorSize(operand)
	part := map[int]ptx.Type{1: ptx.B8, 2: ptx.B16, 4: ptx.B32}[whole.Bytes()/count]
	if count != 2 && count != 4 || part == ptx.NoType {
		b.refuse("a .%s cannot be split into %d parts", whole, count)
	}
	return b.elements(operand, count), part
}

func (b *builder) pack(t ptx.Type) {
	d := b.dst(0, t)
	items, part := b.packedParts(1, t)
	var words []value
	for i, item := range items {
		if item.Value.IsFloat() && item.Value.Kind != ptx.Single {
			b.refuse("ptxas would pack the low bits of %v as an f64: write it as 0f and 8 digits", item.Value.Float())
		}
		v, shift := b.extended(b.read(item, part)), uint64(i*part.Bits()%32)
		if shift == 0 {
			words = append(words, v)
			continue
		}
		word := &words[len(words)-1]
		*word = b.into(ptx.B32, simd.Or32, *word, b.into(ptx.B32, simd.ShiftLeft32, v, b.constant(ptx.U32, shift)))
	}
	b.op(sized(t, simd.Move32, simd.Pack32), d, words...)
}

func (b *builder) unpack(t ptx.Type) {
	whole := b.src(1, t)
	items, part := b.packedParts(0, t)
	words := []value{whole}
	if whole.wide() {
		words = []value{b.into(ptx.B32, simd.Low64, whole), b.into(ptx.B32, simd.High64, whole)}
	}
	for i, item := range items {
		at := i * part.Bits()
		b.op(simd.ShiftRightU32, b.write(item, part), words[at/32], b.constant(ptx.U32, uint64(at%32)))
	}
}

var spacesByName = map[string]Space{
	"global": GlobalSpace, "shared": SharedSpace, "shared::cta": SharedSpace, "shared::cluster": SharedSpace,
	"local": LocalSpace, "const": ConstSpace, "param": ParamSpace, "param::entry": ParamSpace, "param::func": ParamSpace,
}

// takeSpace takes the state space, if the instruction names one.
func (b *builder) takeSpace() Space {
	for _, modifier := range b.modifiers {
		if space, ok := spacesByName[modifier]; ok {
			b.has(modifier)
			return space
		}
	}
	return GenericSpace
}

func (b *builder) requireSpace() Space {
	space := b.takeSpace()
	if space == GenericSpace {
		b.refuse("a state space is required")
	}
	return space
}

func convertAddress(b *builder) {
	fromGeneric, space, t := b.has("to"), b.requireSpace(), b.takeType(ptx.U32, ptx.U64)
	switch d, x := b.dst(0, t), b.src(1, t); {
	case space == GlobalSpace:
		b.copy(d, x)
	case fromGeneric:
		b.op(sized(t, simd.Sub32, simd.Sub64), d, x, b.constant(t, windows[space]))
	default:
		b.op(sized(t, simd.Add32, simd.Add64), d, x, b.constant(t, windows[space]))
	}
}

func testSpace(b *builder) {
	anyRank, wanted := slices.Contains(b.modifiers, "shared::cluster"), b.requireSpace()
	t := b.pointerType()
	if v := b.lookUp(b.operand(1)).Variable; v != nil && v.Space == ptx.Reg && v.Type.Bytes() == 4 {
		t = ptx.U32
	}
	d, pointer := b.dst(0, ptx.Pred), b.src(1, t)
	b.compute2(d, pointer, b.sharedAddress(ptx.U32, 0), func(address, own uint64) uint64 {
		space, within := locate(address)
		if space == SharedSpace && !anyRank && within&rankMask != own {
			return 0
		}
		// The manual puts the window of parameters inside that of global memory.
		return bit(space == wanted || wanted == GlobalSpace && space == ParamSpace)
	})
}

// createPolicy gives an opaque value. Cache policies are hints, and cannot change a result.
func createPolicy(b *builder) {
	form := b.choice("fractional", "range", "cvt")
	b.takeCacheHints()
	b.has("global")
	b.has("L2")
	d := b.dst(0, b.takeType(ptx.B64))
	switch {
	case form == "range":
		b.address(1, GenericSpace)
		b.src(2, ptx.U32)
		b.src(3, ptx.U32)
	case form == "cvt":
		b.src(1, ptx.B64)
	case b.operandCount() > 1:
		b.src(1, ptx.F32)
	}
	b.move(d, b.constant(ptx.B64, 0))
}
