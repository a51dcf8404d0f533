package lower

import "github.com/warpsim/warpsim/tracefmt"

// promoteLocals keeps local variables in registers, if no address of one is computed or leaves the function.
func (l *lowering) promoteLocals() {
	var accesses []*op
	for i := range l.ops {
		switch o := &l.ops[i]; {
		case o.dead:
		case o.Op == "cvta" && o.has("local"):
			return
		case o.access != None && o.Memory.Space == tracefmt.Local:
			if o.src[0].kind != immediate || o.Memory.Coherent || len(o.dst)+len(o.src) != 2 {
				return
			}
			accesses = append(accesses, o)
		}
	}
	type variable struct {
		function string
		address  int64
	}
	registers := map[variable]int32{}
	for _, o := range accesses {
		v := variable{l.kernel.Blocks[o.block].Function, int64(o.src[0].bits) + o.offset}
		r, known := registers[v]
		if !known {
			r = l.newRegister(uint8(o.bytes+3) / 4)
			registers[v] = r
		}
		if len(o.dst) > 0 {
			l.replace(o, registerOperand(r))
			continue
		}
		l.replace(o, o.src[1])
		o.dst = append(o.dst, r)
		l.registers[r].definitions++
		l.registers[r].definition = o.index
	}
	if accesses != nil {
		l.findLoopWrites()
	}
}
