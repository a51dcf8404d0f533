package cuda

import "slices"

// graph is work with dependencies. The program edits one freely, and launches a copy of it: see executable.
type graph struct {
	handle handle
	// nodes and edges are in the order that they were made.
	nodes []*node
	edges []*edge
	// embedded marks the graph of a child node, which ends with that node.
	embedded bool
	// capture is set while streams are adding to the graph.
	capture *capture
	// executables counts those that exist of this graph.
	executables int
	objects     map[*userObject]int
}

type node struct {
	content
	handle        handle
	graph         *graph
	before, after []*edge
	// original is the node that this one is a copy of.
	original *node
	disabled bool
}

type edge struct {
	from, to *node
	data     edgeData
}

// edgeData is a cudaGraphEdgeData. It can let a kernel start early, which ours never do.
type edgeData struct {
	fromPort, toPort, kind uint8
	reserved               [5]uint8
}

// dependency is an edge to a node that is yet to be made.
type dependency struct {
	node *node
	data edgeData
}

// graphObjects are a context's.
type graphObjects struct {
	graphs      handles[graph]
	nodes       handles[node]
	executables handles[executable]
	userObjects handles[userObject]
	conditions  handles[condition]
}

func (p *process) graphObjects() *graphObjects { return stateOf[graphObjects](p) }

func (c *call) graph(h handle) *graph { return c.graphObjects().graphs.valid(h) }
func (c *call) node(h handle) *node   { return c.graphObjects().nodes.valid(h) }

func (c *call) nodeIn(g *graph, h handle) *node {
	n := c.node(h)
	require(n.graph == g, errInvalidValue)
	return n
}

func init() {
	addToBoth(calls{
		"GraphCreate": func(c *call, out ptr[handle], flags uint32) {
			require(flags == 0, errInvalidValue)
			out.set(c, c.publish(&graph{}).handle)
		},
		"GraphDestroy": func(c *call, h handle) {
			g := c.graph(h)
			require(!g.embedded, errInvalidValue)
			require(g.capture == nil, errIllegalState)
			c.discard(g)
		},
		"GraphClone": func(c *call, out ptr[handle], h handle) {
			g := c.graph(h)
			require(!g.isUnique(), errNotSupported)
			out.set(c, c.publish(g.clone()).handle)
		},
		"GraphNodeFindInClone": func(c *call, out ptr[handle], h, clone handle) {
			original, nodes := c.node(h), c.graph(clone).nodes
			i := slices.IndexFunc(nodes, func(n *node) bool { return n.original == original })
			require(i >= 0, errInvalidValue)
			out.set(c, nodes[i].handle)
		},
		"GraphDestroyNode": destroyNode,
		"GraphNodeGetType": func(c *call, h handle, out ptr[nodeKind]) { out.set(c, c.node(h).kind()) },
		"GraphGetNodes": func(c *call, h handle, out ptr[handle], count ptr[uint64]) {
			giveList(c, out, count, handlesOf(c.graph(h).nodes))
		},
		"GraphGetRootNodes": func(c *call, h handle, out ptr[handle], count ptr[uint64]) {
			roots := slices.DeleteFunc(slices.Clone(c.graph(h).nodes), func(n *node) bool { return len(n.before) > 0 })
			slices.Reverse(roots) // as CUDA lists them
			giveList(c, out, count, handlesOf(roots))
		},
	})
}

// publish gives the program handles for a graph and all that is in it.
func (c *call) publish(g *graph) *graph {
	g.handle = c.graphObjects().graphs.add(c, g)
	for _, n := range g.nodes {
		c.publishNode(n)
	}
	return g
}

func (c *call) publishNode(n *node) {
	if n.handle = c.graphObjects().nodes.add(c, n); n.child != nil {
		c.publish(n.child)
	}
}

// discard ends a graph's handles, if it has any, and its hold on user objects.
func (c *call) discard(g *graph) {
	delete(c.graphObjects().graphs.objects, g.handle)
	for _, n := range g.nodes {
		c.discardNode(n)
	}
	c.releaseObjects(g)
}

