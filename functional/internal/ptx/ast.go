// Package ptx parses PTX text into a syntax tree with positions. It knows the grammar and no instruction's meaning.
package ptx

import "fmt"

// Pos is a place in the PTX text. Both numbers start at 1.
type Pos struct {
	Line, Column int32
	in           *Module
}

// FileName returns the name of the file that holds the place.
func (p Pos) FileName() string { return p.in.File }

// Errorf returns an *Error at the place.
func (p Pos) Errorf(format string, args ...any) error {
	return &Error{p, fmt.Sprintf(format, args...)}
}

// Error is a fault in the PTX text.
type Error struct {
	Pos
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.FileName(), e.Line, e.Message) }

// Module is one PTX file, or several that Link has joined.
type Module struct {
	File        string
	Version     string
	Target      string
	AddressBits int
	SourceFiles map[int]string
	Variables   []*Variable
	Functions   []*Function
	// Globals holds the module's variables and functions by name.
	Globals *Scope
	// firstSource is added to the file numbers of .loc directives, to keep those of linked files apart.
	firstSource int
}

// linkage says which of several declarations of a name in different files counts: the highest.
type linkage uint8

const (
	static linkage = iota
	weak
	common
	visible
)

// Space is a state space.
type Space uint8

// The state spaces. Generic is what an instruction that names none addresses.
const (
	Generic Space = iota
	Global
	Shared
	Local
	Const
	Param
	Reg
)

var spaceNames = [...]string{"generic", "global", "shared", "local", "const", "param", "reg"}

func (s Space) String() string { return spaceNames[s] }

// Variable is a declaration in any state space, registers included.
type Variable struct {
	Pos
	Name  string
	Space Space
	Type  Type
	// Vector is 1 for a scalar.
	Vector int
	Align  int
	// Count is the number of array elements: 1 for no array, 0 for one of unknown size.
	Count int64
	// Range is n in the declaration of the n registers "%r<n>".
	Range  int
	Extern bool
	// Managed marks a variable that the host shares.
	Managed bool
	// Unsized marks a function's last parameter if it is an array of any length. Its Count is the limit.
	Unsized bool
	Initial []Initializer
	// Opaque marks the handle of a texture, surface or sampler.
	Opaque  bool
	linkage linkage
}

// Size returns the variable's bytes.
func (v *Variable) Size() int64 { return v.Count * int64(v.Vector*v.Type.Bytes()) }

// Initializer gives one scalar of a variable its first value: a constant, or a symbol's address plus a constant.
type Initializer struct {
	Pos
	// Index counts scalars from the variable's start.
	Index   int64
	Value   Constant
	Symbol  string
	Generic bool
	// ByteMask, when not zero, selects one byte of the address.
	ByteMask uint64
}

// Function is a kernel or a device function. Its body is parsed on demand, by Body.
type Function struct {
	Pos
	Name            string
	Entry           bool
	Params, Returns []*Variable
	// Limits holds the performance directives by name: "maxntid", "reqntid", "maxnreg" and so on.
	Limits map[string][]int

	// Number is the index in Module.Functions.
	Number int

	linkage linkage
	body    *lexer
}

// Defined reports whether the module holds the function's body and not only a prototype.
func (f *Function) Defined() bool { return f.body != nil }

// Body is a function's code.
type Body struct {
	Instructions []Instruction
	Variables    []*Variable
}

// SourceLine is what a .loc directive says. File is a key of Module.SourceFiles, and 0 if unknown.
type SourceLine struct{ File, Line, Column int }

// Instruction is one statement.
type Instruction struct {
	Pos
	Text      string
	Guard     *Operand
	Opcode    string
	Modifiers []string
	Operands  []Operand
	Scope     *Scope
	// Source is the instruction's own source line, followed by the calls that it was inlined at.
	Source []SourceLine
	// NoUnroll marks the instruction after a `.pragma "nounroll"`.
	NoUnroll bool
}

// OperandKind says which fields of an Operand hold.
type OperandKind uint8

// The kinds of operand.
const (
	Named   OperandKind = iota // Name.Suffix+Value, perhaps after ! or -
	Literal                    // Value
	Address                    // [Name+Value], where Name may be empty; Items follow it after commas
	Vector                     // {Items}
	List                       // (Items)
	Pair                       // Items[0]|Items[1]
	Element                    // Name[Items[0]]
)

// Operand is an instruction's argument.
type Operand struct {
	Kind         OperandKind
	Name, Suffix string
	Not, Minus   bool
	Value        Constant
	Items        []Operand
}
