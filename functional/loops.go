package functional

import "slices"

// findPollingLoops marks the head of each loop that reads what another thread may be writing.
func (d *decoder) findPollingLoops(f *function, graph flow, liveIn map[int32][]int32) {
	polls := func(n note) bool { return n.polls || n.awaitsPhase }
	if !d.mayExecute(f, polls) {
		return
	}
	for head, live := range liveIn {
		body := loopBody(graph, head)
		var instructions []int32
		loop := &pollingLoop{contains: map[int32]bool{}}
		for _, node := range body {
			loop.contains[f.entry+node] = true
			for i := d.kernel.Blocks[f.entry+node].First; i < d.kernel.Blocks[f.entry+node].End; i++ {
				instructions = append(instructions, i)
			}
		}
		if !d.anyExecutes(instructions, polls) {
			continue
		}
		d.program.communicates = d.program.communicates || d.anyExecutes(instructions, func(n note) bool { return n.polls })
		loop.sleeps = d.anyExecutes(instructions, func(n note) bool { return n.sleeps })
		deciding := d.decidingRegisters(instructions)
		for _, id := range live {
			if deciding[id] && slices.ContainsFunc(instructions, func(i int32) bool { return slices.Contains(d.notes[i].writes, id) }) {
				loop.carried = append(loop.carried, value{ref: d.registers[id].ref, t: d.registers[id].t})
			}
		}
		d.program.blocks[f.entry+head].loop, d.program.polls = loop, true
	}
}

// mayExecute reports whether a function, or one that it calls, has an instruction of some kind.
func (d *decoder) mayExecute(f *function, kind func(note) bool) bool {
	return f.reaches(func(g *function) bool { return slices.ContainsFunc(d.notes[g.first:][:len(g.code)], kind) })
}

func (d *decoder) anyExecutes(instructions []int32, kind func(note) bool) bool {
	return slices.ContainsFunc(instructions, func(i int32) bool {
		return kind(d.notes[i]) || slices.ContainsFunc(d.notes[i].callees, func(g *function) bool { return d.mayExecute(g, kind) })
	})
}

// loopBody returns the nodes on a cycle that a backward edge to head closes, and that stays out of any loop around it.
func loopBody(graph flow, head int32) (body []int32) {
	ahead := make([]bool, len(graph.successors))
	postorder(graph.successors, head, ahead)
	seen := make([]bool, len(graph.successors))
	for node := range seen {
		seen[node] = !ahead[node]
	}
	seen[head] = true
	closed := false
	for _, from := range graph.predecessors[head] {
		if from >= head && ahead[from] {
			if closed = true; !seen[from] {
				body = append(body, postorder(graph.predecessors, from, seen)...)
			}
		}
	}
	if !closed {
		return nil
	}
	return append(body, head)
}

// decidingRegisters returns those that can affect where a loop goes or what it accesses. A count of attempts or a
// growing delay is not among them.
func (d *decoder) decidingRegisters(instructions []int32) map[int32]bool {
	deciding := map[int32]bool{}
	for size := -1; size != len(deciding); {
		size = len(deciding)
		for _, i := range slices.Backward(instructions) {
			n, class := &d.notes[i], d.kernel.Instructions[i].Class
			matters := n.end != fallsThrough || class == Memory || class == Async || class == Collective || len(n.writes) == 0 && class == Move
			if matters || slices.ContainsFunc(n.writes, func(id int32) bool { return deciding[id] }) {
				for _, id := range n.reads {
					deciding[id] = true
				}
			}
		}
	}
	return deciding
}
