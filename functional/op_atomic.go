package functional

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/warpsim/warpsim/functional/internal/fp"
	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

// update returns what an atomic operation leaves in memory. Its second operand is that of a compare-and-swap.
type update func(old, x, y uint64, space Space) uint64

var (
	commutingOperations = []string{"add", "min", "max", "and", "or", "xor"}
	atomicTypes         = map[string][]ptx.Type{
		"add": slices.Concat(carryTypes, floatTypes), "min": slices.Concat(carryTypes, halfTypes),
		"max": slices.Concat(carryTypes, halfTypes), "inc": {ptx.U32}, "dec": {ptx.U32},
		"and": {ptx.B32, ptx.B64}, "or": {ptx.B32, ptx.B64}, "xor": {ptx.B32, ptx.B64},
		"exch": {ptx.B32, ptx.B64, ptx.B128}, "cas": {ptx.B16, ptx.B32, ptx.B64, ptx.B128},
	}
)

// rivals says who else may update a word of global memory at the same moment.
type rivals int

const (
	noRivals rivals = iota
	otherBlocks
	theHost
)

// blockRivals are those of an operation whose scope is at most the GPU. Thread blocks that take turns are no rivals.
func (b *builder) blockRivals() rivals {
	if b.program.ordered {
		return noRivals
	}
	return otherBlocks
}

// contend reports whether the thread block's current access needs the CPU's own atomic instructions.
func (r rivals) contend(c *threadBlock) bool {
	return c.space == GlobalSpace && (r == theHost || r == otherBlocks && c.grid.device.options.Jobs > 1)
}

// atomicOperation decodes atom and red.
func atomicOperation(b *builder) {
	if b.has("async") {
		reduceAsync(b)
		return
	}
	name, space, count := b.choice("add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"), b.takeSpace(), b.takeVector()
	t := b.takeType(atomicTypes[name]...)
	others := b.blockRivals()
	if b.takeScope() == "sys" {
		others = theHost
	}
	b.takeCoherence("relaxed", "acquire", "release", "acq_rel")
	b.has("noftz")
	var results, seconds []value
	next := 0
	if b.syntax.Opcode == "atom" {
		results, next = b.data(0, count, t, b.write), 1
	}
	at, firsts := b.address(next, space), b.data(next+1, count, t, b.read)
	if next += 2; name == "cas" {
		seconds, next = b.data(next, count, t, b.read), next+1
	}
	if b.takeCacheHints() {
		b.src(next, ptx.B64)
	}
	direction := Reduction
	if !b.emitting {
		b.note.atomic = &atomicNote{at.mayBeGlobal(), !t.Float() && slices.Contains(commutingOperations, name)}
	} else if b.note.polls {
		direction = Atomic
	}
	at.use.Coherent = true
	move := atomicMover(atomicUpdate(name, t), results, firsts, seconds, others)
	if t == ptx.B128 {
		move = exchange128(results, firsts, seconds)
	} else if name == "add" && count == 1 && (t == ptx.U32 || t == ptx.S32) {
		move = addWords(results, firsts[0], others)
	}
	if s := b.newSite(at, direction, count*t.Bytes(), move, false); s != nil {
		s.operands = firsts
		b.runSite(s)
	}
}

func atomicUpdate(name string, t ptx.Type) update {
	if t.Float() {
		return floatUpdate(name, t)
	}
	switch name {
	case "add":
		return func(old, x, _ uint64, _ Space) uint64 { return old + x }
	case "min", "max":
		wantsMax := name == "max"
		return func(old, x, _ uint64, _ Space) uint64 { return either(less(extend(old, t), x, t) == wantsMax, x, old) }
	case "and":
		return func(old, x, _ uint64, _ Space) uint64 { return old & x }
	case "or":
		return func(old, x, _ uint64, _ Space) uint64 { return old | x }
	case "xor":
		return func(old, x, _ uint64, _ Space) uint64 { return old ^ x }
	case "inc":
		return func(old, x, _ uint64, _ Space) uint64 { return either(old >= x, 0, old+1) }
	case "dec":
		return func(old, x, _ uint64, _ Space) uint64 { return either(old == 0 || old > x, x, old-1) }
	case "cas":
		return func(old, x, y uint64, _ Space) uint64 { return either(old == x, y, old) }
	}
	return func(_, x, _ uint64, _ Space) uint64 { return x }
}

func either(condition bool, yes, no uint64) uint64 {
	if condition {
		return yes
	}
	return no
}

