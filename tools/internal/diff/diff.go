package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/tools/internal/figures"
	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

// Options control a comparison.
type Options struct {
	// Replays, if both are set, hold every launch of each trace on one GPU.
	Replays Pair[*replay.Report]
	// Progress, if set, is told how many of A's thread blocks have been compared.
	Progress func(done, total int64)
}

type comparer struct {
	ctx    context.Context
	traces [sides]*tracefmt.Reader
	Options
	result      *Result
	placement   placement
	walkers     [sides]walker
	sameCode    map[[sides]*tracefmt.Kernel]bool
	done, total int64
}

// Compare compares two traces. It holds one warp of each at a time, and a bit for each sector that a kernel touches.
func Compare(ctx context.Context, a, b *tracefmt.Reader, options Options) (*Result, error) {
	c := &comparer{
		ctx: ctx, traces: [...]*tracefmt.Reader{a, b}, Options: options, result: &Result{Kernels: []*Kernel{}},
		placement: placement{namesCount: a.GPU() == "" && b.GPU() == ""},
		sameCode:  map[[sides]*tracefmt.Kernel]bool{},
	}
	for side, trace := range c.traces {
		*c.result.Launches.at(side) = len(trace.Launches())
		for _, launch := range trace.Launches() {
			*c.result.Instructions.at(side) += launch.WarpInstructions
		}
	}
	groups, pairs := pairLaunches(c.traces)
	for _, p := range pairs {
		c.total += int64(a.Launches()[p.launch[0]].Grid.Count())
	}
	for _, p := range pairs {
		if err := c.compareLaunches(p); err != nil {
			return nil, err
		}
	}
	c.result.Operation = firstOperation(c.traces, pairs)
	c.result.Same = c.result.Operation == nil
	for _, g := range groups {
		if err := c.finish(g); err != nil {
			return nil, err
		}
	}
	if a.GPU() != b.GPU() && a.GPU() != "" && b.GPU() != "" {
		c.note(fmt.Sprintf("A was recorded as on %s and B as on %s, so the programs may have sized their work differently",
			tracetext.Printable(a.GPU()), tracetext.Printable(b.GPU())))
	}
	return c.result, nil
}

func (c *comparer) note(text string) {
	if !slices.Contains(c.result.Notes, text) {
		c.result.Notes = append(c.result.Notes, text)
	}
}

func (c *comparer) launches(p launchPair) (a, b *tracefmt.Launch) {
	return c.traces[0].Launches()[p.launch[0]], c.traces[1].Launches()[p.launch[1]]
}

func (c *comparer) compareLaunches(p launchPair) error {
	a, b := c.launches(p)
	code := [...]*tracefmt.Kernel{a.Kernel, b.Kernel}
	if _, known := c.sameCode[code]; !known {
		c.sameCode[code] = sameCode(a.Kernel, b.Kernel)
	}
	same, values := c.sameCode[code], a.Values && b.Values
	if c.result.Values = c.result.Values || values; a.Values != b.Values {
		c.note("only one trace was recorded with --values, so no data is compared")
	}
	c.placement.update(c.traces[0].Buffers(p.launch[0]), c.traces[1].Buffers(p.launch[1]))
	kernel, before := p.group.result, c.done
	kernel.CodeChanged = kernel.CodeChanged || !same
	if !same && (a.Kernel.SourceFiles == nil || b.Kernel.SourceFiles == nil) {
		c.note("code without line information is compared by lines of PTX; nvcc -lineinfo gives lines of source")
	}
	differs := compareSettings(kernel, a, b) || !same
	if a.Grid == b.Grid && a.Block == b.Block && a.ClusterBlocks() == b.ClusterBlocks() {
		warps := lockstep{comparer: c, pair: p, sameCode: same, values: values}
		if err := warps.run(); err != nil {
			return err
		}
		differs = differs || warps.differs
	}
	c.done = before + int64(a.Grid.Count())
	if !differs {
		return nil
	}
	kernel.OutputCompared = values && (kernel.OutputCompared || kernel.Differing == 0)
	if kernel.Differing++; !values || kernel.Output != nil {
		return nil
	}
	var err error
	kernel.Output, err = c.compareOutputs(p)
	return err
}

var settingNames = [...]string{
	"grid", "block", "cluster", "static shared bytes", "dynamic shared bytes", "local bytes", "registers",
	"launch bounds",
}

// settings holds the value for each of settingNames.
func settings(l *tracefmt.Launch) [len(settingNames)]tracefmt.Dim {
	cluster := tracefmt.Dim{max(l.Cluster[0], 1), max(l.Cluster[1], 1), max(l.Cluster[2], 1)}
	return [...]tracefmt.Dim{
		l.Grid, l.Block, cluster, {l.Kernel.SharedBytes}, {l.SharedBytes}, {l.Kernel.LocalBytes}, {l.Registers},
		{l.Kernel.MaxThreads, l.Kernel.MinBlocks, l.Kernel.MaxRegisters},
	}
}

func settingText(name string, value tracefmt.Dim) string {
	switch name {
	case "grid", "block", "cluster":
		return fmt.Sprintf("%dx%dx%d", value[0], value[1], value[2])
	case "launch bounds":
		return fmt.Sprintf("(%d threads, %d blocks, %d registers)", value[0], value[1], value[2])
	}
	if name == "registers" && value[0] == 0 {
		return "unknown"
	}
	return figures.Count(uint64(value[0]))
}

func compareSettings(kernel *Kernel, a, b *tracefmt.Launch) (differ bool) {
	before, after := settings(a), settings(b)
	for i, name := range settingNames {
		if before[i] != after[i] && !slices.ContainsFunc(kernel.Settings, func(s Setting) bool { return s.Name == name }) {
			texts := Pair[string]{settingText(name, before[i]), settingText(name, after[i])}
			kernel.Settings = append(kernel.Settings, Setting{name, texts})
		}
	}
	return before != after
}

// finish sums a kernel up, line by line if it differs.
func (c *comparer) finish(g *group) error {
	kernel := g.result
	kernel.Same = kernel.Differing == 0 && kernel.Launches.A == kernel.Launches.B && !g.renamed
	c.result.Same = c.result.Same && kernel.Same
	c.result.Kernels = append(c.result.Kernels, kernel)
	var lines lineTable
	if !kernel.Same {
		lines = alignLines(g.code)
		kernel.Lines = lines.lines
		for at, n := range g.differences {
			line := lines.of(at.side, at.kernel, at.instruction)
			if line.Differences == nil {
				line.Differences = map[Kind]uint64{}
			}
			line.Differences[at.kind] += n
		}
		if err := c.profile(g, lines); err != nil {
			return err
		}
		kernel.Findings = findings(kernel)
	}
	if c.Replays.A != nil && c.Replays.B != nil {
		c.addTime(g, lines)
	}
	return nil
}
