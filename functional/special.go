package functional

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/warpsim/warpsim/functional/internal/ptx"
)

// What the special registers say of the machine: an H100, apart from Options.SMs, whatever a trace is replayed on.
const (
	defaultSMs = 132
	warpSlots  = 64
	// ticksPerInstruction makes the clocks advance at about a real pace.
	ticksPerInstruction = 4
	// Shared memory is allocated in steps of this many bytes.
	sharedGranule = 128
	// The driver uses this much of the shared memory that it reserves.
	reservedEnd = 288
)

type specialRegister struct {
	t       ptx.Type
	scope   presetScope
	uniform bool
	// A timer is read afresh each time.
	timer   bool
	content func(w *warp, lane int) uint64
}

func uniformSpecial(t ptx.Type, scope presetScope, content func(c *threadBlock) int) specialRegister {
	return specialRegister{t, scope, true, false, func(w *warp, _ int) uint64 { return uint64(content(w.block)) }}
}

func fixedSpecial(t ptx.Type, n int) specialRegister {
	return uniformSpecial(t, perLaunch, func(*threadBlock) int { return n })
}

func laneSpecial(content func(lane int) uint64) specialRegister {
	return specialRegister{t: ptx.U32, content: func(_ *warp, lane int) uint64 { return content(lane) }}
}

// timerSpecial counts the instructions of earlier launches and of the thread block, so it repeats from run to run.
func timerSpecial(t ptx.Type, shift int) specialRegister {
	return specialRegister{t: t, timer: true, content: func(w *warp, _ int) uint64 {
		c := w.block
		inBlock := w.instruction - c.grid.Kernel.Blocks[c.step.Block].First
		return ((c.grid.device.clock+c.executed+uint64(inBlock)+1)*ticksPerInstruction + c.slept) >> shift
	}}
}

var specialRegisters = sync.OnceValue(func() map[string]specialRegister {
	all := map[string]specialRegister{
		"%laneid":      laneSpecial(func(lane int) uint64 { return uint64(lane) }),
		"%lanemask_eq": laneSpecial(func(lane int) uint64 { return 1 << lane }),
		"%lanemask_lt": laneSpecial(func(lane int) uint64 { return 1<<lane - 1 }),
		"%lanemask_le": laneSpecial(func(lane int) uint64 { return 2<<lane - 1 }),
		"%lanemask_gt": laneSpecial(func(lane int) uint64 { return allLanes &^ (2<<lane - 1) }),
		"%lanemask_ge": laneSpecial(func(lane int) uint64 { return allLanes &^ (1<<lane - 1) }),
		"%warpid":      {ptx.U32, perWarp, true, false, func(w *warp, _ int) uint64 { return uint64(w.index) }},
		"%nwarpid":     fixedSpecial(ptx.U32, warpSlots),
		"%smid":        uniformSpecial(ptx.U32, perBlock, func(c *threadBlock) int { return c.index % c.grid.device.options.SMs }),
		"%nsmid":       uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.device.options.SMs }),
		"%gridid":      uniformSpecial(ptx.U64, perLaunch, func(c *threadBlock) int { return int(c.grid.device.launches) }),

		"%clock": timerSpecial(ptx.U32, 0), "%clock_hi": timerSpecial(ptx.U32, 32), "%clock64": timerSpecial(ptx.U64, 0),
		"%globaltimer": timerSpecial(ptx.U64, 1), "%globaltimer_lo": timerSpecial(ptx.U32, 1),
		"%globaltimer_hi": timerSpecial(ptx.U32, 33),

		"%dynamic_smem_size": uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.SharedBytes }),
		"%total_smem_size":   uniformSpecial(ptx.U32, perLaunch, allocatedShared),
		"%aggr_smem_size":    uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return sharedStart + allocatedShared(c) }),

		"%reserved_smem_offset_begin": fixedSpecial(ptx.U32, 0),
		"%reserved_smem_offset_end":   fixedSpecial(ptx.U32, reservedEnd),
		"%reserved_smem_offset_0":     fixedSpecial(ptx.U32, 0),
		"%reserved_smem_offset_1":     fixedSpecial(ptx.U32, 0),
		"%reserved_smem_offset_cap":   fixedSpecial(ptx.U32, sharedStart),

		"%is_explicit_cluster": uniformSpecial(ptx.Pred, perLaunch, func(c *threadBlock) int { return int(bit(c.grid.explicitCluster)) }),
		"%cluster_ctarank":     uniformSpecial(ptx.U32, perBlock, func(c *threadBlock) int { return c.rank }),
		"%cluster_nctarank":    uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return len(c.cluster.blocks) }),
		"%current_graph_exec":  fixedSpecial(ptx.U64, 0),
	}
	for axis, name := range "xyz" {
		addAxis(all, axis, "."+string(name))
	}
	for i := range 8 {
		all[fmt.Sprintf("%%pm%d", i)] = fixedSpecial(ptx.U32, 0)
		all[fmt.Sprintf("%%pm%d_64", i)] = fixedSpecial(ptx.U64, 0)
	}
	for i := range 32 {
		all[fmt.Sprintf("%%envreg%d", i)] = fixedSpecial(ptx.U32, 0)
	}
	all["%envreg1"], all["%envreg2"] = workspaceSpecial(32), workspaceSpecial(0)
	return all
})

