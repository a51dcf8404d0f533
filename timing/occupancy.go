package timing

import (
	"fmt"
	"slices"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/tracefmt"
)

// occupancy is how many thread blocks of a launch an SM holds, and why no more.
type occupancy struct {
	blocks  int
	limiter string
	// Each resource alone would allow this many blocks.
	byWarps, byRegisters, byShared int
	// registers is the count of each thread, and carveout the shared memory that the SM sets aside.
	registers, carveout int
	// warpRegisters is what a warp is given, and shared what a block is.
	warpRegisters, shared int
	// capacity is the blocks that the GPU holds, in whole clusters.
	capacity int
}

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }

// fit works out a launch's occupancy, or says why the GPU cannot run it.
func fit(g *config.GPU, l *tracefmt.Launch, registers int) (occupancy, error) {
	warpRegisters := ceilDiv(max(registers, 1)*tracefmt.Lanes, g.SM.RegisterUnit) * g.SM.RegisterUnit
	shared := ceilDiv(l.Kernel.SharedBytes+l.SharedBytes+g.Shared.Reserved, g.Shared.Unit) * g.Shared.Unit
	o := occupancy{
		byWarps:     g.SM.MaxWarps / l.Warps(),
		byRegisters: g.SM.Registers / g.SM.SubCores / warpRegisters * g.SM.SubCores / l.Warps(),
		byShared:    g.SM.MaxBlocks,
		registers:   registers, warpRegisters: warpRegisters, shared: shared,
	}
	if shared > 0 {
		o.byShared = g.Shared.Size / shared
	}
	o.blocks = min(o.byWarps, o.byRegisters, o.byShared, g.SM.MaxBlocks)
	switch o.blocks {
	case o.byWarps:
		o.limiter = "warps"
	case g.SM.MaxBlocks:
		o.limiter = "blocks"
	case o.byRegisters:
		o.limiter = "registers"
	default:
		o.limiter = "shared memory"
	}
	o.carveout, o.capacity = o.chooseCarveout(g), o.blocks*g.SM.Count
	if size := l.ClusterBlocks(); size > 1 {
		o.capacity = 0
		for _, sms := range clusterGroups(g) {
			if len(sms) >= size {
				o.capacity += len(sms) * o.blocks / size * size
			}
		}
	}
	return o, o.refusal(g, l)
}

// chooseCarveout returns the shared memory that an SM sets aside. If the blocks have none of their own, the driver
// leaves room for the reserve of four times as many as their warps allow.
func (o *occupancy) chooseCarveout(g *config.GPU) int {
	needed := o.blocks * o.shared
	wanted := max(needed, min(int(float64(needed)*g.Shared.Headroom), g.Shared.HeadroomLimit))
	if o.shared == g.Shared.Reserved {
		wanted = min(4*o.byWarps, g.SM.MaxBlocks) * o.shared
	}
	chosen := g.Shared.Size
	for _, size := range g.Shared.Carveouts {
		if size >= wanted {
			chosen = min(chosen, size)
		}
	}
	return chosen
}

// clusterGroups cuts the SMs, GPC by GPC, into the groups that a cluster stays within.
func clusterGroups(g *config.GPU) (groups [][]int) {
	sms := make([]int, g.SM.Count)
	for i := range sms {
		sms[i] = i
	}
	slices.SortStableFunc(sms, func(a, b int) int { return g.GPCOf(a) - g.GPCOf(b) })
	for len(sms) > 0 && len(g.Cluster.Groups) > 0 {
		size := min(g.Cluster.Groups[len(groups)%len(g.Cluster.Groups)], len(sms))
		groups, sms = append(groups, sms[:size]), sms[size:]
	}
	return groups
}

func (o *occupancy) refusal(g *config.GPU, l *tracefmt.Launch) error {
	switch {
	case o.byWarps == 0:
		return fmt.Errorf("a block of %d threads is %d warps, and sm.max_warps is %d",
			l.Block.Count(), l.Warps(), g.SM.MaxWarps)
	case o.registers > g.SM.ThreadRegisters:
		return fmt.Errorf("a thread needs %d registers, and sm.thread_registers is %d", o.registers, g.SM.ThreadRegisters)
	case o.byRegisters == 0:
		return fmt.Errorf("a block of %d threads with %d registers each does not fit in the %d of sm.registers",
			l.Block.Count(), o.registers, g.SM.Registers)
	case o.byShared == 0:
		return fmt.Errorf("a block needs %d bytes of shared memory with shared.reserved, and shared.size is %d",
			o.shared, g.Shared.Size)
	case o.capacity == 0:
		return fmt.Errorf("a cluster of %d blocks needs as many SMs in one group, and cluster.groups is %v with sm.count %d",
			l.ClusterBlocks(), g.Cluster.Groups, g.SM.Count)
	case l.ResidentBlocks > o.capacity:
		return fmt.Errorf("%d blocks wait for each other and must be resident together, but the GPU holds %d: "+
			"sm.count is %d, and each SM holds %d (limited by %s)",
			l.ResidentBlocks, o.capacity, g.SM.Count, o.blocks, o.limiter)
	}
	return nil
}

// mostRegisters returns the most registers that a thread can have if the launch is to fit. An estimate above that is
// wrong, as the traced program ran; below the least that any kernel has, it is the GPU that is too small.
func mostRegisters(g *config.GPU, l *tracefmt.Launch) int {
	const fewest = 16
	blocks := max(ceilDiv(l.ResidentBlocks, g.SM.Count), 1)
	perWarp := g.SM.Registers / g.SM.SubCores / ceilDiv(blocks*l.Warps(), g.SM.SubCores)
	return max(perWarp/g.SM.RegisterUnit*g.SM.RegisterUnit/tracefmt.Lanes, fewest)
}
