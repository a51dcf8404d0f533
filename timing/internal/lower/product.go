package lower

import (
	"slices"
	"strconv"
	"strings"
)

var elements = map[string]Element{
	"f16": F16, "bf16": BF16, "tf32": TF32, "e4m3": FP8, "e5m2": FP8, "f32": F32, "f64": F64,
	"s8": Int8, "u8": Int8, "s4": Int4, "u4": Int4, "b1": Bit, "s32": Int32,
}

// shapeOf reads a modifier such as m16n8k16.
func shapeOf(modifier string) (m, n, k int) {
	rest, _ := strings.CutPrefix(modifier, "m")
	rows, rest, _ := strings.Cut(rest, "n")
	columns, depth, _ := strings.Cut(rest, "k")
	m, _ = strconv.Atoi(rows)
	n, _ = strconv.Atoi(columns)
	k, _ = strconv.Atoi(depth)
	return m, n, k
}

func isShape(modifier string) bool {
	const largest = 256
	m, n, k := shapeOf(modifier)
	return min(m, n, k) > 0 && max(m, n, k) <= largest
}

// productOf returns the whole product of a matrix instruction. Of a fragment's access, both elements are its own.
func productOf(o *op) (p Product) {
	p.Accumulator, p.Input = elements[o.Types[0]], elements[o.Types[min(1, len(o.Types)-1)]]
	if o.Op == "wmma" && len(o.Types) == 2 && p.Input == F32 {
		p.Input = F16
	}
	for _, modifier := range o.Modifiers {
		// The narrowest types are not those of any register, so they are among the modifiers.
		if e, ok := elements[modifier]; ok {
			p.Input = e
		} else if p.M == 0 && isShape(modifier) {
			p.M, p.N, p.K = shapeOf(modifier)
		}
		p.Sparse = p.Sparse || modifier == "sp" || modifier == "sp::ordered_metadata"
	}
	return p
}

// productIndex returns a product's place in Program.Products.
func (l *lowering) productIndex(p Product) uint16 {
	i := slices.Index(l.products, p)
	if i < 0 {
		i, l.products = len(l.products), append(l.products, p)
		interval, latency := l.target.Tensor(p)
		l.productTimes = append(l.productTimes, productTime{int32(interval), int32(latency)})
	}
	return uint16(i)
}

type productTime struct{ interval, latency int32 }

// typicalTensor times a product as an H100 roughly does.
func typicalTensor(p Product) (interval, latency int) {
	interval = max(1, p.MultiplyAdds()*p.Input.Bits()/(16*512))
	return interval, 16 + 4*interval
}

// Element is the type of a matrix's elements.
type Element uint8

// The elements.
const (
	F16 Element = iota
	BF16
	TF32
	FP8
	F32
	F64
	Int8
	Int4
	Bit
	Int32
)

// Bits returns an element's size.
func (e Element) Bits() int { return [...]int{16, 16, 32, 8, 32, 64, 8, 4, 1, 32}[e] }

// Product is one warp's share of a matrix instruction.
type Product struct {
	Input, Accumulator Element
	M, N, K            int
	Sparse, Warpgroup  bool
	// SharedBytes is what the whole warpgroup reads of shared memory.
	SharedBytes int
}

// MultiplyAdds counts the products that are computed, which leaves out a sparse matrix's zeros.
func (p Product) MultiplyAdds() int {
	if p.Sparse {
		return p.M * p.N * p.K / 2
	}
	return p.M * p.N * p.K
}
