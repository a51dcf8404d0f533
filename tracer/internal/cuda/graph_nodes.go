package cuda

import "cmp"

// nodeKind is a cudaGraphNodeType.
type nodeKind uint32

const (
	kernelNode nodeKind = iota
	copyNode
	fillNode
	hostNode
	childNode
	emptyNode
	waitNode
	recordNode
	signalSemaphoreNode
	waitSemaphoreNode
	allocationNode
	freeNode
	valuesNode
	conditionalNode
)

// content is what a node does: work or a child graph. It is never changed, only replaced, so copies may share it.
type content struct {
	work  work
	child *graph
	// condition makes the child a list of bodies to choose from.
	condition *condition
	// kernel, box, driverBox and fill are the program's own words for the work, where it gave them.
	kernel    *kernelDetails
	box       *copy3DParams
	driverBox *driverCopy
	fill      *fillParams
}

func (what content) kind() nodeKind {
	switch what.work.(type) {
	case nil:
		if what.condition != nil {
			return conditionalNode
		}
		return childNode
	case *launchWork:
		return kernelNode
	case *copyWork:
		return copyNode
	case *fillWork:
		return fillNode
	case hostWork:
		return hostNode
	case eventWait:
		return waitNode
	case eventRecord:
		return recordNode
	case *graphMemory:
		return allocationNode
	case freeWork:
		return freeNode
	case valuesWork:
		return valuesNode
	}
	return emptyNode
}

// newNode is where a call puts a node: the first four parameters of each call that adds one.
type newNode struct {
	out          ptr[handle]
	graph        *graph
	dependencies []dependency
}

func (c *call) prepareNode(out ptr[handle], h handle, after ptr[handle], data ptr[edgeData], count uint64) newNode {
	g := c.graph(h)
	require(out != 0, errInvalidValue)
	return newNode{out, g, c.distinctDependencies(g, after, data, count)}
}

func (at newNode) add(c *call, what content) {
	require(what.child != at.graph, errInvalidValue)
	at.out.set(c, c.insert(at.graph, what, at.dependencies).handle)
}

// insert adds a node to a graph that the program can see.
func (c *call) insert(g *graph, what content, dependencies []dependency) *node {
	if kind := what.kind(); kind == allocationNode || kind == freeNode {
		require(!g.embedded, errNotSupported)
	}
	if free, ok := what.work.(freeWork); ok {
		free.allocation.ofGraph.claimFree(g)
	}
	n := g.addNode(what.embedding(), dependencies)
	c.publishNode(n)
	return n
}

// embedding gives a node its own copy of a child graph.
func (what content) embedding() content {
	if what.child != nil {
		require(!what.child.isUnique(), errNotSupported)
		what.child = what.child.clone()
		what.child.embedded = true
	}
	return what
}

func (c *call) setContent(h handle, what content) {
	n := c.node(h)
	require(n.kind() == what.kind() && n.kind() != allocationNode && n.kind() != freeNode, errInvalidValue)
	old := n.content
	if n.content = c.inherit(what, old).embedding(); n.child != nil {
		c.publish(n.child)
		c.discard(old.child)
	}
}

// nodeReader reads a node's content from the parameters that follow those which say where it goes.
type nodeReader func(c *call, words [5]uint64) content

// single makes a nodeReader of a function that takes one handle or address.
func single[P ~uint64](read func(*call, P) content) nodeReader {
	return func(c *call, words [5]uint64) content { return read(c, P(words[0])) }
}

// pointed makes a nodeReader of a function that takes a structure.
func pointed[P any](read func(*call, P) content) nodeReader {
	return single(func(c *call, params ptr[P]) content { return read(c, params.get(c)) })
}

// nodeCalls returns the three calls that take a kind of node's content: to add a node, to set it, and to set it in an
// executable graph.
func nodeCalls(add, set, setInExecutable string, read nodeReader) calls {
	return calls{
		add: func(c *call, out ptr[handle], g handle, after ptr[handle], count, a, b, d, e, f uint64) {
			c.prepareNode(out, g, after, 0, count).add(c, read(c, [5]uint64{a, b, d, e, f}))
		},
		set: func(c *call, n handle, a, b, d, e, f uint64) { c.setContent(n, read(c, [5]uint64{a, b, d, e, f})) },
		setInExecutable: func(c *call, x, n handle, a, b, d, e, f uint64) {
			c.setInExecutable(x, n, read(c, [5]uint64{a, b, d, e, f}))
		},
	}
}

// paramsCalls is nodeCalls under the usual names, such as cudaGraphAddMemcpyNode1D for "cuda", "Memcpy" and "1D".
func paramsCalls(prefix, kind, suffix string, read nodeReader) calls {
	set := kind + "NodeSetParams" + suffix
	return nodeCalls(prefix+"GraphAdd"+kind+"Node"+suffix, prefix+"Graph"+set, prefix+"GraphExec"+set, read)
}

type hostParams struct{ function, data uint64 }

