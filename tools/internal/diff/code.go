package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/warpsim/warpsim/tracefmt"
)

// sameCode ignores line numbers, the names of registers and labels, and where variables lie.
func sameCode(a, b *tracefmt.Kernel) bool {
	sameBlock := func(x, y tracefmt.BasicBlock) bool { return x.End == y.End && slices.Equal(x.Successors, y.Successors) }
	if !slices.EqualFunc(a.Blocks, b.Blocks, sameBlock) {
		return false
	}
	// Registers correspond if each is always in the other's place.
	partners := [sides]map[uint64]uint64{{}, {}}
	sameOperand := func(x, y tracefmt.Operand) bool {
		switch {
		case x.Kind != y.Kind || x.Negated != y.Negated:
			return false
		case x.Kind == tracefmt.Register:
			if partners[0][x.Value] == 0 && partners[1][y.Value] == 0 {
				partners[0][x.Value], partners[1][y.Value] = y.Value+1, x.Value+1
			}
			return partners[0][x.Value] == y.Value+1
		case x.Kind == tracefmt.Symbol:
			return x.Name == y.Name || x.Value == y.Value
		}
		return x.Value == y.Value && (x.Kind != tracefmt.Special || x.Name == y.Name)
	}
	sameUse := func(x, y tracefmt.MemoryUse) bool {
		return x.Space == y.Space && x.Direction == y.Direction && x.Bytes == y.Bytes && x.Offset == y.Offset
	}
	return slices.EqualFunc(a.Instructions, b.Instructions, func(x, y tracefmt.Instruction) bool {
		return x.Op == y.Op && slices.Equal(x.Types, y.Types) && slices.Equal(x.Modifiers, y.Modifiers) &&
			slices.Equal(x.Targets, y.Targets) && x.NoUnroll == y.NoUnroll && sameOperand(x.Guard, y.Guard) &&
			slices.EqualFunc(x.Dst, y.Dst, sameOperand) && slices.EqualFunc(x.Src, y.Src, sameOperand) &&
			slices.EqualFunc(x.Memory, y.Memory, sameUse)
	})
}

// signature is what stays of an instruction when the code around it changes.
func signature(in *tracefmt.Instruction) string {
	text := strings.Join(slices.Concat([]string{in.Op}, in.Modifiers, in.Types), ".")
	for _, operand := range in.Src {
		switch operand.Kind {
		case tracefmt.Immediate, tracefmt.Parameter:
			text += fmt.Sprint(" ", operand.Value)
		case tracefmt.Special:
			text += " " + operand.Name
		}
	}
	for _, use := range in.Memory {
		text += fmt.Sprint(" +", use.Offset)
	}
	return text
}

// codeLine is a line of one trace's code.
type codeLine struct {
	place      Place
	isPTX      bool
	signatures []string
	line       *Line
}

// key is what lines are matched by.
func (l *codeLine) key() string {
	if l.isPTX {
		return l.signatures[0]
	}
	return cmp.Or(l.place.Text, l.place.String())
}

// lineTable holds the aligned lines, and for each side the line of every instruction.
type lineTable struct {
	lines        []*Line
	instructions [sides]map[*tracefmt.Kernel][]*codeLine
}

func (t lineTable) of(side int, kernel *tracefmt.Kernel, instruction int32) *Line {
	return t.instructions[side][kernel][instruction].line
}

// listLines returns the lines that have instructions, file by file, with any lines of PTX last.
func listLines(code []*tracefmt.Kernel) (lines []*codeLine, instructions map[*tracefmt.Kernel][]*codeLine) {
	found, files := map[Place]*codeLine{}, map[string]int{}
	instructions = map[*tracefmt.Kernel][]*codeLine{}
	for _, kernel := range code {
		for i := range kernel.Instructions {
			place := placeOf(kernel, int32(i))
			if found[place] == nil {
				path, _, _ := kernel.Place(i)
				found[place] = &codeLine{place: place, isPTX: path == kernel.File}
				lines = append(lines, found[place])
			}
			if found[place].isPTX {
				files[place.File] = len(kernel.Instructions)
			} else if _, known := files[place.File]; !known {
				files[place.File] = len(files)
			}
			found[place].signatures = append(found[place].signatures, signature(&kernel.Instructions[i]))
			instructions[kernel] = append(instructions[kernel], found[place])
		}
	}
	slices.SortStableFunc(lines, func(a, b *codeLine) int {
		return cmp.Or(cmp.Compare(files[a.place.File], files[b.place.File]), cmp.Compare(a.place.Line, b.place.Line))
	})
	return lines, instructions
}

// Matching takes quadratic time, so past these numbers of lines it ignores the commonest, and looks for no likeness.
const (
	exactLines   = 2000
	similarLines = 40
)

// alignLines matches lines by their text, so that it does not matter where they have moved to.
func alignLines(code [sides][]*tracefmt.Kernel) lineTable {
	var t lineTable
	var lines [sides][]*codeLine
	var keys [sides][]string
	for side := range sides {
		lines[side], t.instructions[side] = listLines(code[side])
		for _, line := range lines[side] {
			keys[side] = append(keys[side], line.key())
		}
	}
	for _, run := range difflib.NewMatcherWithJunk(keys[0], keys[1], len(keys[1]) > exactLines, nil).GetOpCodes() {
		as, bs := lines[0][run.I1:run.I2], lines[1][run.J1:run.J2]
		for i, a := range as {
			match := 0
			if len(as)-i != len(bs) {
				match = mostAlike(a, bs)
			}
			for _, b := range bs[:max(match, 0)] {
				t.add(nil, b)
			}
			if match < 0 {
				t.add(a, nil)
			} else {
				t.add(a, bs[match])
				bs = bs[match+1:]
			}
		}
		for _, b := range bs {
			t.add(nil, b)
		}
	}
	return t
}

// mostAlike returns the index of the candidate that an edit of line would give, or -1.
func mostAlike(line *codeLine, candidates []*codeLine) int {
	best, bestRatio := -1, 0.6
	for i, other := range candidates[:min(len(candidates), similarLines)] {
		matcher := difflib.NewMatcher(strings.Split(line.key(), ""), strings.Split(other.key(), ""))
		if other.isPTX == line.isPTX && matcher.QuickRatio() > bestRatio && matcher.Ratio() > bestRatio {
			best, bestRatio = i, matcher.Ratio()
		}
	}
	return best
}

func (t *lineTable) add(a, b *codeLine) {
	if a != nil && b != nil && a.isPTX != b.isPTX {
		t.add(a, nil)
		a = nil
	}
	line := &Line{Edited: a == nil || b == nil}
	for side, own := range [...]*codeLine{a, b} {
		if own != nil {
			own.line, *line.Place.at(side) = line, &own.place
			slices.Sort(own.signatures)
		}
	}
	line.Edited = line.Edited || a.key() != b.key() || !slices.Equal(a.signatures, b.signatures)
	t.lines = append(t.lines, line)
}
