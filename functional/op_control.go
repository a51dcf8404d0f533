package functional

import (
	"slices"
	"strings"

	"github.com/warpsim/warpsim/functional/internal/ptx"
)

func (b *builder) label(name string) *ptx.Label {
	label := b.syntax.Scope.Lookup(name).Label
	if label == nil {
		b.refuse("there is no label %s", name)
	}
	return label
}

// goTo adds a label to the instruction's targets, and returns its block.
func (b *builder) goTo(name string) int32 {
	index := b.label(name).Index
	if !b.emitting {
		b.note.labels = append(b.note.labels, index)
		return noBlock
	}
	b.description.Targets = append(b.description.Targets, b.function.blockAt[index])
	return b.function.blockAt[index]
}

func branch(b *builder) {
	b.has("uni")
	b.note.end, b.block.target = branches, b.goTo(b.operand(0).Name)
}

func branchIndexed(b *builder) {
	b.choice("idx")
	b.has("uni")
	table := &branchTable{index: b.src(0, ptx.U32)}
	for _, name := range b.label(b.operand(1).Name).Targets {
		table.targets = append(table.targets, b.goTo(name))
	}
	b.note.end, b.block.table = branchesByTable, table
}

// leave decodes ret and exit.
func leave(b *builder) {
	b.has("uni")
	if b.note.end = returns; b.syntax.Opcode == "exit" || b.function.syntax.Entry {
		b.note.end, b.description.Class = exits, Exit
	}
}

// trap decodes trap, and brkpt, which is one where no debugger is attached.
func trap(b *builder) { b.note.end = traps }

// sleep only advances the clocks.
func sleep(b *builder) {
	const longest, longestBackOff, ticksPerNanosecond = 1_000_000, 1000, 2
	duration := b.src(0, b.takeType(ptx.U32))
	b.note.sleeps = true
	b.run(func(w *warp, mask uint32) {
		nanoseconds := min(w.lane(duration, firstLane(mask)), longest)
		if w.spin.loop != nil && w.spin.readTimer { // or the delay would feed on itself, and the last pass sleep longest
			nanoseconds = min(nanoseconds, longestBackOff)
		}
		w.block.slept += ticksPerNanosecond * nanoseconds
	})
}

// monitorEvent decodes pmevent, which only a profiler can see.
func monitorEvent(b *builder) {
	b.has("mask")
	b.immediate(0)
}

func call(b *builder) {
	b.has("uni")
	site, next := &callSite{caller: b.function.routine}, int(bit(b.operand(0).Kind == ptx.List))
	target, declared := b.operand(next), new(ptx.Function)
	if f := b.lookUp(target).Function; f != nil {
		declared = f
	}
	if next > 0 {
		site.results = b.slots(0, declared.Returns, b.write)
	}
	if next+1 < b.operandCount() && b.syntax.Operands[next+1].Kind == ptx.List {
		site.arguments = b.slots(next+1, declared.Params, b.read)
	}
	if f := b.lookUp(target).Function; f == nil {
		b.operand(b.operandCount() - 1) // the prototype or list of targets says no more than the arguments do
		b.callIndirectly(site, b.src(next, b.pointerType()))
	} else if !f.Defined() {
		b.callExternal(f.Name, site)
		return
	} else if f.Entry || !site.fits(f) {
		if last := len(f.Params) - 1; last >= 0 && f.Params[last].Unsized {
			b.refuse("the call does not match %s on line %d, whose array can have %d bytes",
				f.Name, f.Line, f.Params[last].Size())
		}
		b.refuse("the arguments and results do not match the .func %s on line %d", f.Name, f.Line)
	} else {
		site.direct = b.mayCall(f)
	}
	b.note.end, b.block.call = calls, site
}

// slots takes a list of arguments or results. A vector in registers has a slot for each element.
func (b *builder) slots(position int, declared []*ptx.Variable, use func(ptx.Operand, ptx.Type) value) (slots []slot) {
	for i, item := range b.operand(position).Items {
		v := b.lookUp(item).Variable
		if offset, inFrame := b.function.offsets[v]; inFrame && v.Space == ptx.Param {
			slots = append(slots, slot{b.framePointer(), true, offset, int(v.Size())})
			continue
		}
		var parts []ptx.Operand
		if v != nil && v.Type == ptx.B128 {
			parts = b.halves(item)
		} else {
			parts = b.elements(item, b.vectorSize(item))
		}
		for _, part := range parts {
			t := b.argumentType(part, declared[min(i, len(declared)):])
			slots = append(slots, slot{value: use(part, t), bytes: t.Bytes()})
		}
	}
	return slots
}

