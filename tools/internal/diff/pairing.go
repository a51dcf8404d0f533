package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

// group is the launches of one kernel in both traces.
type group struct {
	launches [sides][]int
	// code holds the kernels of that name, of which a program with several modules may have more than one.
	code        [sides][]*tracefmt.Kernel
	renamed     bool
	differences map[site]uint64
	result      *Kernel
}

// site is a kind of difference at an instruction of one trace.
type site struct {
	side        int
	kernel      *tracefmt.Kernel
	instruction int32
	kind        Kind
}

type launchPair struct {
	group  *group
	launch [sides]int
}

// identity leaves out what mangling adds for an anonymous namespace, which depends on the file's path.
func identity(k *tracefmt.Kernel) string { return cmp.Or(k.Demangled, k.Name) }

func bareName(k *tracefmt.Kernel) string {
	name, _, _ := strings.Cut(k.DisplayName(), "<")
	return name
}

// groupLaunches returns a group for each kernel of one trace, in order of first launch.
func groupLaunches(trace *tracefmt.Reader, side int) (groups []*group) {
	named, seen := map[string]*group{}, map[*tracefmt.Kernel]*group{}
	for i, launch := range trace.Launches() {
		g := seen[launch.Kernel]
		if g == nil {
			if g = named[identity(launch.Kernel)]; g == nil {
				g = &group{differences: map[site]uint64{}}
				named[identity(launch.Kernel)], groups = g, append(groups, g)
			}
			seen[launch.Kernel], g.code[side] = g, append(g.code[side], launch.Kernel)
		}
		g.launches[side] = append(g.launches[side], i)
	}
	return groups
}

// pairLaunches matches kernels by name, then by name without template arguments, and then in order. The pairs of
// launches, which go by occurrence, are in A's order.
func pairLaunches(traces [sides]*tracefmt.Reader) (groups []*group, pairs []launchPair) {
	groups, others := groupLaunches(traces[0], 0), groupLaunches(traces[1], 1)
	for pass, key := range []func(*tracefmt.Kernel) string{identity, bareName, func(*tracefmt.Kernel) string { return "" }} {
		waiting := map[string][]*group{}
		for _, g := range groups {
			if g.code[1] == nil {
				waiting[key(g.code[0][0])] = append(waiting[key(g.code[0][0])], g)
			}
		}
		others = slices.DeleteFunc(others, func(other *group) bool {
			name := key(other.code[1][0])
			if len(waiting[name]) == 0 {
				return false
			}
			g := waiting[name][0]
			g.launches[1], g.code[1], g.renamed, waiting[name] = other.launches[1], other.code[1], pass > 0, waiting[name][1:]
			return true
		})
	}
	groups = append(groups, others...)
	for _, g := range groups {
		g.describe()
		for i := range min(len(g.launches[0]), len(g.launches[1])) {
			pairs = append(pairs, launchPair{g, [...]int{g.launches[0][i], g.launches[1][i]}})
		}
	}
	slices.SortFunc(pairs, func(p, q launchPair) int { return cmp.Compare(p.launch[0], q.launch[0]) })
	return groups, pairs
}

func (g *group) describe() {
	g.result = &Kernel{Launches: Pair[int]{len(g.launches[0]), len(g.launches[1])}}
	name := (*tracefmt.Kernel).DisplayName
	if g.renamed && name(g.code[0][0]) == name(g.code[1][0]) {
		name = identity
	}
	for side, code := range g.code {
		if code != nil {
			*g.result.Name.at(side) = tracetext.Printable(name(code[0]))
		}
	}
}

// operationWalker goes through one trace's operations, with the buffers of the launches on either side.
type operationWalker struct {
	trace         *tracefmt.Reader
	before, after bufferTable
}

// offset returns an address's place in its buffer, if a neighbouring launch knows that buffer.
func (w *operationWalker) offset(address uint64) (uint64, bool) {
	for _, table := range []*bufferTable{&w.after, &w.before} {
		if buffer := table.find(address); buffer != nil {
			return address - buffer.Address, true
		}
	}
	return 0, false
}

func (w *operationWalker) describe(index int) string {
	if index >= len(w.trace.Operations()) {
		return "nothing more"
	}
	o := &w.trace.Operations()[index]
	text := tracetext.Operation(w.trace, o)
	if offset, known := w.offset(o.From); known {
		text += fmt.Sprintf(", from offset %#x", offset)
	}
	if offset, known := w.offset(o.To); known {
		text += fmt.Sprintf(", to offset %#x", offset)
	}
	if len(o.After) > 0 {
		text += ", after operation " + strings.ReplaceAll(strings.Trim(fmt.Sprint(o.After), "[]"), " ", " and ")
	}
	return text
}

// firstOperation compares what the operations do and what they follow. The numbers of streams do not count.
func firstOperation(traces [sides]*tracefmt.Reader, pairs []launchPair) *OperationDifference {
	partner := map[int]int{}
	for _, p := range pairs {
		partner[p.launch[0]] = p.launch[1]
	}
	var walkers [sides]operationWalker
	for side, trace := range traces {
		walkers[side] = operationWalker{trace: trace, after: bufferTable{list: trace.Buffers(0)}}
	}
	samePlace := func(a, b uint64) bool {
		x, knownA := walkers[0].offset(a)
		y, knownB := walkers[1].offset(b)
		return x == y || !knownA || !knownB
	}
	as, bs := traces[0].Operations(), traces[1].Operations()
	index := 0
	for ; index < min(len(as), len(bs)); index++ {
		a, b := &as[index], &bs[index]
		other, paired := partner[a.Launch]
		if a.Kind != b.Kind || a.Direction != b.Direction || a.Bytes != b.Bytes || a.TotalBytes() != b.TotalBytes() ||
			a.FromPitch != b.FromPitch || a.ToPitch != b.ToPitch || !slices.Equal(a.After, b.After) ||
			!samePlace(a.From, b.From) || !samePlace(a.To, b.To) ||
			a.Kind == tracefmt.KernelLaunch && (!paired || other != b.Launch) {
			break
		}
		for side := 0; side < sides && a.Kind == tracefmt.KernelLaunch; side++ {
			w := &walkers[side]
			w.before, w.after = w.after, bufferTable{list: w.trace.Buffers(a.Launch + 1)}
		}
	}
	if index == len(as) && index == len(bs) {
		return nil
	}
	return &OperationDifference{index, Pair[string]{walkers[0].describe(index), walkers[1].describe(index)}}
}
