package ptx

// Type is a fundamental or instruction type.
type Type uint8

// The types. NoType is the zero value.
const (
	NoType Type = iota
	Pred
	B8
	B16
	B32
	B64
	B128
	U8
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	U16x2
	S16x2
	F16
	BF16
	F16x2
	BF16x2
	E4M3x2
	E5M2x2
	TF32
	F32
	F64
)

var types = [...]struct {
	name  string
	bytes int
}{
	Pred: {"pred", 1}, B8: {"b8", 1}, B16: {"b16", 2}, B32: {"b32", 4}, B64: {"b64", 8}, B128: {"b128", 16},
	U8: {"u8", 1}, U16: {"u16", 2}, U32: {"u32", 4}, U64: {"u64", 8},
	S8: {"s8", 1}, S16: {"s16", 2}, S32: {"s32", 4}, S64: {"s64", 8}, U16x2: {"u16x2", 4}, S16x2: {"s16x2", 4},
	F16: {"f16", 2}, BF16: {"bf16", 2}, F16x2: {"f16x2", 4}, BF16x2: {"bf16x2", 4},
	E4M3x2: {"e4m3x2", 2}, E5M2x2: {"e5m2x2", 2}, TF32: {"tf32", 4}, F32: {"f32", 4}, F64: {"f64", 8},
}

var typesByName = func() map[string]Type {
	byName := map[string]Type{}
	for t := Pred; int(t) < len(types); t++ {
		byName[t.String()] = t
	}
	return byName
}()

// TypeNamed returns the type written as name without its dot, or NoType.
func TypeNamed(name string) Type { return typesByName[name] }

func (t Type) String() string { return types[t].name }

// Bytes returns the type's size.
func (t Type) Bytes() int { return types[t].bytes }

// Bits returns the type's size in bits.
func (t Type) Bits() int { return 8 * t.Bytes() }

// Signed reports whether t is a signed integer.
func (t Type) Signed() bool { return S8 <= t && t <= S64 || t == S16x2 }

// Untyped reports whether t is one of the .b types.
func (t Type) Untyped() bool { return B8 <= t && t <= B128 }

// Float reports whether t is a floating-point type, packed or not.
func (t Type) Float() bool { return t >= F16 }
