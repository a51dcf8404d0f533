package functional

import (
	"cmp"
	"maps"
	"slices"
)

// joinPoint is a block where lanes meet again, if they stay within a number of nested loops.
type joinPoint struct{ block, nesting int32 }

// findJoins sets where lanes that part at each block meet again: at its immediate post-dominator. Edges that only lead
// out of the function do not count, or one early return would keep the other lanes apart to the end.
func (d *decoder) findJoins(f *function, graph flow) {
	exit := int32(len(graph.successors))
	leaves := func(node int32) bool {
		b := &d.program.blocks[f.entry+node]
		return len(graph.successors[node]) == 0 && (b.length == 1 || b.end == traps)
	}
	edges := make([][]int32, exit+1)
	for node, successors := range graph.successors {
		if edges[node] = successors; len(successors) > 1 {
			edges[node] = slices.DeleteFunc(slices.Clone(successors), leaves)
		}
		if len(edges[node]) == 0 {
			edges[node] = []int32{exit}
		}
	}
	back := reversed(edges)
	// A loop that only those edges leave now never ends. Its last block stands in for its way out.
	seen := make([]bool, exit+1)
	postorder(back, exit, seen)
	for node := exit - 1; node >= 0; node-- {
		if !seen[node] {
			back[exit], edges[node] = append(back[exit], node), append(slices.Clone(edges[node]), exit)
			postorder(back, node, seen)
		}
	}
	for node, join := range dominators(back, edges, exit)[:exit] {
		// Lanes that may only leave need no join: the others would have to wait for nothing.
		if kept := len(edges[node]); join != exit && (kept > 1 || kept == len(graph.successors[node])) {
			if b := &d.program.blocks[f.entry+int32(node)]; b.end != exits && b.end != returns {
				b.joins = []joinPoint{{block: f.entry + join}}
			}
		}
	}
	d.findJoinsInLoops(f, graph)
}

// findJoinsInLoops adds, for each branch that a break can follow, where the lanes that stay in the loop meet again, as
// the assembler does. Their post-dominator lies after the loop, and would keep them apart for all its iterations.
func (d *decoder) findJoinsInLoops(f *function, graph flow) {
	blocks := d.program.blocks[f.entry:f.endBlock]
	for _, body := range naturalLoops(graph) {
		within := make(map[int32]int32, len(body))
		for i, node := range body {
			within[node] = int32(i)
			blocks[node].nesting++
		}
		// The end of an iteration stands in for the head as a target.
		end := int32(len(body))
		edges := make([][]int32, end+1)
		for i, node := range body {
			for _, next := range graph.successors[node] {
				if to, inside := within[next]; inside {
					edges[i] = append(edges[i], cmp.Or(to, end))
				}
			}
		}
		for i, join := range dominators(reversed(edges), edges, end)[:end] {
			b, at := &blocks[body[i]], f.entry+body[join%end]
			if len(edges[i]) > 1 && !slices.ContainsFunc(b.joins, func(j joinPoint) bool { return j.block == at }) {
				b.joins = append(b.joins, joinPoint{at, blocks[body[0]].nesting})
			}
		}
	}
}

// naturalLoops returns the nodes of each loop, its head first. A loop comes before those inside it.
func naturalLoops(graph flow) [][]int32 {
	dominator := dominators(graph.successors, graph.predecessors, 0)
	rank := make([]int, len(dominator))
	for i, node := range postorder(graph.successors, 0, make([]bool, len(dominator))) {
		rank[node] = i
	}
	latches := map[int32][]int32{}
	for node, successors := range graph.successors {
		for _, head := range successors {
			above := int32(node)
			for above != noBlock && rank[above] < rank[head] {
				above = dominator[above]
			}
			if above == head && dominator[node] != noBlock {
				latches[head] = append(latches[head], int32(node))
			}
		}
	}
	var loops [][]int32
	seen := make([]bool, len(dominator))
	for node, above := range dominator {
		seen[node] = above == noBlock
	}
	for _, head := range slices.SortedFunc(maps.Keys(latches), func(a, b int32) int { return rank[b] - rank[a] }) {
		body := []int32{head}
		seen[head] = true
		for _, latch := range latches[head] {
			if !seen[latch] {
				body = append(body, postorder(graph.predecessors, latch, seen)...)
			}
		}
		for _, node := range body {
			seen[node] = false
		}
		loops = append(loops, body)
	}
	return loops
}
