package lower

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

var h100 = Target{
	Latency: [UnitCount]int{
		ALU: 4, FMA: 4, FMAHeavy: 4, FP16: 6, FP64: 8, XU: 18, Uniform: 5,
		Special: 20, Memory: 30, Constant: 30, Shuffle: 26,
	},
	Interval:        [UnitCount]int{ALU: 2, FMA: 1, FMAHeavy: 2, FP16: 1, FP64: 2, XU: 8, Uniform: 2, Memory: 4},
	UniformDatapath: true, MaxRegisters: 255,
}

var (
	typePattern     = regexp.MustCompile(`^([bsuf]\d+(x2)?|bf16(x2)?|tf32|e\dm\dx2|pred)$`)
	registerPattern = regexp.MustCompile(`^[phrd]\d+$`)
	registerBits    = map[byte]uint8{'p': 1, 'h': 16, 'r': 32, 'd': 64}
	spaceNames      = map[string]tracefmt.Space{
		"global": tracefmt.Global, "shared": tracefmt.Shared, "local": tracefmt.Local, "const": tracefmt.Constant,
	}
	directions = map[string]tracefmt.Direction{
		"ld": tracefmt.Load, "st": tracefmt.Store, "atom": tracefmt.Atomic, "red": tracefmt.Reduction,
	}
	classes = map[string]tracefmt.Class{
		"mov": tracefmt.Move, "cvta": tracefmt.Move, "cvt": tracefmt.Convert, "setp": tracefmt.Compare,
		"selp": tracefmt.Compare, "shfl": tracefmt.Collective, "bar": tracefmt.Barrier, "membar": tracefmt.Fence,
		"bra": tracefmt.Branch, "brx": tracefmt.Branch, "ret": tracefmt.Exit,
	}
)

// An assembler reads a terse PTX. Statements end at ";" or a line's end, and operands are apart by spaces. Registers
// are p1, h1, r1 and d1 by width, $8 is the parameter at offset 8, tile is a shared variable, and r1+4 is an address.
// Several results are apart by commas, and "nounroll" marks the next instruction.
type assembler struct {
	kernel    tracefmt.Kernel
	registers map[string]uint64
	labels    map[string]int32
	targets   map[int32]string
}

func assemble(text string) *tracefmt.Kernel {
	a := assembler{registers: map[string]uint64{}, labels: map[string]int32{}, targets: map[int32]string{}}
	k := &a.kernel
	k.Name, k.File, k.Language = "test", "test.ptx", "ptx"
	open, noUnroll := false, false
	for line, statement := range strings.FieldsFunc(text, func(r rune) bool { return r == ';' || r == '\n' }) {
		fields := strings.Fields(statement)
		switch {
		case len(fields) == 0:
		case strings.HasSuffix(fields[0], ":"):
			a.labels[strings.TrimSuffix(fields[0], ":")], open = int32(len(k.Blocks)), false
		case fields[0] == "nounroll":
			noUnroll = true
		default:
			if !open {
				k.Blocks = append(k.Blocks, tracefmt.BasicBlock{First: int32(len(k.Instructions))})
			}
			in := a.instruction(fields)
			in.Line, in.Text, in.NoUnroll = line+1, strings.Join(fields, " "), noUnroll
			k.Instructions = append(k.Instructions, in)
			k.Blocks[len(k.Blocks)-1].End = int32(len(k.Instructions))
			open, noUnroll = in.Class < tracefmt.Branch && in.Class != tracefmt.Barrier, false
		}
	}
	a.link()
	return k
}

func (a *assembler) link() {
	for b := range a.kernel.Blocks {
		block := &a.kernel.Blocks[b]
		last := &a.kernel.Instructions[block.End-1]
		if label, ok := a.targets[block.End-1]; ok {
			last.Targets = []int32{a.labels[label]}
			block.Successors = slices.Clone(last.Targets)
		}
		if last.Class < tracefmt.Branch || last.Guard.Kind != tracefmt.NoOperand {
			block.Successors = append(block.Successors, int32(b+1))
		}
	}
}

