package diff

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

var classNames = [...]string{
	tracefmt.Move: "move", tracefmt.Integer: "integer", tracefmt.Float: "float",
	tracefmt.Transcendent: "special function", tracefmt.Compare: "compare", tracefmt.Convert: "convert",
	tracefmt.Memory: "memory", tracefmt.Collective: "warp collective", tracefmt.Barrier: "barrier",
	tracefmt.Fence: "fence", tracefmt.Branch: "branch", tracefmt.Call: "call", tracefmt.Return: "return",
	tracefmt.Exit: "exit", tracefmt.System: "system", tracefmt.Matrix: "matrix", tracefmt.Async: "asynchronous",
}

// codeProfile holds the counts of one kernel's instructions. Those common to a basic block are with its last.
type codeProfile struct {
	counts []Counts
	// accesses lists those of each basic block.
	accesses [][]accessProfile
}

type accessProfile struct {
	counts *Counts
	use    *tracefmt.MemoryUse
	shape  shape
}

func newCodeProfile(kernel *tracefmt.Kernel) *codeProfile {
	p := &codeProfile{make([]Counts, len(kernel.Instructions)), make([][]accessProfile, len(kernel.Blocks))}
	for number, block := range kernel.Blocks {
		for i := block.First; i < block.End; i++ {
			for use := range kernel.Instructions[i].Memory {
				access := accessProfile{counts: &p.counts[i], use: &kernel.Instructions[i].Memory[use]}
				p.accesses[number] = append(p.accesses[number], access)
			}
		}
	}
	return p
}

// profiler counts what one trace's launches of a kernel do.
type profiler struct {
	launch  *tracefmt.Launch
	buffers bufferTable
	// touched holds the sectors of each buffer that are read and written, and latest those of the buffer last used.
	touched      map[tracefmt.Buffer]*[2]sectorSet
	latest       *[2]sectorSet
	latestBuffer tracefmt.Buffer
}

func (c *comparer) profile(g *group, lines lineTable) error {
	var mix [len(classNames)]Pair[uint64]
	footprints := map[string]*Footprint{}
	for side, trace := range c.traces {
		p, code := profiler{touched: map[tracefmt.Buffer]*[2]sectorSet{}}, map[*tracefmt.Kernel]*codeProfile{}
		for _, kernel := range g.code[side] {
			code[kernel] = newCodeProfile(kernel)
		}
		for _, index := range g.launches[side] {
			p.launch, p.buffers = trace.Launches()[index], bufferTable{list: trace.Buffers(index)}
			p.latestBuffer = tracefmt.Buffer{}
			profile := code[p.launch.Kernel]
			for step, err := range trace.Steps(index) {
				if err != nil {
					return err
				}
				p.step(profile, &step.Step)
			}
			if err := c.ctx.Err(); err != nil {
				return err
			}
		}
		for kernel, profile := range code {
			for _, block := range kernel.Blocks {
				common := &profile.counts[block.End-1]
				for i := block.First; i < block.End; i++ {
					counts := &profile.counts[i]
					counts.Instructions, counts.ThreadInstructions = common.Instructions, common.ThreadInstructions
					lines.of(side, kernel, i).Counts.at(side).add(counts)
					g.result.Counts.at(side).add(counts)
					*mix[kernel.Instructions[i].Class].at(side) += counts.Instructions
				}
			}
		}
		p.addFootprints(footprints, side)
	}
	for class, executed := range mix {
		if executed != (Pair[uint64]{}) {
			g.result.Mix = append(g.result.Mix, Share{classNames[class], executed})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(footprints)) {
		g.result.Footprint = append(g.result.Footprint, *footprints[name])
	}
	return nil
}

func (p *profiler) addFootprints(footprints map[string]*Footprint, side int) {
	for buffer, sets := range p.touched {
		name := tracetext.Printable(buffer.Name)
		if footprints[name] == nil {
			footprints[name] = &Footprint{Buffer: name}
		}
		*footprints[name].Read.at(side) += sets[0].count * sectorBytes
		*footprints[name].Written.at(side) += sets[1].count * sectorBytes
	}
}

func (p *profiler) step(code *codeProfile, step *tracefmt.Step) {
	kernel := p.launch.Kernel
	end := kernel.Blocks[step.Block].End - 1
	counts := &code.counts[end]
	counts.Instructions++
	counts.ThreadInstructions += uint64(bits.OnesCount32(step.Mask))
	if last := &kernel.Instructions[end]; last.Class == tracefmt.Branch && last.Guard.Kind != tracefmt.NoOperand {
		if taken := step.Guards[len(step.Guards)-1]; taken != 0 && taken != step.Mask {
			counts.DivergentBranches++
		}
	}
	if step.Arrival.Kind != tracefmt.NoArrival {
		counts.Barriers++
	}
	for i := range step.Accesses {
		if step.Accesses[i].Mask != 0 {
			p.access(&code.accesses[step.Block][i], &step.Accesses[i])
		}
	}
	for i := range step.Transfers {
		t := &step.Transfers[i]
		code.counts[t.Instruction].BulkBytes += uint64(t.Bytes)
		for row := 0; row < t.Box.Rows() && t.Kind != tracefmt.GlobalToCache; row++ {
			start := t.Box.Row(row)
			for i := range (start%sectorBytes + uint64(t.Box.RowBytes) + sectorBytes - 1) / sectorBytes {
				p.touch(start/sectorBytes+i, t.Kind != tracefmt.SharedToGlobal, t.Kind != tracefmt.GlobalToShared)
			}
		}
	}
}

// access takes the space of a generic access from its lowest lane.
func (p *profiler) access(a *accessProfile, access *tracefmt.Access) {
	direction := a.use.Direction
	if direction == tracefmt.Atomic || direction == tracefmt.Reduction {
		a.counts.Atomics += uint64(bits.OnesCount32(access.Mask))
	}
	switch space, _ := locate(p.launch, a.use, access.Base); space {
	case tracefmt.Global:
		a.shape.fit(space, access, a.use.Bytes)
		a.counts.GlobalRequests++
		a.counts.Sectors += uint64(len(a.shape.sectors))
		writes := direction != tracefmt.Load && direction != tracefmt.Prefetch
		for _, sector := range a.shape.sectors {
			p.touch(access.Base/sectorBytes+uint64(sector), direction != tracefmt.Store, writes)
		}
	case tracefmt.Shared:
		a.shape.fit(space, access, a.use.Bytes)
		a.counts.SharedRequests++
		a.counts.BankConflicts += a.shape.conflicts
	case tracefmt.Local:
		a.counts.LocalRequests++
	}
}

func (p *profiler) touch(sector uint64, reads, writes bool) {
	if address := sector * sectorBytes; address-p.latestBuffer.Address >= p.latestBuffer.Bytes {
		p.latestBuffer = tracefmt.Buffer{Name: "(no buffer)"}
		if buffer := p.buffers.find(address); buffer != nil {
			p.latestBuffer = *buffer
		}
		if p.latest = p.touched[p.latestBuffer]; p.latest == nil {
			p.latest = new([2]sectorSet)
			p.touched[p.latestBuffer] = p.latest
		}
	}
	if reads {
		p.latest[0].add(sector)
	}
	if writes {
		p.latest[1].add(sector)
	}
}
