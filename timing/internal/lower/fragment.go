package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// expandFragment makes the code of wmma.load or wmma.store: the lane's address, and the accesses that the trace has.
func (l *lowering) expandFragment(o *op, code *[]inst) {
	p, uses := productOf(o), o.Instruction.Memory
	loads := uses[0].Direction == tracefmt.Load
	rows, columns, across := p.M, p.N, o.has("col")
	if o.has("a") {
		columns = p.K
	} else if o.has("b") {
		rows, across = p.K, o.has("row")
	}
	sources := l.sources(o, false)
	data := o.dst
	count := max(1, rows*columns*min(32, p.Input.Bits())/32/tracefmt.Lanes)
	if !loads {
		data = sources[1:]
	}
	stride := operand{kind: immediate}
	if loads && len(o.src) > 1 || len(data) > count && !loads {
		stride = o.src[len(o.src)-1]
	}
	count = min(count, len(data))
	byRows := uses[0].Space == tracefmt.Shared && uses[0].Bytes == 16 && (o.has("a") || o.has("b"))
	transposes := across && p.Input.Bits() == 16 && !byRows && l.target.Architecture >= turing
	address := l.laneAddress(o, code, sources[0], stride)
	first := address
	for i, use := range uses {
		registers := data[i*count/len(uses) : max((i+1)*count/len(uses), min(count, i*count/len(uses)+1))]
		if i > 0 && i%2 == 1 && stride.kind != immediate && (i == 1 || use.Bytes == 1 || across) {
			address = l.temporary(o, code, "IMAD.WIDE", first)
		}
		opcode := accessOpcodes[use.Space][use.Direction]
		if byRows && l.target.Architecture >= turing {
			opcode = named("LDSM")
		}
		var access *inst
		switch {
		case !loads && transposes:
			access = l.add(o, code, opcode, nil, address, l.temporary(o, code, "MOVM", registers...))
		case !loads:
			access = l.add(o, code, opcode, nil, append([]int32{address}, registers...)...)
		case transposes || use.Bytes == 1:
			loaded := l.temporariesLike(registers)
			l.add(o, code, opcode, loaded, address)
			if transposes {
				l.add(o, code, named("MOVM"), registers, loaded...)
			} else if i%4 == 0 {
				l.add(o, code, opAlias, registers, loaded...)
			} else {
				l.add(o, code, named("PRMT"), registers, slices.Concat(loaded, registers)...)
			}
			access = &(*code)[len(*code)-2]
		default:
			access = l.add(o, code, opcode, registers, address)
		}
		access.memory, access.use = o, uint8(i)
	}
	// PTX's fragments of f16 hold each element twice.
	for i := count; i < len(o.dst); i++ {
		l.registers[o.dst[i]].words = 0
		l.add(o, code, opAlias, o.dst[i:i+1], o.dst[i%count])
	}
}

// laneAddress adds a lane's place in a fragment to its base. Fragments of one stride share that place.
func (l *lowering) laneAddress(o *op, code *[]inst, base int32, stride operand) int32 {
	lane := int32(None)
	for _, name := range []string{"S2R", "SHF", "LOP3", "IMAD.SHL"} {
		in := newInst(named(name), o.index)
		if lane != None {
			in.src = []int32{lane}
		}
		lane = l.place(o, placeKey{code: in.opcode, value: operand{kind: immediate, bits: laneBank}}, in, 1)
	}
	if l.isStable(stride) {
		in := newInst(named("IMAD"), o.index)
		in.src = []int32{lane}
		lane = l.place(o, placeKey{code: in.opcode, value: stride}, in, 1)
	} else {
		lane = l.temporary(o, code, "IMAD", lane, stride.register)
	}
	if o.Memory.Space != tracefmt.Shared {
		return l.temporary(o, code, "LEA.HI", base, l.temporary(o, code, "LEA.CC", base, lane))
	}
	if key := (placeKey{code: named("LEA"), value: o.src[0]}); l.isStable(o.src[0]) && base != None {
		in := newInst(key.code, o.index)
		in.src = []int32{base, lane}
		return l.place(o, key, in, 1)
	}
	return l.temporary(o, code, "LEA", base, lane)
}
