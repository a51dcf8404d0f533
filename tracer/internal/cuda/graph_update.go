package cuda

import "slices"

const errUpdateFailure status = 910

// updateOutcome is a cudaGraphExecUpdateResultInfo.
type updateOutcome struct {
	result     updateResult
	node, from handle
}

type updateResult uint32

const (
	updated updateResult = iota
	updateFailed
	topologyChanged
	kindChanged
	functionChanged
	parametersChanged
	updateUnsupported
	functionChangeUnsupported
	attributesChanged
)

func init() {
	runtimeAPI.add(calls{"cudaGraphExecUpdate": updateExecutable})
	driverAPI.add(calls{
		"cuGraphExecUpdate_v2": updateExecutable,
		"cuGraphExecUpdate": func(c *call, x, g handle, errorNode ptr[handle], result ptr[updateResult]) {
			outcome := c.update(c.executableGraph(x), c.graph(g))
			errorNode.setIfGiven(c, outcome.node)
			result.setIfGiven(c, outcome.result)
			require(outcome.result == updated, errUpdateFailure)
		},
	})
	addToBoth(calls{
		"GraphNodeSetEnabled": func(c *call, h, n handle, enabled uint32) {
			x := c.executableGraph(h)
			c.switchable(x, n).disabled, x.plan = enabled == 0, nil
		},
		"GraphNodeGetEnabled": func(c *call, h, n handle, out ptr[int32]) {
			out.set(c, oneIf(!c.switchable(c.executableGraph(h), n).disabled))
		},
	})
}

// copyIn returns an executable graph's copy of a node of the graph that it was made from.
func (c *call) copyIn(x *executable, h handle) *node {
	n := x.copies[c.node(h)]
	require(n != nil, errInvalidValue)
	return n
}

func (c *call) switchable(x *executable, h handle) *node {
	n := c.copyIn(x, h)
	require(n.kind() <= fillNode, errInvalidValue)
	return n
}

func (c *call) setInExecutable(h, original handle, what content) {
	x := c.executableGraph(h)
	n := c.copyIn(x, original)
	require(n.kind() == what.kind() && n.kind() != allocationNode && n.kind() != freeNode, errInvalidValue)
	what = c.inherit(what, n.content)
	if result := c.compareNodes(n, &node{content: what}).result; result != updated {
		require(n.child == nil, errUpdateFailure)
		fail(errInvalidValue)
	}
	c.adopt(n, what)
	x.plan = nil
}

func updateExecutable(c *call, x, g handle, out ptr[updateOutcome]) {
	outcome := c.update(c.executableGraph(x), c.graph(g))
	out.setIfGiven(c, outcome)
	require(outcome.result == updated, errUpdateFailure)
}

// update gives an executable graph all the parameters of a graph of the same shape, or none.
func (c *call) update(x *executable, g *graph) updateOutcome {
	if g != x.source && g.executables > 0 && g.managesMemory() {
		return updateOutcome{result: updateUnsupported}
	}
	outcome := c.compareGraphs(x.graph, g)
	if outcome.result == updated {
		c.adoptGraph(x.graph, g)
		x.plan = nil
	}
	return outcome
}

// pairNodes matches the nodes of two graphs as CUDA does: those that nothing depends on in their order, and then the
// dependencies of each matched pair in theirs.
func pairNodes(old, fresh *graph) (twins map[*node]*node, failure updateOutcome) {
	leaves := func(g *graph) []*node {
		return slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return len(n.after) > 0 })
	}
	oldLeaves, pending := leaves(old), leaves(fresh)
	if len(old.nodes) != len(fresh.nodes) || len(oldLeaves) > len(pending) {
		return nil, updateOutcome{result: topologyChanged}
	}
	if len(oldLeaves) < len(pending) {
		return nil, updateOutcome{topologyChanged, pending[len(oldLeaves)].handle, 0}
	}
	twins, taken := map[*node]*node{}, map[*node]bool{}
	for i, n := range pending {
		twins[n] = oldLeaves[i]
	}
	for ; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if len(n.before) != len(twins[n].before) {
			return nil, updateOutcome{topologyChanged, n.handle, 0}
		}
		for i, e := range n.before {
			was := twins[n].before[i]
			if twins[e.from] == nil && !taken[was.from] {
				twins[e.from], taken[was.from], pending = was.from, true, append(pending, e.from)
			}
			if twins[e.from] != was.from || e.data != was.data {
				return nil, updateOutcome{topologyChanged, n.handle, e.from.handle}
			}
		}
	}
	if len(twins) != len(fresh.nodes) { // the rest are in a cycle
		return nil, updateOutcome{result: topologyChanged}
	}
	return twins, updateOutcome{}
}

func (c *call) compareGraphs(old, fresh *graph) updateOutcome {
	twins, outcome := pairNodes(old, fresh)
	for i := 0; outcome.result == updated && i < len(fresh.nodes); i++ {
		outcome = c.compareNodes(twins[fresh.nodes[i]], fresh.nodes[i])
	}
	return outcome
}

// compareNodes says whether a node of an executable graph can take another's parameters.
func (c *call) compareNodes(old, fresh *node) updateOutcome {
	if old.kind() != fresh.kind() {
		return updateOutcome{kindChanged, fresh.handle, 0}
	}
	switch w := fresh.work.(type) {
	case nil:
		if old.condition != nil && old.condition.form != fresh.condition.form {
			return updateOutcome{parametersChanged, fresh.handle, 0}
		}
		return c.compareGraphs(old.child, fresh.child)
	case *launchWork:
		if w.launch.Cooperative != workOf[*launchWork](old).launch.Cooperative {
			return updateOutcome{attributesChanged, fresh.handle, 0}
		}
	case *copyWork:
		if was := workOf[*copyWork](old); c.directionChanged(was, w) ||
			was.size != w.size && max(was.size.height, was.size.depth, w.size.height, w.size.depth) > 1 {
			return updateOutcome{parametersChanged, fresh.handle, 0}
		}
	case *fillWork:
		if was := workOf[*fillWork](old); max(was.size.height, w.size.height) > 1 &&
			(was.size != w.size || was.to.pitch != w.to.pitch || len(was.pattern) != len(w.pattern)) {
			return updateOutcome{parametersChanged, fresh.handle, 0}
		}
	}
	return updateOutcome{}
}

// directionChanged reports whether an end of a copy has moved between the host and the device. It cannot tell for
// memory that has been freed since.
func (p *process) directionChanged(was, now *copyWork) bool {
	moved := func(was, now place) bool {
		before := p.allocations.find(was.address)
		return before != nil && before.onDevice() != p.allocations.find(now.address).onDevice()
	}
	return moved(was.from, now.from) || moved(was.to, now.to)
}

// adopt gives a node the parameters that compareNodes has accepted.
func (c *call) adopt(n *node, what content) {
	if n.child != nil {
		n.condition = what.condition
		c.adoptGraph(n.child, what.child)
	} else {
		n.content = what
	}
}

func (c *call) adoptGraph(old, fresh *graph) {
	twins, _ := pairNodes(old, fresh)
	for _, n := range fresh.nodes {
		c.adopt(twins[n], n.content)
	}
	held := fresh.holdObjects()
	c.releaseObjects(old)
	old.objects = held
}