// argumentType returns a register's own type. Anything else has that of its declaration, the first of those given.
func (b *builder) argumentType(operand ptx.Operand, declared []*ptx.Variable) (t ptx.Type) {
	switch v := b.lookUp(operand).Variable; {
	case v != nil && v.Space == ptx.Reg:
		t, _ = scalarsOf(v)
	case len(declared) > 0 && declared[0].Count == 1:
		t, _ = scalarsOf(declared[0])
	case operand.Value.Kind == ptx.Single:
		t = ptx.B32
	default:
		t = ptx.B64
	}
	return t
}

// fits reports whether a call has the arguments of a function, and its results or none.
func (s *callSite) fits(f *ptx.Function) bool {
	return slotsFit(s.arguments, f.Params) && (s.results == nil || slotsFit(s.results, f.Returns))
}

func slotsFit(slots []slot, declared []*ptx.Variable) bool {
	for _, v := range declared {
		size, count := int(v.Size()), 1
		if v.Unsized {
			return len(slots) == 0 || len(slots) == 1 && slots[0].bytes <= size
		} else if v.Space == ptx.Reg {
			_, count = scalarsOf(v)
			size /= count
		}
		differs := func(s slot) bool { return s.bytes != size && (s.inFrame || size > 8) }
		if len(slots) < count || slices.ContainsFunc(slots[:count], differs) {
			return false
		}
		slots = slots[count:]
	}
	return len(slots) == 0
}

func (b *builder) mayCall(syntax *ptx.Function) *routine {
	f := b.decoder.function(syntax)
	if b.emitting {
		b.description.Targets = append(b.description.Targets, f.entry)
	} else {
		b.note.callees = append(b.note.callees, f)
	}
	return f.routine
}

func (b *builder) callIndirectly(site *callSite, pointer value) {
	site.pointer, site.callees = pointer, map[uint64]*routine{}
	for _, f := range b.module.pointedTo() {
		if site.fits(f) {
			site.callees[b.module.functionAddress(f)] = b.mayCall(f)
		}
	}
}

// pointedTo returns the functions whose address the module takes.
func (m *Module) pointedTo() []*ptx.Function {
	if m.addressTaken == nil {
		m.addressTaken = map[*ptx.Function]bool{}
		for _, v := range m.syntax.Variables {
			for _, item := range v.Initial {
				m.addressTaken[m.syntax.Globals.Lookup(item.Symbol).Function] = true
			}
		}
		for _, f := range m.syntax.Functions {
			m.findAddressesIn(f)
		}
	}
	return slices.DeleteFunc(slices.Clone(m.syntax.Functions), func(f *ptx.Function) bool {
		return !m.addressTaken[f] || f.Entry || !f.Defined()
	})
}

func (m *Module) findAddressesIn(f *ptx.Function) {
	if !f.Defined() {
		return
	}
	body, err := f.Body()
	if err != nil {
		return // that function cannot run, so no pointer comes from it
	}
	for _, in := range body.Instructions {
		for _, operand := range in.Operands {
			if in.Opcode != "call" && operand.Kind == ptx.Named {
				m.addressTaken[in.Scope.Lookup(operand.Name).Function] = true
			}
		}
	}
}

// callExternal decodes a call of a function that the module only declares.
func (b *builder) callExternal(name string, site *callSite) {
	if f, known := builtins[name]; known {
		b.callBuiltin(name, f, site)
		return
	}
	if strings.HasPrefix(name, "cuda") || strings.HasPrefix(name, "__cudaCDP") {
		b.refuse("%s is part of the device runtime: dynamic parallelism is not supported", name)
	}
	if strings.HasPrefix(name, "__nv_") {
		b.refuse("%s is not defined: link libdevice into the module (with clang, -Xclang -mlink-builtin-bitcode)", name)
	}
	b.refuse("%s is declared, but this file does not define it", name)
}