func (a *assembler) instruction(fields []string) (in tracefmt.Instruction) {
	if guard, ok := strings.CutPrefix(fields[0], "@"); ok {
		in.Guard, fields = a.operand(guard), fields[1:]
	}
	suffixes := strings.Split(fields[0], ".")
	in.Op, fields = suffixes[0], fields[1:]
	for _, suffix := range suffixes[1:] {
		if typePattern.MatchString(suffix) {
			in.Types = append(in.Types, suffix)
		} else {
			in.Modifiers = append(in.Modifiers, suffix)
		}
	}
	known := false
	if in.Class, known = classes[in.Op]; !known {
		if in.Class = tracefmt.Integer; len(in.Types) > 0 && strings.Contains(in.Types[0], "f") {
			in.Class = tracefmt.Float
		}
	}
	if in.Op == "bra" {
		a.targets[int32(len(a.kernel.Instructions))] = fields[0]
		return in
	}
	if len(fields) > 0 && in.Op != "st" && in.Op != "red" && in.Op != "bar" {
		for name := range strings.SplitSeq(fields[0], ",") {
			in.Dst = append(in.Dst, a.operand(name))
		}
		fields = fields[1:]
	}
	for _, field := range fields {
		base, _, _ := strings.Cut(field, "+")
		in.Src = append(in.Src, a.operand(base))
	}
	if direction, ok := directions[in.Op]; ok {
		describeAccess(&in, direction, fields[0])
	}
	return in
}

func describeAccess(in *tracefmt.Instruction, direction tracefmt.Direction, address string) {
	if in.Class = tracefmt.Move; slices.Contains(in.Modifiers, "param") {
		return
	}
	bits, _ := strconv.Atoi(in.Types[0][1:])
	if slices.Contains(in.Modifiers, "v2") {
		bits *= 2
	} else if slices.Contains(in.Modifiers, "v4") {
		bits *= 4
	}
	_, after, _ := strings.Cut(address, "+")
	offset, _ := strconv.ParseInt(after, 10, 64)
	in.Class, in.Memory = tracefmt.Memory, []tracefmt.MemoryUse{{
		Direction: direction, Bytes: bits / 8, Base: in.Src[0], Offset: offset,
		Coherent: slices.Contains(in.Modifiers, "volatile"),
	}}
	for _, modifier := range in.Modifiers {
		in.Memory[0].Space = max(in.Memory[0].Space, spaceNames[modifier])
	}
}

func (a *assembler) operand(text string) tracefmt.Operand {
	number, _ := strconv.ParseInt(strings.TrimPrefix(text, "$"), 0, 64)
	switch {
	case text == "tile":
		return tracefmt.Operand{Kind: tracefmt.Symbol, Name: text, Alignment: 16}
	case text[0] == '%':
		return tracefmt.Operand{Kind: tracefmt.Special, Name: text}
	case text[0] == '$':
		return tracefmt.Operand{Kind: tracefmt.Parameter, Value: uint64(number)}
	case !registerPattern.MatchString(text):
		return tracefmt.Operand{Kind: tracefmt.Immediate, Value: uint64(number)}
	}
	if _, ok := a.registers[text]; !ok {
		a.registers[text] = uint64(len(a.kernel.RegisterBits))
		a.kernel.RegisterBits = append(a.kernel.RegisterBits, registerBits[text[0]])
	}
	return tracefmt.Operand{Kind: tracefmt.Register, Value: a.registers[text]}
}

func lowered(t testing.TB, text string) *Program {
	t.Helper()
	program, err := Kernel(assemble(text), h100)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func regionOf(t testing.TB, p *Program, blocks ...int32) *Region {
	t.Helper()
	for i := range p.Regions {
		if slices.Equal(p.Regions[i].Blocks, blocks) {
			return &p.Regions[i]
		}
	}
	t.Fatalf("no region of blocks %v in\n%v", blocks, p)
	return nil
}

func mnemonics(r *Region) (names []string) {
	for i := range r.Code {
		names = append(names, r.Mnemonic(i))
	}
	return names
}

// positions returns where a region has instructions with the given mnemonic.
func positions(r *Region, mnemonic string) (found []int) {
	for i, name := range mnemonics(r) {
		if name == mnemonic {
			found = append(found, i)
		}
	}
	return found
}

// wantCode checks a region's mnemonics, in any order.
func wantCode(t *testing.T, r *Region, want string) {
	t.Helper()
	if got := mnemonics(r); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(want))) {
		t.Errorf("blocks %v have\n%s\nwant\n%s", r.Blocks, strings.Join(got, " "), want)
	}
}
