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
			for j, s := range o.src {
				if !o.dead && l.isLong(s) && !wide[s.register] && readsUpperHalf(o, j, wide) {
					wide[s.register], changed = true, true
				}
			}
		}
	}
	l.findBriefHalves(wide)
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

func (l *lowering) isLong(s operand) bool {
	return s.kind == inRegister && l.registers[s.register].words > 1
}

// readsUpperHalf reports whether an op needs all of a source, given the registers of which all is needed.
func readsUpperHalf(o *op, source int, wide []bool) bool {
	if carriesUpward(o) && (!wide[o.dst[0]] || o.name == "and" && isWord(o.src[len(o.src)-1])) {
		return false
	}
	if o.name == "st" && source > 0 && o.group == "i32" {
		return false
	}
	return source > 0 || !hasShortAddress(o) && o.Op != "cp" || o.has("bulk")
}

// findBriefHalves marks the variables whose upper half is read only just after each write, as a carry is, while the
// lower half lives on.
func (l *lowering) findBriefHalves(wide []bool) {
	const reach = 8
	written, lasts := filled(len(l.registers), None), make([]bool, len(l.registers))
	for i := range l.ops {
		o := &l.ops[i]
		if o.dead {
			continue
		}
		for j, s := range o.src {
			if !l.isLong(s) || written[s.register] >= max(o.index-reach, l.kernel.Blocks[o.block].First) {
				continue
			}
			lasts[s.register] = lasts[s.register] || readsUpperHalf(o, j, wide)
			l.registers[s.register].hasBriefHalf = !lasts[s.register] && l.registers[s.register].definitions > 1
		}
		for _, r := range o.dst {
			if o.guard == None {
				written[r] = o.index
			}
		}
	}
}

// freeUpperHalves gives one machine register to each 64-bit value whose upper half is zero or soon dead.
func (l *lowering) freeUpperHalves() {
	for i := range l.registers {
		if r := &l.registers[i]; r.words == 2 && (r.extension&zeroExtended != 0 || r.hasBriefHalf) {
			r.words = 1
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