func init() {
	addToBoth(paramsCalls("", "Host", "", pointed(readHostNode)))
	addToBoth(paramsCalls("", "Memset", "", pointed(readFillNode)))
	addToBoth(nodeCalls("GraphAddChildGraphNode", "", "GraphExecChildGraphNodeSetParams", single(readChildNode)))
	addToBoth(nodeCalls("GraphAddEventRecordNode", "GraphEventRecordNodeSetEvent", "GraphExecEventRecordNodeSetEvent",
		single(readRecordNode)))
	addToBoth(nodeCalls("GraphAddEventWaitNode", "GraphEventWaitNodeSetEvent", "GraphExecEventWaitNodeSetEvent",
		single(readWaitNode)))
	addToBoth(calls{
		"GraphAddEmptyNode": func(c *call, out ptr[handle], g handle, after ptr[handle], count uint64) {
			c.prepareNode(out, g, after, 0, count).add(c, content{work: markerWork{}})
		},
		"GraphHostNodeGetParams": func(c *call, h handle, out ptr[hostParams]) {
			w := workOf[hostWork](c.node(h))
			out.set(c, hostParams{w.function, w.arguments[0]})
		},
		"GraphMemsetNodeGetParams": func(c *call, h handle, out ptr[fillParams]) {
			n := c.node(h)
			out.set(c, *cmp.Or(n.fill, workOf[*fillWork](n).params()))
		},
		"GraphChildGraphNodeGetGraph": func(c *call, h handle, out ptr[handle]) {
			require(c.node(h).kind() == childNode, errInvalidValue)
			out.set(c, c.node(h).child.handle)
		},
		"GraphEventRecordNodeGetEvent": func(c *call, h handle, out ptr[handle]) {
			out.set(c, c.events.keyOf(workOf[eventRecord](c.node(h)).event))
		},
		"GraphEventWaitNodeGetEvent": func(c *call, h handle, out ptr[handle]) {
			out.set(c, c.events.keyOf(workOf[eventWait](c.node(h)).event))
		},

		"GraphNodeSetParams": func(c *call, h handle, params ptr[anyNodeParams]) { c.setContent(h, c.readAnyNode(params)) },
		"GraphExecNodeSetParams": func(c *call, x, h handle, params ptr[anyNodeParams]) {
			c.setInExecutable(x, h, c.readAnyNode(params))
		},
	})
	addEdgeCall("GraphAddNode", addAnyNode,
		func(c *call, out ptr[handle], g handle, after ptr[handle], count uint64, params ptr[anyNodeParams]) {
			addAnyNode(c, out, g, after, 0, count, params)
		})
}

// workOf fails if a node is of another kind.
func workOf[W work](n *node) W {
	w, ok := n.work.(W)
	require(ok, errInvalidValue)
	return w
}

func readHostNode(c *call, p hostParams) content {
	return content{work: c.newHostWork(p.function, p.data)}
}

func readFillNode(c *call, p fillParams) content {
	w := c.newElementFill(p)
	require(!w.size.empty(), errInvalidValue)
	return content{work: w, fill: &p}
}

func (w *fillWork) params() *fillParams {
	var value [1]uint32
	element := uint64(copy(bytesOf(value[:]), w.pattern))
	return &fillParams{w.to.address, w.to.pitch, value[0], uint32(element), w.size.width / element, w.size.height * w.size.depth}
}

func readChildNode(c *call, child handle) content { return content{child: c.graph(child)} }

func readRecordNode(c *call, e handle) content {
	return content{work: eventRecord{c.events.valid(e), true}}
}

func readWaitNode(c *call, e handle) content {
	return content{work: eventWait{c.events.valid(e), true}}
}

// anyNodeParams is the start of a cudaGraphNodeParams. The parameters of the kind's own calls follow it.
type anyNodeParams struct {
	kind     nodeKind
	reserved [3]uint32
}

const nodeHeaderBytes = 16

func addAnyNode(c *call, out ptr[handle], g handle, after ptr[handle], data ptr[edgeData], count uint64,
	params ptr[anyNodeParams],
) {
	if at := c.prepareNode(out, g, after, data, count); params.get(c).kind == conditionalNode {
		c.addConditionalNode(at, ptr[conditionalParams](params+nodeHeaderBytes))
	} else {
		at.add(c, c.readAnyNode(params))
	}
}

func (c *call) readAnyNode(params ptr[anyNodeParams]) content {
	const copyFlagsBytes = 16
	header, rest, byDriver := params.get(c), uint64(params)+nodeHeaderBytes, c.library.api == driverAPI
	require(header.reserved == [3]uint32{} && header.kind <= conditionalNode, errInvalidValue)
	first := ptr[handle](rest).get(c)
	switch header.kind {
	case kernelNode:
		return readKernelNode(c, ptr[kernelParams](rest))
	case copyNode:
		if byDriver {
			return readDriverCopyNode(c, ptr[driverCopy](rest+copyFlagsBytes).get(c))
		}
		return readCopyNode(c, ptr[copy3DParams](rest+copyFlagsBytes).get(c))
	case fillNode:
		return readFillNode(c, ptr[fillParams](rest).get(c))
	case hostNode:
		return readHostNode(c, ptr[hostParams](rest).get(c))
	case childNode:
		if ptr[uint32](rest+8).get(c) != 0 {
			c.unsupported("moving a child graph into its parent")
		}
		return readChildNode(c, first)
	case waitNode:
		return readWaitNode(c, first)
	case recordNode:
		return readRecordNode(c, first)
	case allocationNode:
		return readAllocationNode(c, ptr[allocationParams](rest))
	case freeNode:
		return readFreeNode(c, uint64(first))
	case valuesNode:
		return readValuesNode(c, ptr[valuesParams](rest).get(c))
	case signalSemaphoreNode, waitSemaphoreNode:
		c.unsupported("nodes for external semaphores")
	case conditionalNode:
		c.unsupported("changing a conditional node")
	}
	return content{work: markerWork{}}
}
