package matrix

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
)

// maxGroups is the depth of the deepest tile.
const maxGroups = 8

// tile is a 16 by 8 accumulator, of f32 or s32.
type tile [4]*Row

// rule is what varies among the floating-point steps. The vector forms read it too.
type rule struct {
	// alignment is how many bits each term keeps below the largest exponent, and kept masks the bits of an f32 result.
	alignment, kept uint32
	// leastC is the magnitude below which C's exponent does not fall.
	leastC uint32
	// half rounds the result to f16, though it is held as f32.
	half bool
	// sparse leaves out the terms in which A has +0.
	sparse bool
}

// The least exponents that terms are aligned to.
const (
	floorOfSingle = -133
	floorOfHalf   = -21
)

// leastHalf is the least normal f16, as an f32.
const leastHalf = (127 - 14) << 23

func newRule(alignment uint32, accumulator Type, sparse bool) rule {
	r := rule{alignment: alignment, kept: math.MaxUint32, leastC: 1 << 23, half: accumulator == F16, sparse: sparse}
	if r.half {
		r.leastC = leastHalf
	} else {
		r.kept <<= 23 - min(alignment, 23)
	}
	return r
}

// term is an element of A or B.
type term struct {
	value    float32
	exponent int32
}

// line is a row of A or a column of B.
type line [8 * maxGroups]term

// read fills in the part of a line that a group holds in four lanes, a stride apart.
func (l *line) read(index int, g *group, first, stride int) {
	for q := range 4 {
		at := first + q*stride
		l[8*index+2*q] = term{math.Float32frombits(g.values[0][at]), int32(g.exponents[at] & 0xFFFF)}
		l[8*index+2*q+1] = term{math.Float32frombits(g.values[1][at]), int32(g.exponents[at] >> 16)}
	}
}

// stepFloatsPortable sets d to a*b + c. For each group of b, a has one for rows 0 to 7 and one for rows 8 to 15.
func stepFloatsPortable(d, c *tile, a, b []group, r *rule) {
	var columns [8]line
	for n := range columns {
		for i := range b {
			columns[n].read(i, &b[i], columnPlace(4*n), 8)
		}
	}
	var row line
	var result [4]Row
	for m := range 16 {
		for i := range b {
			row.read(i, &a[2*i+m/8], m%8*4, 1)
		}
		for n := range columns {
			register, lane := m/8*2+n%2, m%8*4+n/2
			result[register][lane] = r.dot(row[:8*len(b)], columns[n][:8*len(b)], c[register][lane])
		}
	}
	for i := range result {
		*d[i] = result[i]
	}
}

// dot is the tensor core's step for one element. Everything in it is exact in float64.
func (r *rule) dot(a, b []term, c uint32) uint32 {
	top := int32(productBias + floorOfSingle)
	if r.half {
		top = productBias + floorOfHalf
	}
	if magnitude := c &^ signBit; magnitude >= infinity {
		top = notFinite
	} else if magnitude != 0 {
		top = max(top, int32(max(magnitude, r.leastC)>>23)+productBias-127)
	}
	b = b[:len(a)]
	for k, x := range a {
		top = max(top, x.exponent+b[k].exponent)
	}
	if top >= notFinite {
		return r.dotNotFinite(a, b, c)
	}
	unit := int(top) - productBias - int(r.alignment)
	scale := powerOfTwo(-unit)
	total := int64(float64(math.Float32frombits(c)) * scale)
	for k, x := range a {
		total += int64(float64(x.value) * float64(b[k].value) * scale)
	}
	return r.round(float64(total) * powerOfTwo(unit))
}

func powerOfTwo(exponent int) float64 { return math.Float64frombits(uint64(exponent+1023) << 52) }

// dotNotFinite is for a step with an infinity or a NaN, though a sparse A may not select it.
func (r *rule) dotNotFinite(a, b []term, c uint32) uint32 {
	var selected line
	total := float64(math.Float32frombits(c))
	for k, x := range a {
		if !r.sparse || math.Float32bits(x.value) != 0 {
			selected[k] = b[k]
			total += float64(x.value) * float64(b[k].value)
		}
	}
	if math.IsNaN(total) || math.IsInf(total, 0) {
		return fp.Bits32(float32(total))
	}
	return r.dot(a, selected[:len(a)], c)
}

func (r *rule) round(exact float64) (result uint32) {
	switch bits, size := math.Float64bits(exact), math.Abs(exact); {
	case r.half:
		result = widenHalf(uint32(fp.F16.Convert(fp.Nearest, fp.F64, bits)))
	case size >= 0x1p128:
		result = uint32(bits>>32)&signBit | infinity
	case size >= 0x1p-126:
		result = math.Float32bits(float32(math.Float64frombits(bits>>29<<29))) & r.kept
	default:
		result = uint32(fp.F32.Convert(fp.Zero, fp.F64, bits)) & r.kept
	}
	if result == signBit {
		return 0
	}
	return result
}

// stepIntegersPortable cannot overflow before it adds C: no tile is deep enough.
func stepIntegersPortable(d, c *tile, a, b []group, saturate bool) {
	var result [4]Row
	for register := range result {
		for lane := range lanes {
			var total int32
			for i := range b {
				for which := range 2 {
					row := a[2*i+register/2].values[which][lane&^3:][:4]
					column := b[i].values[which][register%2*4+lane%4:]
					for q, x := range row {
						y := column[8*q]
						total += int32(int16(x))*int32(int16(y)) + (int32(x)>>16)*(int32(y)>>16)
					}
				}
			}
			exact := int64(total) + int64(int32(c[register][lane]))
			if saturate {
				exact = min(max(exact, math.MinInt32), math.MaxInt32)
			}
			result[register][lane] = uint32(exact)
		}
	}
	for i := range result {
		*d[i] = result[i]
	}
}
