package functional

import (
	"fmt"
	"strings"
)

// deadlock describes a cluster in which no lane can go on, as none can in some others.
func (c *cluster) deadlock(others int) *Fault {
	var fault *Fault
	for w, p := range c.paths {
		instruction, _ := w.describeWait(p)
		fault = w.newFault(instruction, firstLane(p.mask), "deadlock: no thread can make progress")
		break
	}
	for i := range c.blocks {
		for _, line := range c.blocks[i].describeWaits() {
			if len(c.blocks) > 1 {
				line = fmt.Sprintf("block %v: %s", c.blocks[i].position, line)
			}
			fault.Details = append(fault.Details, line)
		}
	}
	if others > 0 {
		fault.Details = append(fault.Details, fmt.Sprintf("%d other blocks are spinning too", others*len(c.blocks)))
		if left := c.grid.Grid.Count() - c.grid.turns.frontier*len(c.blocks); left > 0 {
			fault.Details = append(fault.Details, fmt.Sprintf("%d more cannot start: no GPU holds so many at once", left))
		}
	}
	return fault
}

// describeWaits returns a line for each group of warps that wait for the same thing.
func (c *threadBlock) describeWaits() (waits []string) {
	k, warps := c.grid.Kernel, map[string][]string{}
	for i := range c.warps {
		w := &c.warps[i]
		for j := range w.paths {
			p := &w.paths[j]
			instruction, wait := w.describeWait(p)
			wait = fmt.Sprintf("at %s:%d %s", k.fileOf(instruction), k.Instructions[instruction].Line, wait)
			if p.mask != w.live {
				wait = fmt.Sprintf("(lanes %#08x) %s", p.mask, wait)
			}
			if warps[wait] == nil {
				waits = append(waits, wait)
			}
			warps[wait] = append(warps[wait], fmt.Sprint(i))
		}
	}
	for i, wait := range waits {
		waits[i] = fmt.Sprintf("warp %s %s", strings.Join(warps[wait], ", "), wait)
	}
	return waits
}

func (w *warp) describeWait(p *path) (instruction int32, wait string) {
	c := w.block
	switch p.state {
	case atBarrier:
		state := c.barriers[p.barrierID]
		expected := state.expected
		if expected == 0 {
			expected = c.liveWarps
		}
		return p.barrier.instruction,
			fmt.Sprintf("waits at barrier %d, which %d of %d warps have reached", p.barrierID, state.arrived, expected)
	case atClusterBarrier:
		return c.grid.Kernel.Blocks[p.block].First, fmt.Sprintf(
			"waits at the cluster's barrier, which %d of %d warps have reached", c.cluster.arrived, c.cluster.liveWarps)
	case atCollective:
		_, missing := w.partners(p)
		return w.collectiveOf(p).instruction, fmt.Sprintf("waits for lanes %#08x of its member mask", missing)
	}
	instruction = c.grid.Kernel.Blocks[p.block].First
	if len(p.polled) == 0 {
		return instruction, "loops forever"
	}
	first := p.polled[0]
	place := describePlace(first.space, w.region(0, first.space, first.address), first.address)
	if first.memory == nil {
		state := *(*mbarrier)(c.owner(first.address).shared.pointer(first.address))
		return instruction, fmt.Sprintf("waits for the mbarrier at %s, which lacks %d of %d arrivals and %d bytes",
			place, state.pending(), state.expected(), state.transactions())
	}
	return instruction, fmt.Sprintf("spins forever on %s, which nothing will write", place)
}
