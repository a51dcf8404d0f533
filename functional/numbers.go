package functional

import (
	"math"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
)

// EncodeFloat returns the conversion to "f16", "bf16", "e4m3" or "e5m2", or nil for another name. It rounds to nearest
// even, and the 8-bit types saturate.
func EncodeFloat(typeName string) func(float32) uint16 {
	format, ok := map[string]fp.Format{"f16": fp.F16, "bf16": fp.BF16, "e4m3": fp.E4M3, "e5m2": fp.E5M2}[typeName]
	if !ok {
		return nil
	}
	saturates := format == fp.E4M3 || format == fp.E5M2
	return func(v float32) uint16 {
		encoded := format.Convert(fp.Nearest, fp.F32, uint64(math.Float32bits(v)))
		if saturates {
			encoded = format.Finite(encoded)
		}
		return uint16(encoded)
	}
}

// formatOf returns the encoding of a floating-point type, or of each half of a packed one.
func formatOf(t ptx.Type) fp.Format {
	switch t {
	case ptx.F16, ptx.F16x2:
		return fp.F16
	case ptx.BF16, ptx.BF16x2:
		return fp.BF16
	case ptx.E4M3x2:
		return fp.E4M3
	case ptx.E5M2x2:
		return fp.E5M2
	case ptx.F64:
		return fp.F64
	}
	return fp.F32
}

// constantBits returns a literal as a value of type t, and whether it can be one.
func constantBits(c ptx.Constant, t ptx.Type) (uint64, bool) {
	switch {
	case t == ptx.Pred:
		return bit(c.Bits != 0), !c.IsFloat()
	case !c.IsFloat() && t != ptx.F32 && t != ptx.F64:
		return c.Bits, true
	case c.Kind == ptx.Single && (t == ptx.F32 || t == ptx.B32):
		return c.Bits, true
	case t == ptx.F64 || t == ptx.B64:
		return math.Float64bits(c.Float()), true
	case t == ptx.F32 || t == ptx.B32 || t == ptx.F16 || t == ptx.BF16:
		return formatOf(t).Convert(fp.Nearest, fp.F64, math.Float64bits(c.Float())), true
	}
	return 0, false
}

// extend returns the low bits of x that a value of type t has, sign-extended if t is a signed scalar.
func extend(x uint64, t ptx.Type) uint64 {
	unused := max(64-t.Bits(), 0)
	if t.Signed() && t != ptx.S16x2 {
		return uint64(int64(x<<unused) >> unused)
	}
	return x << unused >> unused
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
