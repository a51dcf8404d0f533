package cuda

import (
	"maps"

	"github.com/warpsim/warpsim/functional"
)

// kernelParams is a cudaKernelNodeParams. The driver's later versions have a CUkernel and a context after it.
type kernelParams struct {
	function    handle
	grid, block dim3
	sharedBytes uint32
	arguments   ptr[ptr[byte]]
	extra       ptr[uint64]
}

// kernelDetails are what a kernel node has beside its launch.
type kernelDetails struct {
	attributes map[int32]attributeValue
	// arguments is the list that the program was given when it asked for the node's parameters.
	arguments ptr[ptr[byte]]
}

func init() {
	runtimeAPI.add(paramsCalls("cuda", "Kernel", "", single(readKernelNode)))
	driverAPI.add(paramsCalls("cu", "Kernel", "", single(readKernelNode)))
	driverAPI.add(paramsCalls("cu", "Kernel", "_v2", single(readKernelNode)))
	driverAPI.add(calls{"cuGraphKernelNodeGetParams_v2": func(c *call, h handle, out ptr[kernelParams]) {
		getKernelParams(c, h, out)
		laterKernelParams(out).set(c, 0, c.currentContext().handleOrNull())
	}})
	addToBoth(calls{
		"GraphKernelNodeGetParams": getKernelParams,
		"GraphKernelNodeGetAttribute": func(c *call, h handle, id int32, out ptr[attributeValue]) {
			requireNodeAttribute(id)
			out.set(c, c.node(h).kernelAttributes()[id])
		},
		"GraphKernelNodeSetAttribute": func(c *call, h handle, id int32, value ptr[attributeValue]) {
			requireNodeAttribute(id)
			n := c.node(h)
			attributes := n.kernelAttributes()
			if attributes[id] = value.get(c); id == priorityAttribute {
				attributes[id] = attributeValue{uint32(clampPriority(int32(attributes[id][0])))}
			}
			n.content = c.withAttributes(n.content, attributes)
		},
		"GraphKernelNodeCopyAttributes": func(c *call, to, from handle) {
			n := c.node(to)
			require(n.kind() == kernelNode, errInvalidValue)
			n.content = c.withAttributes(n.content, c.node(from).kernelAttributes())
		},
	})
}

func laterKernelParams(params ptr[kernelParams]) ptr[handle] {
	const firstVersionBytes = 56
	return ptr[handle](params + firstVersionBytes)
}

func readKernelNode(c *call, given ptr[kernelParams]) content {
	p := given.get(c)
	if p.function == 0 && c.library.api == driverAPI {
		p.function = laterKernelParams(given).get(c)
	}
	f := c.function(p.function)
	size := shape{grid: p.grid.dim(), block: p.block.dim(), sharedBytes: uint64(p.sharedBytes)}
	params := c.readEitherArguments(f, p.arguments, p.extra)
	if f.ExplicitCluster && f.RequiredCluster == (functional.Dim{}) {
		size.cluster = functional.Dim{1, 1, 1} // until an attribute gives the size
	}
	return content{work: c.newLaunch(f, size, params)}
}

func dim3Of(d functional.Dim) dim3 { return dim3{uint32(d[0]), uint32(d[1]), uint32(d[2])} }

func getKernelParams(c *call, h handle, out ptr[kernelParams]) {
	n := c.node(h)
	w := workOf[*launchWork](n)
	if n.kernel == nil || n.kernel.arguments == 0 {
		n.kernel = &kernelDetails{n.kernelAttributes(), c.keepArguments(w)}
	}
	out.set(c, kernelParams{
		function: c.functions.keyOf(w.function), grid: dim3Of(w.launch.Grid), block: dim3Of(w.launch.Block),
		sharedBytes: uint32(w.launch.SharedBytes), arguments: n.kernel.arguments,
	})
}

// keepArguments puts a launch's arguments in the program, and returns a list of pointers to them.
func (c *call) keepArguments(w *launchWork) ptr[ptr[byte]] {
	params := w.function.kernel.Params
	listBytes := alignUp(8*uint64(len(params)), 16)
	list, err := c.connection.Keep(append(make([]byte, listBytes), w.launch.Params...))
	must(err)
	pointers := make([]uint64, len(params))
	for i, param := range params {
		pointers[i] = list + listBytes + uint64(param.Offset)
	}
	ptr[uint64](list).set(c, pointers...)
	return ptr[ptr[byte]](list)
}

func requireNodeAttribute(id int32) {
	require(id > 0 && id <= lastAttribute && id != synchronizationAttribute && id != programmaticEventAttribute &&
		id != completionEventAttribute, errInvalidValue)
}

// kernelAttributes returns a copy of a kernel node's attributes. Its launch holds those that can change a result.
func (what content) kernelAttributes() map[int32]attributeValue {
	w, ok := what.work.(*launchWork)
	require(ok, errInvalidValue)
	attributes := map[int32]attributeValue{}
	if what.kernel != nil {
		maps.Copy(attributes, what.kernel.attributes)
	}
	cluster := dim3Of(w.launch.Cluster)
	attributes[clusterAttribute] = attributeValue{cluster[0], cluster[1], cluster[2]}
	attributes[cooperativeAttribute] = attributeValue{uint32(oneIf(w.launch.Cooperative))}
	return attributes
}

// withAttributes returns a kernel node with other attributes, once its launch has been checked with them.
func (c *call) withAttributes(what content, attributes map[int32]attributeValue) content {
	w := what.work.(*launchWork)
	size := shape{grid: w.launch.Grid, block: w.launch.Block, sharedBytes: uint64(w.launch.SharedBytes)}
	for id, value := range attributes {
		c.applyAttribute(&size, launchAttribute{id: id, value: value})
	}
	return content{work: c.newLaunch(w.function, size, w.launch.Params), kernel: &kernelDetails{attributes: attributes}}
}

// inherit gives a kernel node's new parameters the attributes of the old, but for a cluster that a kernel dictates.
func (c *call) inherit(what, old content) content {
	w, ok := old.work.(*launchWork)
	if !ok {
		return what
	}
	attributes := old.kernelAttributes()
	if w.launch.Cluster == w.function.RequiredCluster {
		delete(attributes, clusterAttribute)
	}
	return c.withAttributes(what, attributes)
}