// workspaceSpecial is half of the address of a cooperative launch's workspace.
func workspaceSpecial(shift int) specialRegister {
	return uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int {
		if !c.grid.Cooperative {
			return 0
		}
		return int(c.grid.device.gridWorkspace.Address >> shift)
	})
}

func allocatedShared(c *threadBlock) int { return alignUp(c.grid.sharedBytes(), sharedGranule) }

func addAxis(all map[string]specialRegister, axis int, suffix string) {
	all["%tid"+suffix] = specialRegister{t: ptx.U32, scope: perWarp, content: func(w *warp, lane int) uint64 {
		return uint64(w.block.grid.Block.at(w.index*Lanes + lane)[axis])
	}}
	all["%ntid"+suffix] = uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.Block[axis] })
	all["%ctaid"+suffix] = uniformSpecial(ptx.U32, perBlock, func(c *threadBlock) int { return c.position[axis] })
	all["%nctaid"+suffix] = uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.Grid[axis] })
	all["%clusterid"+suffix] = uniformSpecial(ptx.U32, perBlock, func(c *threadBlock) int { return c.cluster.position[axis] })
	all["%nclusterid"+suffix] = uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.clusters[axis] })
	all["%cluster_ctaid"+suffix] = uniformSpecial(ptx.U32, perBlock, func(c *threadBlock) int { return c.grid.Cluster.at(c.rank)[axis] })
	all["%cluster_nctaid"+suffix] = uniformSpecial(ptx.U32, perLaunch, func(c *threadBlock) int { return c.grid.Cluster[axis] })
	for _, vector := range []string{
		"%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid",
	} {
		all[vector+".w"] = fixedSpecial(ptx.U32, 0)
	}
}

// special returns a special register under its own type, which must be able to serve as t.
func (b *builder) special(operand ptx.Operand, t ptx.Type) value {
	name := operand.Name
	if colour := slices.Index([]string{"r", "g", "b", "a"}, operand.Suffix); colour >= 0 {
		operand.Suffix = string(elementNames[colour])
	}
	if operand.Suffix != "" {
		name += "." + operand.Suffix
	}
	s, known := specialRegisters()[name]
	if !known {
		b.refuse("%s is not declared%s", name, nearestSpecial(name))
	}
	if (s.t == ptx.Pred) != (t == ptx.Pred) || s.t.Bytes() < t.Bytes() {
		b.refuse("%s is a .%s, not a .%s", name, s.t, t)
	}
	b.record(Operand{Kind: Special, Name: name}, false)
	if !s.timer {
		return b.preset(presetName{kind: Special, name: name}, s.t, s.scope, preset{uniform: s.uniform, content: s.content})
	}
	time := b.temporary(s.t)
	b.run(func(w *warp, mask uint32) {
		w.spin.readTimer = true
		w.fill(time, s.content(w, 0), mask)
	})
	return time
}

// nearestSpecial keeps quiet about names as short as compilers give their registers, which are close to anything.
func nearestSpecial(name string) string {
	if len(name) <= len("%rd99") && name != "%tid" {
		return ""
	}
	return Nearest(name, slices.Sorted(maps.Keys(specialRegisters())))
}
