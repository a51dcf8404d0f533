package functional

import (
	"fmt"
	"strings"
)

// deadlock describes a thread block in which no lane can go on, as none can in some others.
func (c *threadBlock) deadlock(others int) *Fault {
	var fault *Fault
	var waits []string
	warps := map[string][]string{}
	for i := range c.warps {
		w := &c.warps[i]
		for j := range w.paths {
			p := &w.paths[j]
			instruction, wait := w.describeWait(p)
			if fault == nil {
				fault = w.newFault(instruction, firstLane(p.mask), "deadlock: no thread can make progress")
			}
			wait = fmt.Sprintf("at %s:%d %s", c.grid.Kernel.File, c.grid.Kernel.Instructions[instruction].Line, wait)
			if p.mask != w.live {
				wait = fmt.Sprintf("(lanes %#08x) %s", p.mask, wait)
			}
			if warps[wait] == nil {
				waits = append(waits, wait)
			}
			warps[wait] = append(warps[wait], fmt.Sprint(i))
		}
	}
	for _, wait := range waits {
		fault.Details = append(fault.Details, fmt.Sprintf("warp %s %s", strings.Join(warps[wait], ", "), wait))
	}
	if others > 0 {
		fault.Details = append(fault.Details, fmt.Sprintf("%d other blocks are spinning too", others))
		if left := c.grid.Grid.Count() - c.grid.turns.frontier; left > 0 {
			fault.Details = append(fault.Details, fmt.Sprintf("%d more cannot start: no GPU holds so many at once", left))
		}
	}
	return fault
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
	return instruction, fmt.Sprintf("spins forever on %s, which nothing will write", place)
}