// floatUpdate follows the H100, whose L2 has adders of its own while shared memory uses the SM's.
func floatUpdate(name string, t ptx.Type) update {
	format := formatOf(t)
	switch t {
	case ptx.F32:
		return func(old, x, _ uint64, space Space) uint64 {
			return uint64(fp.Add32(uint32(old), uint32(x), space == GlobalSpace))
		}
	case ptx.F64:
		return func(old, x, _ uint64, space Space) uint64 {
			if space == GlobalSpace && (format.IsNaN(x) || format.IsNaN(old)) {
				return either(format.IsNaN(x), x, old)
			}
			return format.Add(fp.Nearest, x, old)
		}
	}
	f := map[string]func(fp.Mode, uint64, uint64) uint64{"add": format.Add, "min": format.Min, "max": format.Max}[name]
	return func(old, x, _ uint64, _ Space) uint64 {
		return f(fp.Nearest, old>>16, x>>16)<<16 | f(fp.Nearest, old&0xFFFF, x&0xFFFF)
	}
}

// atomicMover applies an update lane by lane.
//
//go:noinline
func atomicMover(apply update, results, firsts, seconds []value, others rivals) mover {
	size := firsts[0].t.Bytes()
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		c := w.block
		s, space := &c.lanes, c.space
		shared := others.contend(c)
		for i, first := range firsts {
			if w.read(first, &s.in[0]); seconds != nil {
				w.read(seconds[i], &s.in[1])
			}
			for left := mask; left != 0; left &= left - 1 {
				lane := firstLane(left)
				word := unsafe.Add(at, int(shape.Offsets[lane])+i*size)
				for done := false; !done; {
					s.out[lane] = loadWordOf(word, size)
					done = replaceWord(word, size, s.out[lane], apply(s.out[lane], s.in[0][lane], s.in[1][lane], space), shared)
				}
			}
			if results != nil {
				w.write(results[i], &s.out, mask)
			}
		}
	}
}

// addWords is atomicMover for counters, which are most of what atomics are used for.
//
//go:noinline
func addWords(results []value, addend value, others rivals) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		c := w.block
		shared := others.contend(c)
		addends, olds := w.row(addend), &c.lanes.words
		if results != nil {
			olds = w.row(results[0])
		}
		for ; mask != 0; mask &= mask - 1 {
			lane := firstLane(mask)
			if word, x := (*uint32)(unsafe.Add(at, shape.Offsets[lane])), addends[lane]; shared {
				olds[lane] = atomic.AddUint32(word, x) - x
			} else {
				olds[lane], *word = *word, *word+x
			}
		}
	}
}

func loadWordOf(word unsafe.Pointer, size int) uint64 {
	switch size {
	case 2:
		return uint64(*(*uint16)(word))
	case 4:
		return uint64(atomic.LoadUint32((*uint32)(word)))
	}
	return atomic.LoadUint64((*uint64)(word))
}

// replaceWord reports whether the word still held old, which is in doubt only if it is shared with rivals.
func replaceWord(word unsafe.Pointer, size int, old, next uint64, shared bool) bool {
	switch {
	case shared && size == 2:
		within := uintptr(word) % 4
		whole, shift := (*uint32)(unsafe.Add(word, -int(within))), 8*within
		rest := atomic.LoadUint32(whole) &^ (0xFFFF << shift)
		return atomic.CompareAndSwapUint32(whole, rest|uint32(old)<<shift, rest|uint32(uint16(next))<<shift)
	case shared && size == 4:
		return atomic.CompareAndSwapUint32((*uint32)(word), uint32(old), uint32(next))
	case shared:
		return atomic.CompareAndSwapUint64((*uint64)(word), old, next)
	case size == 2:
		*(*uint16)(word) = uint16(next)
	case size == 4:
		*(*uint32)(word) = uint32(next)
	default:
		*(*uint64)(word) = next
	}
	return true
}

// exchange128 is exch on a .b128, or cas if there are seconds.
func exchange128(results, firsts, seconds []value) mover {
	return func(w *warp, at unsafe.Pointer, shape *simd.Shape, mask uint32) {
		for ; mask != 0; mask &= mask - 1 {
			lane := firstLane(mask)
			word := (*[2]uint64)(unsafe.Add(at, shape.Offsets[lane]))
			old, first := *word, [2]uint64{w.lane(firsts[0], lane), w.lane(firsts[1], lane)}
			if seconds == nil {
				*word = first
			} else if old == first {
				*word = [2]uint64{w.lane(seconds[0], lane), w.lane(seconds[1], lane)}
			}
			for i, d := range results {
				w.setLane(d, lane, old[i])
			}
		}
	}
}
