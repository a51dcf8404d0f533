package functional

import (
	"math/bits"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

var carryTypes = []ptx.Type{ptx.U32, ptx.S32, ptx.U64, ptx.S64}

// addWithCarry decodes addc and subc, and multiplyWithCarry madc.
func addWithCarry(b *builder)      { carryChain(b, true, b.has("cc")) }
func multiplyWithCarry(b *builder) { carryProduct(b, true, b.has("cc")) }

// carryChain subtracts as the H100 does, by adding the complement, so there the flag means that nothing was borrowed.
func carryChain(b *builder, reads, writes bool) {
	t, subtracts := b.takeType(carryTypes...), strings.HasPrefix(b.syntax.Opcode, "sub")
	d, x, y := b.dst(0, t), b.src(1, t), b.src(2, t)
	if subtracts {
		y = b.into(t, sized(t, simd.Xor32, simd.Xor64), y, b.constant(t, ^uint64(0)))
	}
	b.addThroughCarry(d, x, y, reads, writes, subtracts)
}

func carryProduct(b *builder, reads, writes bool) {
	part, t := b.choice("lo", "hi"), b.takeType(carryTypes...)
	d, product := b.dst(0, t), b.temporary(t)
	b.product(product, b.src(1, t), b.src(2, t), part)
	b.addThroughCarry(d, product, b.src(3, t), reads, writes, false)
}

// addThroughCarry emits d = x + y + carry, where the carry is the flag if it reads that, and otherwise given.
func (b *builder) addThroughCarry(d, x, y value, reads, writes, given bool) {
	// With the operands at the top of 64 bits, one addition gives the carry of either size.
	unused := 64 - d.t.Bits()
	b.run(func(w *warp, mask uint32) {
		in, out := -uint32(bit(given)), uint32(0)
		if reads {
			in = w.carry
		}
		for left := mask; left != 0; left &= left - 1 {
			lane := firstLane(left)
			sum, carry := bits.Add64(w.lane(x, lane)<<unused|(1<<unused-1), w.lane(y, lane)<<unused, uint64(in>>lane&1))
			w.setLane(d, lane, sum>>unused)
			out |= uint32(carry) << lane
		}
		if writes {
			w.carry = w.carry&^mask | out
		}
	})
}
