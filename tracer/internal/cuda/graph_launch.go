package cuda

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// executable is a graph that can be launched: a copy of the program's graph, with a plan for running it.
type executable struct {
	source, graph *graph
	flags         uint64
	// copies finds a node by the program's node that it was made from.
	copies map[*node]*node
	// plan is nil after a change. Launches that are still queued keep the one that they had.
	plan *plan
	// lanes are the streams that branches are recorded in, and last the operation that ended the latest launch.
	lanes []int
	last  int
}

const (
	freeOnLaunch = 1 << iota
	uploadAtOnce
	launchFromDevice
	useNodePriority
)

// instantiateParams is a cudaGraphInstantiateParams.
type instantiateParams struct {
	flags        uint64
	_, errorNode handle
	result       uint32
}

func init() {
	addToBoth(calls{
		"GraphInstantiateWithFlags":  instantiateWithFlags,
		"GraphInstantiateWithParams": instantiateWithParams,
		"GraphExecGetFlags":          func(c *call, h handle, out ptr[uint64]) { out.set(c, c.executableGraph(h).flags) },
		"GraphExecDestroy":           destroyExecutable,
		"GraphLaunch":                launchGraph,
		"GraphUpload": func(c *call, h, s handle) {
			c.executableGraph(h)
			c.stream(s)
		},
	})
	runtimeAPI.add(calls{"cudaGraphInstantiate": instantiateWithFlags})
	driverAPI.add(calls{
		"cuGraphInstantiate cuGraphInstantiate_v2": func(c *call, out ptr[handle], g handle) { instantiateWithFlags(c, out, g, 0) },
	})
}

func (c *call) executableGraph(h handle) *executable { return c.graphObjects().executables.valid(h) }

func instantiateWithFlags(c *call, out ptr[handle], h handle, flags uint64) {
	require(flags&uploadAtOnce == 0, errInvalidValue)
	out.set(c, c.instantiate(c.graph(h), flags))
}

func instantiateWithParams(c *call, out ptr[handle], h handle, given ptr[instantiateParams]) {
	const succeeded, failed, badStructure = 0, 1, 2
	params, g := given.get(c), c.graph(h)
	if params.errorNode, params.result = 0, failed; !g.acyclic() {
		params.result = badStructure
	}
	given.set(c, params)
	out.set(c, c.instantiate(g, params.flags))
	params.result = succeeded
	given.set(c, params)
}

func (g *graph) acyclic() bool {
	_, ok := g.sorted()
	return ok && !slices.ContainsFunc(g.nodes, func(n *node) bool { return n.child != nil && !n.child.acyclic() })
}

func (c *call) instantiate(g *graph, flags uint64) handle {
	require(flags < 2*useNodePriority && g.acyclic(), errInvalidValue)
	if flags&launchFromDevice != 0 {
		c.unsupported("graphs that are launched from the device")
	}
	require(g.executables == 0 || !g.isUnique(), errNotSupported)
	c.checkBodies(g)
	g.executables++
	x := &executable{source: g, graph: g.clone(), flags: flags & freeOnLaunch, copies: map[*node]*node{}, last: noOperation}
	for n := range x.graph.all {
		x.copies[n.original] = n
	}
	return c.graphObjects().executables.add(c, x)
}

func destroyExecutable(c *call, h handle) {
	x := c.executableGraph(h)
	c.graphObjects().executables.remove(h)
	x.source.executables--
	c.discard(x.graph)
}

func launchGraph(c *call, h, s handle) {
	x, stream := c.executableGraph(h), c.stream(s)
	if x.plan == nil {
		x.plan = c.newPlan(x)
		x.plan.conditions = x.graph.conditions()
	}
	if !c.submit(stream, x.plan) || !x.plan.usesEvents || !c.busy(stream) {
		return
	}
	end := c.schedule(&job{stream: stream, run: func() {}})
	for _, step := range x.plan.steps {
		if record, ok := step.work.(eventRecord); ok {
			record.event.latest = end
		}
	}
}

