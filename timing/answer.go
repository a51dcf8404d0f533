package timing

import (
	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/sm"
	"github.com/warpsim/warpsim/tracefmt"
)

// Answer returns what a GPU tells a program that asks a query, whose own Value is ignored. It knows occupancies, and
// the attributes that differ between GPUs.
func (g *GPU) Answer(query tracefmt.Answer) (value int64, known bool) { return answer(&g.model, query) }

func answer(g *config.GPU, query tracefmt.Answer) (value int64, known bool) {
	const kilohertz, hopper = 1000, 9
	switch query.Query {
	case tracefmt.ActiveBlocks:
		return int64(queried(g, query, 1).blocks), true
	case tracefmt.ActiveClusters:
		size := max(query.ClusterBlocks, 1)
		return int64(queried(g, query, size).capacity / size), true
	case "TotalGlobalMemory":
		return g.Product().Memory, true
	case "ComputeCapabilityMajor":
		return int64(g.Product().Major), true
	case "ComputeCapabilityMinor":
		return int64(g.Product().Minor), true
	case "ClusterLaunch", "TensorMapAccessSupported":
		return int64(min(g.Product().Major/hopper, 1)), true
	case "MultiProcessorCount":
		return int64(g.SM.Count), true
	case "ClockRate":
		return int64(g.SM.Clock * kilohertz), true
	case "MemoryClockRate":
		return int64(g.DRAM.Clock * kilohertz), true
	case "GlobalMemoryBusWidth":
		return int64(g.DRAM.Channels * g.DRAM.BusBits), true
	case "L2CacheSize":
		return int64(g.L2.Size), true
	case "MaxPersistingL2CacheSize":
		return int64(g.L2.Size) * 5 / 8, true
	case "MaxThreadsPerMultiProcessor":
		return int64(g.SM.MaxWarps * tracefmt.Lanes), true
	case "MaxBlocksPerMultiprocessor":
		return int64(g.SM.MaxBlocks), true
	case "MaxRegistersPerBlock", "MaxRegistersPerMultiprocessor":
		return int64(g.SM.Registers), true
	case "MaxSharedMemoryPerMultiprocessor":
		return int64(g.Shared.Size), true
	case "MaxSharedMemoryPerBlockOptin":
		return int64(max(g.Shared.Size-g.Shared.Reserved, 0)), true
	case "ReservedSharedMemoryPerBlock":
		return int64(g.Shared.Reserved), true
	case "SharedMemoryCarveout": // the smallest that holds SharedBytes
		size := g.Shared.Size
		for _, carveout := range g.Shared.Carveouts {
			if carveout >= query.SharedBytes {
				size = min(size, carveout)
			}
		}
		return int64(size), true
	case "SingleToDoublePrecisionPerfRatio":
		return int64(max(g.Pipe.FP64.Interval/g.Pipe.FMA.Interval, 1)), true
	}
	return 0, false
}

// queried returns the occupancy of the blocks that a query describes, which is zero if they cannot run.
func queried(g *config.GPU, query tracefmt.Answer, clusterBlocks int) occupancy {
	if query.Threads < 1 {
		return occupancy{}
	}
	cluster := tracefmt.Dim{clusterBlocks, 1, 1}
	launch := &tracefmt.Launch{
		Kernel: &tracefmt.Kernel{}, Grid: cluster, Block: tracefmt.Dim{query.Threads, 1, 1},
		Cluster: cluster, SharedBytes: query.SharedBytes,
	}
	o, err := fit(g, launch, query.Registers)
	if err != nil {
		return occupancy{}
	}
	return o
}

// EstimateRegisters returns how many registers each thread of a kernel would have, for want of the assembler's count.
func (g *GPU) EstimateRegisters(kernel *tracefmt.Kernel) (int, error) {
	lowered, err := sm.NewKernel(&g.model, kernel, 0)
	if err != nil {
		return 0, err
	}
	return min(lowered.Registers, g.model.SM.ThreadRegisters), nil
}
