package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

var (
	word = []string{"u32"}
	low  = []string{"lo"}
)

// narrow turns 64-bit arithmetic into 32-bit where nothing reads the upper half, as with pointers to shared memory.
func (l *lowering) narrow() {
	wide := make([]bool, len(l.registers))
	for changed := true; changed; {
		changed = false
		for i := len(l.ops) - 1; i >= 0; i-- {
			o := &l.ops[i]
			if o.dead || carriesUpward(o) && (!wide[o.dst[0]] || o.name == "and" && isWord(o.src[len(o.src)-1])) {
				continue
			}
			for j, s := range o.src {
				isLong := s.kind == inRegister && l.registers[s.register].words > 1
				if isLong && !wide[s.register] && (j > 0 || !hasShortAddress(o) && o.Op != "cp" || o.has("bulk")) {
					wide[s.register], changed = true, true
				}
			}
		}
	}
	for i := range l.ops {
		o := &l.ops[i]
		if o.dead || !carriesUpward(o) || o.group != "i64" && !o.has("wide") {
			continue
		}
		if !wide[o.dst[0]] {
			l.registers[o.dst[0]].words = 1
			makeNarrow(o)
		} else if isLogic(o) && isWord(o.src[len(o.src)-1]) {
			makeNarrow(o)
			l.maskWord(o)
		}
	}
}

// maskWord notes that an and with a word clears the upper half, which takes no instruction if it keeps all the lower.
func (l *lowering) maskWord(o *op) {
	r := &l.registers[o.dst[0]]
	if o.name != "and" || o.guard != None || r.definitions > 1 {
		return
	}
	if r.extension = zeroExtended; o.src[1] == constant(1<<32-1) {
		makeCopy(o)
	}
}

// isWord reports whether an operand is a constant whose upper half is zero.
func isWord(s operand) bool { return s.kind == immediate && s.bits < 1<<32 }

func hasShortAddress(o *op) bool { return o.Memory != nil && o.Memory.Space > tracefmt.Global }

// carriesUpward reports whether the lower half of an op's result depends only on the lower halves of its sources.
func carriesUpward(o *op) bool {
	if len(o.dst) != 1 || len(o.Dst) != 1 || len(o.src) == 0 || o.group != "i64" && o.group != "i32" {
		return false
	}
	switch o.name {
	case "cvt":
		return len(o.Modifiers) == 0 && integerBits(o.Types[len(o.Types)-1]) >= 32
	case "add", "sub", "shl", "and", "or", "xor":
		return len(o.Modifiers) == 0
	case "mul", "mad":
		return !slices.ContainsFunc(o.Modifiers, func(m string) bool { return m != "lo" && m != "wide" })
	}
	return o.isCopy && len(o.src) == 1
}

func makeNarrow(o *op) {
	o.Types, o.group = word, "i32"
	if o.has("wide") {
		o.Modifiers = low
	}
	if o.isCopy || o.name == "cvt" {
		makeCopy(o)
	} else {
		o.become(o.name, o.src...)
	}
}
