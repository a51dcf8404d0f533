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
	const longest, ticksPerNanosecond = 1_000_000, 2
	duration := b.src(0, b.takeType(ptx.U32))
	b.run(func(w *warp, mask uint32) {
		w.block.slept += ticksPerNanosecond * min(w.lane(duration, firstLane(mask)), longest)
	})
}

// monitorEvent decodes pmevent, which only a profiler can see.
func monitorEvent(b *builder) {
	b.has("mask")
	b.immediate(0)
}

func call(b *builder) {
	b.has("uni")
	site, next := &callSite{caller: b.function.routine}, 0
	if b.operand(0).Kind == ptx.List {
		site.results, next = b.slots(0, true), 1
	}
	target := b.operand(next)
	if next+1 < b.operandCount() && b.syntax.Operands[next+1].Kind == ptx.List {
		site.arguments = b.slots(next+1, false)
	}
	if f := b.lookUp(target).Function; f == nil {
		b.operand(b.operandCount() - 1) // the prototype or list of targets says no more than the arguments do
		b.callIndirectly(site, b.src(next, b.pointerType()))
	} else if !f.Defined() {
		b.callExternal(f.Name, site)
		return
	} else if f.Entry || !site.fits(f) {
		b.refuse("the arguments and results do not match the .func %s on line %d", f.Name, f.Line)
	} else {
		site.direct = b.mayCall(f)
	}
	b.note.end, b.block.call = calls, site
}

// slots takes a list of arguments or results.
func (b *builder) slots(position int, written bool) (slots []slot) {
	for _, item := range b.operand(position).Items {
		v, t := b.lookUp(item).Variable, ptx.B64
		if v != nil && v.Space == ptx.Reg {
			t = v.Type
		}
		switch offset, inFrame := b.function.offsets[v]; {
		case inFrame && v.Space == ptx.Param:
			slots = append(slots, slot{b.framePointer(), true, offset, int(v.Size())})
		case written:
			slots = append(slots, slot{value: b.write(item, t), bytes: t.Bytes()})
		default:
			if item.Value.Kind == ptx.Single {
				t = ptx.B32
			}
			slots = append(slots, slot{value: b.read(item, t), bytes: t.Bytes()})
		}
	}
	return slots
}

// fits reports whether a call has the arguments of a function, and its results or none.
func (s *callSite) fits(f *ptx.Function) bool {
	same := func(s slot, v *ptx.Variable) bool {
		return int64(s.bytes) == v.Size() || v.Count == 0 || !s.inFrame && v.Size() <= 8
	}
	return slices.EqualFunc(s.arguments, f.Params, same) && (s.results == nil || slices.EqualFunc(s.results, f.Returns, same))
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
	if strings.HasPrefix(name, "__nv_") {
		b.refuse("%s is not defined: link libdevice into the module (with clang, -Xclang -mlink-builtin-bitcode)", name)
	}
	b.refuse("%s is declared, but this file does not define it", name)
}
