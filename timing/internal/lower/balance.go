package lower

// balancePipes moves additions, moves and shifts to the multiplier while that has less to do than the ALU.
func (l *lowering) balancePipes(b int32) {
	body := l.blocks[b].body
	excess := 0
	for i := range body {
		switch in := &body[i]; {
		case in.unit == FMA || in.unit == FMAHeavy:
			excess--
		case in.unit == ALU && in.balanced == nil && in.opcode != opAlias:
			excess++
		}
	}
	for i := range body {
		switch in := &body[i]; {
		case in.balanced != nil && excess > 0:
			in.opcode, excess = in.balanced, excess-1
		case in.balanced != nil:
			excess++
		}
	}
}
