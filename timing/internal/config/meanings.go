package config

import "strings"

var pipeWork = map[string]string{
	"alu":     "integer addition, logic and comparison",
	"fma":     "f32 arithmetic",
	"imad":    "integer multiplication",
	"fp16":    "half-precision arithmetic",
	"fp64":    "f64 arithmetic",
	"xu":      "special functions and conversions",
	"uniform": "the scalar datapath",
	"special": "reads of special registers",
}

var meanings = map[string]string{
	"sm.count":             "streaming multiprocessors",
	"sm.clock":             "SM clock, which cycles are counted in",
	"sm.subcores":          "sub-cores of an SM; each issues one instruction a cycle",
	"sm.scheduler":         "how a sub-core picks among ready warps",
	"sm.max_warps":         "warps that an SM can hold",
	"sm.max_blocks":        "thread blocks that an SM can hold",
	"sm.registers":         "32-bit registers of an SM, split evenly among its sub-cores",
	"sm.register_unit":     "a warp's registers are rounded up to a multiple of this",
	"sm.thread_registers":  "most registers of one thread",
	"sm.uniform_datapath":  "whether values common to a warp are computed on a scalar unit",
	"sm.constant_operands": "whether instructions read kernel parameters without loading them",

	"launch.overhead":       "fixed cost of a launch",
	"launch.block_interval": "time between two thread blocks leaving the dispatcher",
	"launch.block_latency":  "from the dispatcher to a thread block's first warp",
	"launch.warp_interval":  "time between two warps starting on an SM",

	"control.branch_interval":    "time between two branches of a sub-core",
	"control.branch_latency":     "from a branch to the next instruction",
	"control.taken_latency":      "added when a warp jumps",
	"control.divergence_latency": "added when a warp goes on with other lanes",
	"control.barrier_interval":   "time between two barrier arrivals on an SM",
	"control.barrier_latency":    "from a barrier's last arrival to its release",
	"control.fence_latency":      "cost of a GPU-wide fence once the warp's writes have landed",

	"fetch.miss_latency": "wait for code that the SM has neither run nor prefetched",
	"fetch.prefetch":     "code that a miss brings, and that is then fetched ahead",

	"lsu.queue":            "memory instructions that a sub-core can have waiting",
	"lsu.interval":         "time between two instructions leaving that queue",
	"lsu.shuffle_latency":  "from a shuffle to its result",
	"lsu.shuffle_interval": "time that a shuffle holds the load/store unit",

	"shared.size":      "most shared memory of an SM",
	"shared.carveouts": "smaller amounts that an SM can set aside; the L1 keeps the rest",
	"shared.reserved":  "shared memory that the system takes for each thread block",
	"shared.unit":      "a thread block's shared memory is rounded up to a multiple of this",
	"shared.banks":     "four-byte banks of shared memory and the L1",
	"shared.latency":   "from a shared load without conflicts to its result",

	"constant.size":              "constant cache of an SM",
	"constant.latency":           "from a constant load that hits to its result",
	"constant.interval":          "time for each distinct address of a constant load",
	"constant.parameter_latency": "an SM's first read of the kernel's parameters",

	"l1.size":           "L1 and shared memory of an SM together",
	"l1.ways":           "lines in an L1 set",
	"l1.replacement":    "which L1 line is evicted",
	"l1.latency":        "from a load that hits to its result",
	"l1.tags_per_cycle": "lines of one instruction looked up in a cycle",
	"l1.miss_queue":     "requests that can wait for the network before global accesses stall",

	"network.credits":       "requests that an SM can have in flight, stores included",
	"network.sm_bandwidth":  "an SM's port, each way",
	"network.gpcs":          "groups of SMs that share a port",
	"network.gpc_bandwidth": "such a group's port, each way",
	"network.mapping":       "how addresses spread over partitions, slices, sets, channels and banks",

	"l2.size":             "capacity of all partitions together",
	"l2.clock":            "L2 clock",
	"l2.partitions":       "parts of the L2; a read from another part leaves a copy in the reader's",
	"l2.slices":           "slices in each partition",
	"l2.ways":             "lines in an L2 set",
	"l2.replacement":      "which L2 line is evicted",
	"l2.latency":          "what a hit in the SM's own partition adds to l1.latency",
	"l2.crossing_latency": "added by a trip to another partition and back",
	"l2.atomic_latency":   "added by an atomic operation",
	"l2.read_bandwidth":   "reads of a slice, which takes at most one request a clock",
	"l2.write_bandwidth":  "writes of a slice",
	"l2.fill_bandwidth":   "data moving between a slice and DRAM, which holds the slice too",
	"l2.write_interval":   "least time that a write holds a slice",
	"l2.atomic_interval":  "time of an atomic for each sector, and each further lane on one address",

	"dram.clock":             "memory clock, with two transfers a clock",
	"dram.channels":          "independent channels",
	"dram.bus_bits":          "width of a channel",
	"dram.banks":             "banks of a channel",
	"dram.row_size":          "a row of a bank",
	"dram.fetch_size":        "aligned amount that an L2 miss reads: 32, 64 or 128",
	"dram.latency":           "what a read of an open row adds to an L2 hit",
	"dram.row_miss":          "added by closing a row and opening another",
	"dram.row_cycle":         "least time between two rows opening in a bank",
	"dram.activate_interval": "least time between two rows opening in a channel",
	"dram.refresh_interval":  "time between two refreshes of a channel",
	"dram.refresh_time":      "time that a refresh holds the channel",
	"dram.write_batch":       "lines that a channel collects before it turns to writing",
	"dram.turnaround":        "time lost in turning to writes and back",
}

func meaning(key string) string {
	rest, isPipe := strings.CutPrefix(key, "pipe.")
	if !isPipe {
		return meanings[key]
	}
	pipe, property, _ := strings.Cut(rest, ".")
	if property == "latency" {
		return "from issue to result: " + pipeWork[pipe]
	}
	return "time between two issues of a sub-core: " + pipeWork[pipe]
}
