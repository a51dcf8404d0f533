package functional

import (
	"slices"

	"github.com/warpsim/warpsim/functional/internal/ptx"
	"github.com/warpsim/warpsim/functional/internal/simd"
)

const noRegister = -1

// dataFlow says how an instruction of a checked kernel passes on the doubt about values from unwritten memory. Where a
// result may not depend on such a value, it is taken not to: a correct kernel must give no report.
type dataFlow struct {
	guard   guard
	guarded int32
	sources []flowSource
	results []int32
	rule    flowRule
	// addresses are the base registers of its accesses, and data the registers that a load or store moves, in order.
	addresses, data []int32
	// updates marks an atomic that depends on what memory holds, and decides an instruction that lanes may part at.
	updates, decides bool
	// firstLaneOnly marks a matrix instruction. Of those, only the first element of each operand is followed.
	firstLaneOnly, firstResultOnly bool
}

type flowSource struct {
	register int32
	value    value
}

// flowRule returns the lanes whose results are in doubt, given those of each source.
type flowRule func(w *warp, sources []flowSource, doubted []uint32) uint32

// beginDataFlow emits the action that follows the current instruction, for endDataFlow to describe.
func (b *builder) beginDataFlow() {
	b.flow = nil
	if b.emitting && b.module.device.options.Check {
		b.flow = new(dataFlow)
		b.run(b.flow.follow)
	}
}

func (b *builder) endDataFlow() {
	f, in := b.flow, b.description
	if f == nil {
		return
	}
	f.guard, f.guarded, f.decides = b.guard, registerOf(in.Guard), b.note.end != fallsThrough
	f.firstLaneOnly = in.Class == Matrix || in.Op == "wmma" || in.Op == "ldmatrix" || in.Op == "stmatrix"
	f.firstResultOnly = f.firstLaneOnly || in.Op == "shfl"
	f.updates = in.Op == "red" || in.Op == "atom" && !slices.Contains(in.Modifiers, "exch")
	for _, use := range in.Memory {
		if in.Class == Memory && use.Direction != Prefetch {
			f.addresses = append(f.addresses, registerOf(use.Base))
		}
	}
	for i, operand := range b.described {
		switch {
		case operand.written:
			f.results = append(f.results, registerOf(operand.Operand))
		case !f.firstLaneOnly || i == 0 || b.described[i-1].position != operand.position:
			f.sources = append(f.sources, b.flowSource(operand.Operand))
		}
	}
	if len(in.Memory) > 0 {
		f.data = b.movedRegisters()
	} else {
		f.rule = flowRuleOf(in)
	}
}

func registerOf(operand Operand) int32 {
	if operand.Kind != Register {
		return noRegister
	}
	return int32(operand.Value)
}

func (b *builder) flowSource(operand Operand) flowSource {
	switch operand.Kind {
	case Register:
		r := &b.registers[operand.Value]
		return flowSource{int32(operand.Value), value{ref: r.ref, t: r.t}}
	case Immediate:
		return flowSource{noRegister, value{literal: true, bits: operand.Value}}
	}
	return flowSource{noRegister, value{literal: true, bits: 1}}
}

// movedRegisters returns the registers that stand for the bytes of each lane's access, in equal parts.
func (b *builder) movedRegisters() (data []int32) {
	in, use := b.description, b.description.Memory[0]
	for _, operand := range b.described {
		if use.Direction == Load && operand.written || use.Direction == Store && operand.position == 1 {
			data = append(data, registerOf(operand.Operand))
		}
	}
	switch {
	case len(data) == 0 || in.Class == Async:
	case b.flow.firstLaneOnly:
		return data[:1]
	case in.Op != "ld" && in.Op != "ldu" && in.Op != "st":
	case in.Types[0] == "b128" || len(data)*ptx.TypeNamed(in.Types[0]).Bytes() == use.Bytes: // not if some go to "_"
		return data
	}
	return nil
}

