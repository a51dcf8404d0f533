package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/warpsim/warpsim/tracer/internal/record"
)

const errOperatingSystem status = 304

func init() {
	addToBoth(calls{"GraphDebugDotPrint": func(c *call, h handle, name text) {
		d := dotWriter{numbers: map[*node]int{}}
		d.WriteString("digraph dot {\n")
		d.writeGraph(c.graph(h))
		path := name.get(c)
		if err := os.WriteFile(c.programPath(path), []byte(d.String()+"}\n"), 0o666); err != nil {
			c.reject(errOperatingSystem, fmt.Errorf("%s: %w", path, errors.Unwrap(err)))
		}
	}})
}

// dotWriter writes a graph in Graphviz's language, with a cluster for each child.
type dotWriter struct {
	strings.Builder
	numbers map[*node]int
}

func (d *dotWriter) writeGraph(g *graph) {
	for _, n := range g.nodes {
		number := len(d.numbers)
		d.numbers[n] = number
		fmt.Fprintf(&d.Builder, "node_%d [shape=box, label=%q];\n", number, fmt.Sprintf("%d\n%s", number, n.label()))
		if n.child != nil {
			fmt.Fprintf(&d.Builder, "subgraph cluster_%d {\nlabel=\"graph of node %[1]d\";\n", number)
			d.writeGraph(n.child)
			d.WriteString("}\n")
		}
	}
	for _, e := range g.edges {
		fmt.Fprintf(&d.Builder, "node_%d -> node_%d;\n", d.numbers[e.from], d.numbers[e.to])
	}
}

func (n *node) label() string {
	switch w := n.work.(type) {
	case *launchWork:
		_, name := record.Demangle(w.launch.Kernel.Name)
		return fmt.Sprintf("KERNEL\n%s\n<<<%v, %v, %d>>>", cmp.Or(name, w.launch.Kernel.Name), w.launch.Grid, w.launch.Block,
			w.launch.SharedBytes)
	case *copyWork:
		return fmt.Sprintf("MEMCPY\n%d bytes", w.size.width*w.size.height*w.size.depth)
	case *fillWork:
		return fmt.Sprintf("MEMSET\n%d bytes", w.size.width*w.size.height*w.size.depth)
	case *graphMemory:
		return fmt.Sprintf("MEM_ALLOC\n%d bytes", w.params.size)
	}
	return map[nodeKind]string{
		hostNode: "HOST", childNode: "GRAPH", emptyNode: "EMPTY", waitNode: "EVENT_WAIT", recordNode: "EVENT_RECORD",
		freeNode: "MEM_FREE", valuesNode: "BATCH_MEM_OP", conditionalNode: "CONDITIONAL",
	}[n.kind()]
}