// plan is the work of a launch. Steps run one at a time, but each is recorded as waiting only for those that it depends
// on, so that a replay may overlap them.
type plan struct {
	executable *executable
	steps      []step
	// laneEnds has the last step of each lane. Lane 0 is the stream of the launch.
	laneEnds   []int
	usesEvents bool
	memory     []*graphMemory
	// conditions take their initial values as a launch begins. The plan of a conditional node's body has none.
	conditions []*condition
}

// step follows the steps in after, or else the start of the launch. The one before it in its lane is among them.
type step struct {
	work  work
	after []int
	lane  int
}

func (c *call) newPlan(x *executable) *plan {
	p := &plan{executable: x}
	p.addGraph(c, x.graph, nil)
	for len(x.lanes) < len(p.laneEnds)-1 {
		x.lanes = append(x.lanes, c.newStream(nonBlocking, 0).id)
	}
	return p
}

// addGraph adds a graph's nodes after some steps, and returns the steps that end it.
func (p *plan) addGraph(c *call, g *graph, start []int) (leaves []int) {
	nodes, _ := g.sorted()
	if len(nodes) == 0 {
		return start
	}
	stepOf := make(map[*node]int, len(nodes))
	for _, n := range nodes {
		var after []int
		for _, e := range n.before {
			after = append(after, stepOf[e.from])
		}
		if after == nil {
			after = start
		}
		w := n.work
		switch {
		case n.condition != nil:
			w = c.planConditional(n)
		case n.child != nil:
			w, after = markerWork{}, p.addGraph(c, n.child, after)
		case n.disabled:
			w = markerWork{}
		}
		if stepOf[n] = p.addStep(w, after); len(n.after) == 0 {
			leaves = append(leaves, stepOf[n])
		}
	}
	return leaves
}

// addStep continues the lowest lane that ends with one of the step's dependencies, or else starts a lane.
func (p *plan) addStep(w work, after []int) int {
	index, lane := len(p.steps), len(p.laneEnds)
	for _, earlier := range after {
		if l := p.steps[earlier].lane; p.laneEnds[l] == earlier {
			lane = min(lane, l)
		}
	}
	if lane == len(p.laneEnds) {
		p.laneEnds = append(p.laneEnds, 0)
	}
	p.steps, p.laneEnds[lane] = append(p.steps, step{w, after, lane}), index
	switch w := w.(type) {
	case eventRecord, eventWait:
		p.usesEvents = true
	case *graphMemory:
		p.memory = append(p.memory, w)
	}
	return index
}

func (w *plan) run(p *process, order tracefmt.Order) int {
	x := w.executable
	w.freeLeftovers(p)
	for _, k := range w.conditions {
		k.begin()
	}
	if x.last != noOperation { // launches of one graph never overlap
		order.After = append(order.After, x.last)
	}
	start := p.mark(order)
	operations := make([]int, len(w.steps))
	for i, s := range w.steps {
		if !p.working() {
			return noOperation
		}
		place := tracefmt.Order{Stream: order.Stream, After: recorded(operations, s.after)}
		if s.lane > 0 {
			place.Stream = x.lanes[s.lane-1]
		}
		if len(s.after) == 0 && start != noOperation {
			place.After = []int{start}
		}
		// A launch that is left out of the trace must still pass its dependencies on.
		if operations[i] = s.work.run(p, place); operations[i] == noOperation && start != noOperation {
			operations[i] = p.mark(place)
		}
	}
	x.last = p.mark(tracefmt.Order{Stream: order.Stream, After: recorded(operations, w.laneEnds)})
	return x.last
}

// freeLeftovers deals with memory that the previous launch allocated and nothing has freed.
func (w *plan) freeLeftovers(p *process) {
	for _, m := range w.memory {
		if m.backing == nil {
			continue
		}
		if w.executable.flags&freeOnLaunch == 0 {
			p.warn("a graph is launched again while its memory from %s is not freed: free it first, or instantiate the "+
				"graph with cudaGraphInstantiateFlagAutoFreeOnLaunch", m.name)
			fail(errInvalidValue)
		}
		m.free(p)
	}
}

func recorded(operations, steps []int) (found []int) {
	for _, i := range steps {
		if operations[i] != noOperation {
			found = append(found, operations[i])
		}
	}
	return found
}