func flowRuleOf(in *Instruction) flowRule {
	float := slices.ContainsFunc(in.Types, func(name string) bool { return ptx.TypeNamed(name).Float() })
	switch op := in.Op; {
	case op == "selp":
		return selectedSource
	case op == "shfl":
		return shuffledSource(in.Modifiers[slices.IndexFunc(in.Modifiers, func(m string) bool { return shuffles[m] != nil })])
	case op == "and" || !float && (op == "mul" || op == "mad"):
		return unlessAbsorbed(false)
	case op == "or" && in.Types[0] == "pred":
		return unlessAbsorbed(true)
	case op == "mov" || op == "prmt" || op == "bfi" || op == "shf" || op == "lop3" || op == "slct" || op == "or",
		op == "cvt" && len(in.Src) > 1, in.Class == Compare && len(in.Src) > 2:
		return everySource
	case in.Class <= Convert || in.Class == Matrix:
		return anySource
	}
	return nil
}

func anySource(_ *warp, _ []flowSource, doubted []uint32) (lanes uint32) {
	for _, source := range doubted {
		lanes |= source
	}
	return lanes
}

// everySource serves instructions that pack their sources side by side, or pick among them.
func everySource(_ *warp, _ []flowSource, doubted []uint32) uint32 {
	lanes := uint32(allLanes)
	for _, source := range doubted {
		lanes &= source
	}
	return lanes
}

func selectedSource(w *warp, sources []flowSource, doubted []uint32) uint32 {
	first := sources[2].notZero(w)
	return doubted[2] | doubted[0]&first | doubted[1]&^first
}

// unlessAbsorbed serves operations whose result a sure zero, or a sure true, among their first two sources settles.
func unlessAbsorbed(truth bool) flowRule {
	return func(w *warp, sources []flowSource, doubted []uint32) uint32 {
		lanes := doubted[0] | doubted[1]
		for i := range 2 {
			lanes &^= (sources[i].notZero(w) ^ -uint32(bit(!truth))) &^ doubted[i]
		}
		return lanes | anySource(w, nil, doubted[2:])
	}
}

func shuffledSource(mode string) flowRule {
	return func(w *warp, sources []flowSource, doubted []uint32) (lanes uint32) {
		var offsets, controls simd.Row
		for lane := range Lanes {
			offsets[lane], controls[lane] = uint32(sources[1].lane(w, lane)), uint32(sources[2].lane(w, lane))
		}
		var r route
		r.plan(mode, &offsets, &controls)
		for lane, source := range r.sources {
			lanes |= doubted[0] >> source & 1 << lane
		}
		return lanes
	}
}

func (s flowSource) lane(w *warp, lane int) uint64 {
	if s.value.literal {
		return s.value.bits
	}
	return w.lane(s.value, lane)
}

func (s flowSource) notZero(w *warp) (lanes uint32) {
	for lane := range Lanes {
		lanes |= uint32(bit(s.lane(w, lane) != 0)) << lane
	}
	return lanes
}

// follow runs before the instruction, with the lanes that reach it whatever its guard says.
func (f *dataFlow) follow(w *warp, mask uint32) {
	if f.decides {
		w.requireSure(f.guarded, mask, "the condition")
	}
	if f.guard.present {
		mask = w.passing(f.guard, mask)
	}
	for _, register := range f.addresses {
		w.requireSure(register, mask, "the address")
	}
	result := f.doubt(w)
	for _, register := range f.results {
		r := &w.doubts.registers[register]
		if r.lanes &^= mask; result.lanes&mask != 0 {
			r.lanes, r.from = r.lanes|result.lanes&mask, result.from
		}
		if f.firstResultOnly {
			result.lanes = 0
		}
	}
}

func (f *dataFlow) doubt(w *warp) (result doubt) {
	inDoubt := func(s flowSource) bool { return s.register != noRegister && w.doubts.registers[s.register].lanes != 0 }
	if f.rule == nil || !slices.ContainsFunc(f.sources, inDoubt) {
		return doubt{}
	}
	doubted := make([]uint32, len(f.sources))
	for i, source := range f.sources {
		if inDoubt(source) {
			doubted[i], result.from = w.doubts.registers[source.register].lanes, w.doubts.registers[source.register].from
		}
	}
	if result.lanes = f.rule(w, f.sources, doubted); f.firstLaneOnly {
		result.lanes &= 1
	}
	return result
}

func (w *warp) requireSure(register int32, mask uint32, use string) {
	if register != noRegister && w.doubts.registers[register].lanes&mask != 0 {
		w.faultOnDoubt(register, firstLane(w.doubts.registers[register].lanes&mask), use)
	}
}
