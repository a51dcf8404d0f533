package cuda

import "slices"

const errLossyQuery status = 402

func init() {
	addEdgeCall("GraphAddDependencies", addEdges,
		func(c *call, g handle, from, to ptr[handle], n uint64) { addEdges(c, g, from, to, 0, n) })
	addEdgeCall("GraphRemoveDependencies", removeEdges,
		func(c *call, g handle, from, to ptr[handle], n uint64) { removeEdges(c, g, from, to, 0, n) })
	addEdgeCall("GraphGetEdges", getEdges,
		func(c *call, g handle, from, to ptr[handle], n ptr[uint64]) { getEdges(c, g, from, to, 0, n) })
	addEdgeCall("GraphNodeGetDependencies", getDependencies,
		func(c *call, h handle, out ptr[handle], n ptr[uint64]) { getDependencies(c, h, out, 0, n) })
	addEdgeCall("GraphNodeGetDependentNodes", getDependents,
		func(c *call, h handle, out ptr[handle], n ptr[uint64]) { getDependents(c, h, out, 0, n) })
}

// addEdgeCall adds a call that took on edge data under the suffix _v2, which the runtime of CUDA 13 dropped.
func addEdgeCall(name string, withData, without handler) {
	addToBoth(calls{name + "_v2": withData})
	runtimeAPI.add(calls{"cuda" + name: withData, "cuda" + name + "@12": without})
	driverAPI.add(calls{"cu" + name: without})
}

// readDependencies reads a list of a graph's nodes, each with the data of its edge if there is any.
func (c *call) readDependencies(g *graph, nodes ptr[handle], data ptr[edgeData], count uint64) []dependency {
	list := nodes.list(c, count)
	dependencies := make([]dependency, count)
	for i, h := range list {
		dependencies[i].node = c.nodeIn(g, h)
	}
	if data == 0 {
		return dependencies
	}
	for i, d := range data.list(c, count) {
		const lastPort, lastKind = 2, 1
		require(d.fromPort <= lastPort && d.toPort == 0 && d.kind <= lastKind && d.reserved == [5]uint8{}, errInvalidValue)
		require(d == edgeData{} || dependencies[i].node.kind() == kernelNode, errInvalidValue)
		dependencies[i].data = d
	}
	return dependencies
}

// distinctDependencies is readDependencies for one node, which cannot depend on another twice.
func (c *call) distinctDependencies(g *graph, nodes ptr[handle], data ptr[edgeData], count uint64) []dependency {
	dependencies, seen := c.readDependencies(g, nodes, data, count), map[*node]bool{}
	for _, d := range dependencies {
		require(!seen[d.node], errInvalidValue)
		seen[d.node] = true
	}
	return dependencies
}

func edgeBetween(from, to *node) *edge {
	if i := slices.IndexFunc(to.before, func(e *edge) bool { return e.from == from }); i >= 0 {
		return to.before[i]
	}
	return nil
}

func addEdges(c *call, h handle, from, to ptr[handle], data ptr[edgeData], count uint64) {
	g := c.graph(h)
	sources, targets := c.readDependencies(g, from, data, count), c.readDependencies(g, to, 0, count)
	seen := map[[2]*node]bool{}
	for i, source := range sources {
		pair := [2]*node{source.node, targets[i].node}
		require(pair[0] != pair[1] && !seen[pair] && edgeBetween(pair[0], pair[1]) == nil, errInvalidValue)
		seen[pair] = true
	}
	for i, source := range sources {
		g.connect(source.node, targets[i].node, source.data)
	}
}

func removeEdges(c *call, h handle, from, to ptr[handle], data ptr[edgeData], count uint64) {
	g := c.graph(h)
	require(count == 0 || !g.managesMemory(), errNotSupported)
	targets := c.readDependencies(g, to, 0, count)
	var gone []*edge
	for i, source := range c.readDependencies(g, from, data, count) {
		e := edgeBetween(source.node, targets[i].node)
		require(e != nil && e.data == source.data, errInvalidValue)
		gone = append(gone, e)
	}
	g.disconnect(gone...)
}

func getEdges(c *call, h handle, from, to ptr[handle], data ptr[edgeData], count ptr[uint64]) {
	require((from == 0) == (to == 0), errInvalidValue)
	var edges []*edge
	for _, n := range c.graph(h).nodes {
		edges = append(edges, n.after...)
	}
	c.giveEdges(edges, from, to, data, count)
}

func getDependencies(c *call, h handle, from ptr[handle], data ptr[edgeData], count ptr[uint64]) {
	c.giveEdges(c.node(h).before, from, 0, data, count)
}

func getDependents(c *call, h handle, to ptr[handle], data ptr[edgeData], count ptr[uint64]) {
	c.giveEdges(c.node(h).after, 0, to, data, count)
}

// giveEdges fills those lists that are not null.
func (c *call) giveEdges(edges []*edge, from, to ptr[handle], data ptr[edgeData], count ptr[uint64]) {
	if from == 0 && to == 0 {
		require(data == 0, errInvalidValue)
		count.set(c, uint64(len(edges)))
		return
	}
	var sources, targets []handle
	var details []edgeData
	for _, e := range edges {
		require(data != 0 || e.data == edgeData{}, errLossyQuery)
		sources, targets, details = append(sources, e.from.handle), append(targets, e.to.handle), append(details, e.data)
	}
	room := count.get(c)
	if from != 0 {
		fillRoom(c, from, room, sources)
	}
	if to != 0 {
		fillRoom(c, to, room, targets)
	}
	if data != 0 {
		fillRoom(c, data, room, details)
	}
	count.set(c, min(room, uint64(len(edges))))
}
