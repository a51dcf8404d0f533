package lower

import (
	"cmp"
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// mergeAccesses joins a block's adjacent accesses to shared or local memory into vectors.
func (l *lowering) mergeAccesses(b int32) {
	// run holds accesses of one direction that can pass each other.
	var run []*op
	flush := func() {
		l.mergeRun(run)
		run = run[:0]
	}
	ops := l.blockOps(b)
	for i := range ops {
		o := &ops[i]
		if o.dead {
			continue
		}
		if use := o.Memory; o.access != None && use.Space == tracefmt.Constant {
			if l.loadsUniformConstant(o) && (len(run) == 0 || run[0].Memory.Direction == tracefmt.Load) {
				run = append(run, o)
			}
		} else if o.access != None && use.Space != tracefmt.Global {
			plain := (use.Space == tracefmt.Shared || use.Space == tracefmt.Local) && use.Direction <= tracefmt.Store &&
				!use.Coherent && o.guard == None && o.Class == tracefmt.Memory && (o.Op == "ld" || o.Op == "st")
			if len(run) > 0 && (use.Direction != run[0].Memory.Direction || use.Coherent) {
				flush()
			}
			if plain {
				run = append(run, o)
			}
		}
		// A register with several definitions may be the base or the data of an access in the run.
		if o.Class == tracefmt.Fence || o.Class >= tracefmt.Matrix || slices.ContainsFunc(o.dst, func(r int32) bool {
			return l.registers[r].definitions > 1 && slices.ContainsFunc(run, func(a *op) bool {
				return slices.Contains(a.src, registerOperand(r))
			})
		}) {
			flush()
		}
	}
	flush()
}

func compareBases(a, b *op) int {
	x, y := a.src[0], b.src[0]
	return cmp.Or(cmp.Compare(a.Memory.Space, b.Memory.Space), cmp.Compare(x.kind, y.kind),
		cmp.Compare(x.register, y.register), cmp.Compare(x.bits, y.bits))
}

func (l *lowering) mergeRun(run []*op) {
	slices.SortStableFunc(run, func(a, b *op) int {
		return cmp.Or(compareBases(a, b), cmp.Compare(a.offset, b.offset))
	})
	for len(run) > 0 {
		n := l.vectorLength(run)
		if n > 1 {
			l.merge(run[:n])
		}
		run = run[n:]
	}
}

// vectorLength returns how many of the sorted accesses fill the widest aligned vector that starts with the first.
func (l *lowering) vectorLength(run []*op) int {
	first := run[0]
	aligned := l.aligned.of(first.src[0]).plus(lowBits{vectorBits, uint8(first.offset)}).zeros()
	length, bytes := 1, first.bytes
	for i := 1; i < len(run) && aligned > 0 && first.bytes >= 4; i++ {
		if compareBases(first, run[i]) != 0 || run[i].offset != first.offset+int64(bytes) {
			break
		}
		if bytes += run[i].bytes; bytes > 1<<aligned {
			break
		}
		if bytes&(bytes-1) == 0 {
			length = i + 1
		}
	}
	return length
}

// merge leaves one access in place of the parts: the earliest load, or the latest store.
func (l *lowering) merge(parts []*op) {
	byPlace := func(a, b *op) int { return cmp.Compare(a.index, b.index) }
	place := slices.MinFunc(parts, byPlace)
	if place.Memory.Direction == tracefmt.Store {
		place = slices.MaxFunc(parts, byPlace)
	}
	whole := *parts[0]
	for _, part := range parts[1:] {
		whole.dst, whole.src = append(whole.dst, part.dst...), append(whole.src, part.src[1:]...)
		whole.bytes += part.bytes
	}
	for _, part := range parts {
		part.dead = true
	}
	*place = whole
}

// pairZeros clears a block's registers two at a time, where it clears one after another.
func (l *lowering) pairZeros(b int32) {
	var first *op
	for ops, i := l.blockOps(b), 0; i < len(ops); i++ {
		switch o := &ops[i]; {
		case o.dead:
		case !o.isCopy || o.guard != None || len(o.dst) != 1 || len(o.src) != 1 ||
			o.src[0] != constant(0) || l.registers[o.dst[0]].words == 0:
			first = nil
		case l.registers[o.dst[0]].words == 2:
			o.become("<zeros>")
		case first == nil:
			first = o
		default:
			first.dst, o.dead = append(first.dst, o.dst...), true
			first.become("<zeros>")
			first = nil
		}
	}
}
