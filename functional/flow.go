package functional

import "slices"

// flow is a function's control-flow graph. Its nodes are the function's basic blocks, counted from 0.
type flow struct{ successors, predecessors [][]int32 }

func (d *decoder) splitIntoBlocks(f *function) {
	notes := d.notes[f.first:][:len(f.code)]
	starts := make([]bool, len(notes)+1)
	starts[0] = true
	for i, n := range notes {
		starts[i] = starts[i] || n.startsBlock
		starts[i+1] = starts[i+1] || n.end != fallsThrough
		for _, label := range n.labels {
			starts[label] = true
		}
	}
	k := d.kernel
	f.entry, f.blockAt = int32(len(k.Blocks)), make([]int32, len(notes))
	for i := range notes {
		if starts[i] {
			k.Blocks = append(k.Blocks, BasicBlock{First: f.first + int32(i), Function: f.name})
		}
		k.Blocks[len(k.Blocks)-1].End, f.blockAt[i] = f.first+int32(i)+1, int32(len(k.Blocks)-1)
	}
	f.endBlock = int32(len(k.Blocks))
	for id := f.entry; id < f.endBlock; id++ {
		info := &k.Blocks[id]
		last, next := info.End-1, id+1
		n := &d.notes[last]
		if goesOn := n.end == fallsThrough || n.end == calls || n.end >= arrives; goesOn || f.code[last-f.first].Guard != nil {
			info.Successors = append(info.Successors, next)
		}
		for _, label := range n.labels {
			if !slices.Contains(info.Successors, f.blockAt[label]) {
				info.Successors = append(info.Successors, f.blockAt[label])
			}
		}
		d.program.blocks = append(d.program.blocks,
			block{length: uint64(info.End - info.First), last: last, end: n.end, next: next})
	}
}

func (d *decoder) flowOf(f *function) flow {
	successors := make([][]int32, f.endBlock-f.entry)
	for node := range successors {
		for _, id := range d.kernel.Blocks[f.entry+int32(node)].Successors {
			successors[node] = append(successors[node], id-f.entry)
		}
	}
	return flow{successors, reversed(successors)}
}

func reversed(edges [][]int32) [][]int32 {
	back := make([][]int32, len(edges))
	for from, targets := range edges {
		for _, to := range targets {
			back[to] = append(back[to], int32(from))
		}
	}
	return back
}

// postorder returns the nodes that can be reached from root and were not yet seen, each after those that it leads to.
func postorder(edges [][]int32, root int32, seen []bool) (order []int32) {
	type visit struct{ node, edge int32 }
	seen[root] = true
	for stack := []visit{{root, 0}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if int(top.edge) == len(edges[top.node]) {
			order, stack = append(order, top.node), stack[:len(stack)-1]
			continue
		}
		next := edges[top.node][top.edge]
		if top.edge++; !seen[next] {
			seen[next], stack = true, append(stack, visit{next, 0})
		}
	}
	return order
}

// dominators returns each node's immediate dominator, or noBlock if root does not lead to it. It is the iteration of
// Cooper, Harvey and Kennedy.
func dominators(edges, back [][]int32, root int32) []int32 {
	order := postorder(edges, root, make([]bool, len(edges)))
	rank, dominator := make([]int, len(edges)), slices.Repeat([]int32{noBlock}, len(edges))
	for i, node := range order {
		rank[node] = i
	}
	common := func(a, b int32) int32 {
		for a != b {
			if rank[a] > rank[b] {
				a, b = b, a
			}
			a = dominator[a]
		}
		return a
	}
	dominator[root] = root
	for changed := true; changed; {
		changed = false
		for _, node := range slices.Backward(order[:len(order)-1]) {
			found := int32(noBlock)
			for _, from := range back[node] {
				switch {
				case dominator[from] == noBlock:
				case found == noBlock:
					found = from
				default:
					found = common(found, from)
				}
			}
			changed = changed || dominator[node] != found
			dominator[node] = found
		}
	}
	return dominator
}
