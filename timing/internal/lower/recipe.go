package lower

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A rule gives the machine code of the instructions that have its operation and all its tags. The first rule that
// matches wins.
//
// The pattern is operations joined by "|", then tags. A tag may be several joined by "|". An instruction's tags are its
// modifiers, its first type, "from." and its last type, and the groups of both types (see typeGroup). A GPU has
// tags such as "before.80".
//
// The code is steps of the form [=][@]MNEMONIC[(INPUTS)][*COUNT]. In INPUTS, a to d are the instruction's sources, s is
// all of them, and a digit is the result of that many steps ago. The default is s for the first step and 1 for the
// others. After @, the first input is the step's guard. A step ACCESS is the memory access itself. The result is that
// of the step after =, or of ACCESS, or else of the last step that computes something.
// A name in angle brackets is an expander.
type rule struct{ pattern, code string }

// A recipe is a parsed rule.
type recipe struct {
	tags  [][]string
	steps []step
	// result indexes the step that writes the destinations.
	result int
	// scalar is set if every step has a twin on the uniform datapath, and branches if some step is a boundary.
	scalar, branches bool
	// accesses is set if a step is the memory access.
	accesses bool
	// expander, if it is set, makes the code instead, and the steps only say what it is like.
	expander expander
}

type step struct {
	// opcode is nil for the memory access.
	opcode  *opcode
	inputs  string
	guarded bool
	// ofDivisor is set if the step depends on source b alone, so that divisions by one value can share it.
	ofDivisor bool
}

func (s *step) isAccess() bool { return s.opcode == nil || s.opcode.unit == Memory }

var recipes = sync.OnceValue(func() map[string][]*recipe {
	byOperation := map[string][]*recipe{}
	opcodes := map[string]*opcode{"ACCESS": nil}
	for _, r := range slices.Concat(integerRules, floatRules, conversionRules, videoRules, asyncRules, systemRules, fusedRules) {
		fields := strings.Fields(r.pattern)
		parsed := parseCode(r.code, opcodes)
		for _, tag := range fields[1:] {
			parsed.tags = append(parsed.tags, strings.Split(tag, "|"))
		}
		for operation := range strings.SplitSeq(fields[0], "|") {
			byOperation[operation] = append(byOperation[operation], parsed)
		}
	}
	return byOperation
})

func parseCode(code string, opcodes map[string]*opcode) *recipe {
	r := &recipe{scalar: true}
	for text := range strings.FieldsSeq(code) {
		if text[0] == '<' {
			r.expander = expanderNamed(text)
			continue
		}
		var s step
		text, isResult := strings.CutPrefix(text, "=")
		text, s.guarded = strings.CutPrefix(text, "@")
		text, repeat, _ := strings.Cut(text, "*")
		count, _ := strconv.Atoi(repeat)
		mnemonic, inputs, explicit := strings.Cut(strings.TrimSuffix(text, ")"), "(")
		if _, known := opcodes[mnemonic]; !known {
			opcodes[mnemonic] = newOpcode(mnemonic)
		}
		s.opcode = opcodes[mnemonic]
		for range max(count, 1) {
			if s.inputs = inputs; !explicit {
				s.inputs = "1"
				if len(r.steps) == 0 {
					s.inputs = "s"
				}
			}
			if s.isAccess() || !r.accesses && s.opcode.unit < Branch {
				r.result, r.accesses = len(r.steps), s.isAccess()
			}
			if isResult {
				r.result = len(r.steps)
			}
			s.ofDivisor = !strings.ContainsFunc(s.inputs, func(input rune) bool {
				return input != 'b' && (input > '9' || !r.steps[len(r.steps)-int(input-'0')].ofDivisor)
			})
			r.steps = append(r.steps, s)
		}
		r.scalar = r.scalar && s.opcode != nil && s.opcode.scalar != nil
		r.branches = r.branches || s.opcode != nil && s.opcode.has(boundary)
	}
	return r
}

// findRecipe returns the recipe for an operation with the given types and modifiers, or nil.
func findRecipe(operation string, types, modifiers []string, architecture uint8) *recipe {
	var first, last string
	if len(types) > 0 {
		first, last = types[0], types[len(types)-1]
	}
	firstGroup, lastGroup := typeGroup(first), typeGroup(last)
	has := func(tag string) bool {
		if source, ok := strings.CutPrefix(tag, "from."); ok {
			return source == last || source == lastGroup
		}
		if first, ok := strings.CutPrefix(tag, "before."); ok {
			return architecture < (first[0]-'0')*10+first[1]-'0'
		}
		return tag == first || tag == firstGroup || slices.Contains(modifiers, tag)
	}
	lacks := func(choices []string) bool { return !slices.ContainsFunc(choices, has) }
	for _, r := range recipes()[operation] {
		if !slices.ContainsFunc(r.tags, lacks) {
			return r
		}
	}
	return nil
}

// typeGroup returns the tag that a type shares with those that cost the same.
func typeGroup(name string) string {
	switch name {
	case "b8", "u8", "s8":
		return "i8"
	case "b16", "u16", "s16":
		return "i16"
	case "b32", "u32", "s32":
		return "i32"
	case "b64", "u64", "s64":
		return "i64"
	case "f16", "bf16", "f16x2", "bf16x2":
		return "half"
	}
	return name
}
