package cuda

import (
	"cmp"
	"math"
	"sort"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracefmt"
)

func init() {
	runtimeAPI.add(calls{
		"cudaOccupancyMaxActiveBlocksPerMultiprocessor":          maxActiveBlocks,
		"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags": maxActiveBlocks,
		"cudaOccupancyAvailableDynamicSMemPerBlock":              availableSharedBytes,
		"cudaOccupancyMaxActiveClusters": func(c *call, out ptr[int32], f handle, config ptr[launchConfig]) {
			out.set(c, int32(c.activeClusters(c.function(f), config.get(c).shape(c))))
		},
		"cudaOccupancyMaxPotentialClusterSize": func(c *call, out ptr[int32], f handle, config ptr[launchConfig]) {
			out.set(c, int32(c.largestCluster(c.function(f), config.get(c).shape(c))))
		},
	})
}

// occupancy answers a query about blocks of a kernel, with a Value of 0 if it cannot be launched with them.
func (c *call) occupancy(query string, f *function, threads int, dynamicShared uint64, cluster int) tracefmt.Answer {
	answer := tracefmt.Answer{
		Query: query, Kernel: f.kernel.Name, Threads: threads, SharedBytes: f.kernel.SharedBytes + int(dynamicShared),
		Registers: c.registersFor(f, threads), ClusterBlocks: cluster,
	}
	if threads > 0 && threads <= int(c.ask(blockThreads)) && dynamicShared <= uint64(f.mostDynamicShared) {
		answer.Value, _ = c.options.GPU.Answer(answer)
	}
	return answer
}

// told returns an answer's value, which the program is about to learn.
func (c *call) told(answer tracefmt.Answer) int64 {
	if c.recorder != nil {
		c.enqueueBrief(func() { c.recorder.Answer(answer) })
	}
	return answer.Value
}

func maxActiveBlocks(c *call, out ptr[int32], h handle, threads int32, shared uint64) {
	require(threads > 0, errInvalidValue)
	f := c.function(h)
	answer := c.occupancy(tracefmt.ActiveBlocks, f, int(threads), shared, 0)
	blocks := answer.Value
	if blocks > 0 {
		blocks = min(c.told(answer), c.blocksInCarveout(f, answer.SharedBytes))
	}
	out.set(c, int32(blocks))
}

// blocksInCarveout returns how many blocks fit in the share of an SM's memory that the program prefers, which grows to
// hold one.
func (c *call) blocksInCarveout(f *function, sharedBytes int) int64 {
	const unit = 128
	block := int64(alignUp(uint64(int64(sharedBytes)+c.ask(reservedShared)), unit))
	if f.carveout < 0 || block == 0 {
		return math.MaxInt32
	}
	wanted := max(c.ask("MaxSharedMemoryPerMultiprocessor")*int64(f.carveout)/100, block)
	size, _ := c.options.GPU.Answer(tracefmt.Answer{Query: "SharedMemoryCarveout", SharedBytes: int(wanted)})
	return max(size, wanted) / block
}

func availableSharedBytes(c *call, out ptr[uint64], h handle, blocks, threads int32) {
	f := c.function(h)
	tooMany := sort.Search(f.mostDynamicShared+1, func(bytes int) bool {
		return c.occupancy(tracefmt.ActiveBlocks, f, int(threads), uint64(bytes), 0).Value < int64(blocks)
	})
	require(blocks > 0 && tooMany > 0, errInvalidValue)
	// CUDA forgets what it reserves for each block, so its answer is that much too large.
	out.set(c, uint64(min(tooMany-1+int(c.ask(reservedShared)), f.mostDynamicShared)))
}

func (c *call) mostClusterBlocks(f *function) int {
	const portable, most = 8, 16
	if c.ask(clusterLaunch) == 0 {
		return 1
	}
	return min(cmp.Or(f.MaxClusterBlocks, most), portable+(most-portable)*int(f.nonPortableClusters))
}

func (c *call) activeClusters(f *function, s shape) int64 {
	blocks := cmp.Or(s.cluster, f.RequiredCluster).Count()
	require(blocks > 0 && blocks <= c.mostClusterBlocks(f), errInvalidClusterSize)
	return c.told(c.occupancy(tracefmt.ActiveClusters, f, s.block.Count(), s.sharedBytes, blocks))
}

func (c *call) largestCluster(f *function, s shape) int {
	if f.RequiredCluster != (functional.Dim{}) {
		return f.RequiredCluster.Count()
	}
	blocks := c.mostClusterBlocks(f)
	for blocks > 0 && c.occupancy(tracefmt.ActiveClusters, f, s.block.Count(), s.sharedBytes, blocks).Value == 0 {
		blocks--
	}
	return blocks
}