func (c *call) discardNode(n *node) {
	if delete(c.graphObjects().nodes.objects, n.handle); n.child != nil {
		c.discard(n.child)
	}
}

// addNode adds a node that has no handle yet.
func (g *graph) addNode(what content, dependencies []dependency) *node {
	n := &node{content: what, graph: g}
	g.nodes = append(g.nodes, n)
	for _, d := range dependencies {
		g.connect(d.node, n, d.data)
	}
	return n
}

func (g *graph) connect(from, to *node, data edgeData) {
	e := &edge{from, to, data}
	g.edges, from.after, to.before = append(g.edges, e), append(from.after, e), append(to.before, e)
}

func (g *graph) disconnect(gone ...*edge) {
	isGone := func(e *edge) bool { return slices.Contains(gone, e) }
	g.edges = slices.DeleteFunc(g.edges, isGone)
	for _, e := range gone {
		e.from.after, e.to.before = slices.DeleteFunc(e.from.after, isGone), slices.DeleteFunc(e.to.before, isGone)
	}
}

func destroyNode(c *call, h handle) {
	n := c.node(h)
	g := n.graph
	require(!g.managesMemory(), errNotSupported)
	require(g.capture == nil, errIllegalState)
	g.disconnect(slices.Concat(n.before, n.after)...)
	g.nodes = slices.DeleteFunc(g.nodes, func(other *node) bool { return other == n })
	c.discardNode(n)
}

// clone copies a graph and its children. The copy has no handles, and holds the same user objects.
func (g *graph) clone() *graph {
	twin := &graph{objects: g.holdObjects()}
	twins := make(map[*node]*node, len(g.nodes))
	for _, n := range g.nodes {
		what := n.content
		if what.child != nil {
			what.child = what.child.clone()
			what.child.embedded = true
		}
		twins[n] = twin.addNode(what, nil)
		twins[n].original = n
	}
	for _, e := range g.edges {
		twin.connect(twins[e.from], twins[e.to], e.data)
	}
	return twin
}

// isUnique reports whether a graph has state of its own, so that it cannot be copied or have two executables.
func (g *graph) isUnique() bool { return g.managesMemory() || len(g.conditions()) > 0 }

// all yields the nodes of a graph and of its children.
func (g *graph) all(yield func(*node) bool) { g.walk(yield) }

func (g *graph) walk(visit func(*node) bool) bool {
	return !slices.ContainsFunc(g.nodes, func(n *node) bool { return !visit(n) || n.child != nil && !n.child.walk(visit) })
}

// sorted puts each node after those that it depends on, and otherwise keeps their order. It reports false for a cycle.
func (g *graph) sorted() ([]*node, bool) {
	order := make([]*node, 0, len(g.nodes))
	waiting := make(map[*node]int, len(g.nodes))
	passed := make(map[*node]bool, len(g.nodes))
	for _, n := range g.nodes {
		waiting[n] += len(n.before)
		if passed[n] = true; waiting[n] > 0 {
			continue
		}
		order = append(order, n)
		for next := len(order) - 1; next < len(order); next++ {
			for _, e := range order[next].after {
				if waiting[e.to]--; waiting[e.to] == 0 && passed[e.to] {
					order = append(order, e.to)
				}
			}
		}
	}
	return order, len(order) == len(g.nodes)
}

func handlesOf(nodes []*node) []handle {
	list := make([]handle, len(nodes))
	for i, n := range nodes {
		list[i] = n.handle
	}
	return list
}

// giveList answers a query that gives a list's length if out is null, and otherwise fills the room that count says.
func giveList[T any](c *call, out ptr[T], count ptr[uint64], values []T) {
	if out != 0 {
		values = fillRoom(c, out, count.get(c), values)
	}
	count.set(c, uint64(len(values)))
}

// fillRoom writes the values that fit and zeros after them, and returns those values.
func fillRoom[T any](c *call, out ptr[T], room uint64, values []T) []T {
	filled := out.list(c, room)
	clear(filled)
	n := copy(filled, values)
	out.set(c, filled...)
	return values[:n]
}
