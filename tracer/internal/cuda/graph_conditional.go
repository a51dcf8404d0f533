package cuda

import (
	"encoding/binary"
	"errors"

	"github.com/warpsim/warpsim/tracefmt"
)

// condition chooses the body that a conditional node runs. Its handle is the address of its value, which kernels store
// to. The node's child is a graph that the program never sees, with a child node for each body.
type condition struct {
	value *allocation
	// initial is the value at the start of each launch, or nil to keep the last.
	initial []byte
	// form is set, and taken with it, by the one node that may use the condition.
	form  conditionalForm
	taken bool
}

// conditionalForm is a cudaGraphConditionalNodeType.
type conditionalForm uint32

const (
	ifForm conditionalForm = iota
	whileForm
	switchForm
)

// conditionalParams is a cudaConditionalNodeParams.
type conditionalParams struct {
	condition handle
	form      conditionalForm
	count     uint32
	bodies    uint64
}

const conditionBytes = 4

func init() {
	runtimeAPI.add(calls{"cudaGraphConditionalHandleCreate": createCondition})
	driverAPI.add(calls{"cuGraphConditionalHandleCreate": func(c *call, out ptr[handle], g, x handle, initial, flags uint32) {
		c.contextOrCurrent(x)
		createCondition(c, out, g, initial, flags)
	}})
}

func createCondition(c *call, out ptr[handle], g handle, initial, flags uint32) {
	const assignDefault = 1
	c.graph(g)
	require(flags <= assignDefault, errInvalidValue)
	k := &condition{value: c.allocations.find(c.allocate(conditionBytes))}
	if flags == assignDefault {
		k.initial = binary.LittleEndian.AppendUint32(nil, initial)
	}
	c.graphObjects().conditions.put(handle(k.value.address), k)
	out.set(c, handle(k.value.address))
}

func (c *call) addConditionalNode(at newNode, given ptr[conditionalParams]) {
	const mostCases = 1 << 16
	p := given.get(c)
	k := c.graphObjects().conditions.valid(p.condition)
	most := map[conditionalForm]uint32{ifForm: 2, whileForm: 1, switchForm: mostCases}[p.form]
	require(!k.taken && p.count >= 1 && p.count <= most, errInvalidValue)
	k.form, k.taken = p.form, true
	bodies := &graph{}
	for range p.count {
		bodies.addNode(content{child: &graph{}}, nil)
	}
	n := c.insert(at.graph, content{child: bodies, condition: k}, at.dependencies)
	var list []handle
	for _, body := range n.child.nodes {
		list = append(list, body.child.handle)
	}
	var err error
	p.bodies, err = c.connection.Keep(bytesOf(list))
	must(err)
	given.set(c, p)
	at.out.set(c, n.handle)
}

func (g *graph) conditions() (all []*condition) {
	for n := range g.all {
		if n.condition != nil {
			all = append(all, n.condition)
		}
	}
	return all
}

// checkBodies fails if a conditional node holds work that needs the host.
func (c *call) checkBodies(g *graph) {
	isAllowed := func(n *node) bool {
		kind := n.kind()
		return kind <= fillNode || kind == childNode || kind == emptyNode || kind == conditionalNode
	}
	for n := range g.all {
		if n.condition != nil && !n.child.walk(isAllowed) {
			c.reject(errInvalidValue, errors.New("a conditional node's body may hold only kernels, copies, memsets and graphs"))
		}
	}
}

func (k *condition) begin() { copy(k.value.buffer.Data, k.initial) }

// conditionalWork is a conditional node of an executable graph.
type conditionalWork struct {
	*condition
	bodies []*plan
}

func (c *call) planConditional(n *node) conditionalWork {
	w := conditionalWork{condition: n.condition}
	for _, body := range n.child.nodes {
		w.bodies = append(w.bodies, c.newPlan(&executable{graph: body.child, last: noOperation}))
	}
	return w
}

func (w conditionalWork) run(p *process, order tracefmt.Order) int {
	last := p.mark(order)
	for again := true; again && p.working(); again = w.form == whileForm {
		body := uint64(binary.LittleEndian.Uint32(w.value.buffer.Data))
		if w.form != switchForm {
			body = uint64(oneIf(body == 0))
		}
		if body >= uint64(len(w.bodies)) {
			break
		}
		last = w.bodies[body].run(p, tracefmt.Order{Stream: order.Stream})
	}
	return last
}
