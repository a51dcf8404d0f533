package lower

import (
	"slices"

	"github.com/warpsim/warpsim/tracefmt"
)

// maxSteps bounds a region, and so how far a Feed reads ahead.
const maxSteps = 32

// program forms the regions and schedules them.
func (l *lowering) program() *Program {
	p := &Program{kernel: l.kernel, starts: make([][]*Region, len(l.blocks)), longest: 1}
	budget := l.registerBudget()
	s := newScheduler(l, budget-reservedRegisters)
	add := func(blocks []int32) {
		region := Region{Blocks: blocks, absent: l.absentSteps(blocks)}
		region.Code, region.opcodes = s.schedule(blocks)
		if through := l.blocks[blocks[len(blocks)-1]].through; through != None {
			longer := region
			longer.Blocks = append(slices.Clip(blocks), through)
			longer.absent = l.absentSteps(longer.Blocks)
			p.Regions = append(p.Regions, longer)
		}
		p.Regions = append(p.Regions, region)
	}
	inChain := make([]bool, len(l.blocks))
	for _, b := range l.order {
		for copies := unrollFactor; l.blocks[b].unrolled && copies > 1; copies /= 2 {
			add(filled(copies, b))
		}
		if !inChain[b] {
			if chain := l.chain(b, inChain); len(chain) > 1 {
				add(chain)
			}
		}
		add([]int32{b})
	}
	for i := range p.Regions {
		region := &p.Regions[i]
		p.starts[region.Blocks[0]] = append(p.starts[region.Blocks[0]], region)
		p.longest = max(p.longest, len(region.Blocks))
	}
	if p.Registers = l.target.Registers; p.Registers == 0 {
		p.Registers = min(budget, max(minRegisters, s.mostLive+reservedRegisters))
	}
	return p
}

// chain returns the blocks that must follow each other from head on, with their predicated arms, and marks them.
func (l *lowering) chain(head int32, inChain []bool) []int32 {
	var blocks []int32
	for b := head; ; {
		block := &l.blocks[b]
		blocks = append(append(blocks, b), block.arms...)
		inChain[b] = true
		for _, arm := range block.arms {
			inChain[arm] = true
		}
		switch {
		case block.arms != nil:
			b = block.after
		case len(l.successors[b]) == 1 && (len(block.tail) == 0 || l.branchOf(b) != nil):
			b = l.successors[b][0]
		default:
			return blocks
		}
		fromOutside := func(p int32) bool { return !slices.Contains(blocks, p) }
		if inChain[b] || len(blocks)+1+2*maxArmBlocks > maxSteps ||
			!l.onlyExits(b) && slices.ContainsFunc(l.predecessors[b], fromOutside) {
			return blocks
		}
	}
}

// absentSteps returns a Region's absent.
func (l *lowering) absentSteps(blocks []int32) []*tracefmt.Step {
	var absent []*tracefmt.Step
	for i, b := range blocks {
		if i == 0 || l.blocks[b].armGuard == None {
			continue
		}
		step := &tracefmt.Step{Block: b}
		for _, in := range l.kernel.Instructions[l.kernel.Blocks[b].First:l.kernel.Blocks[b].End] {
			if in.Guard.Kind != tracefmt.NoOperand {
				step.Guards = append(step.Guards, 0)
			}
			if in.Memory != nil {
				step.Accesses = append(step.Accesses, tracefmt.Access{})
			}
		}
		if absent == nil {
			absent = make([]*tracefmt.Step, len(blocks))
		}
		absent[i] = step
	}
	return absent
}
