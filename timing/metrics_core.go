package timing

import "github.com/warpsim/warpsim/timing/internal/count"

func timeMetrics() []metric {
	return []metric{
		define("gpc__cycles_elapsed.max", "cycle", "SM cycles of the launch, its overhead included", elapsed),
		define("gpu__time_duration.sum", "ns", "time of the launch",
			func(t *tally) float64 { return elapsed(t) * 1000 / t.gpu.SM.Clock }),
		define("warpsim__launch_overhead.sum", "cycle", "the part of the launch's cycles that is a fixed cost",
			whole(func(t *tally) int { return t.gpu.Launch.Overhead })),
		define("sm__cycles_active.avg", "cycle", "cycles in which an SM holds a thread block, averaged over SMs",
			ratio(sum(count.ActiveCycles), smCount)),
		define("sm__cycles_elapsed.avg.per_second", "Hz", "SM clock",
			func(t *tally) float64 { return t.gpu.SM.Clock * 1e6 }),
		define("lts__cycles_elapsed.avg.per_second", "Hz", "L2 clock",
			func(t *tally) float64 { return t.gpu.L2.Clock * 1e6 }),
		define("dram__cycles_elapsed.avg.per_second", "Hz", "memory clock",
			func(t *tally) float64 { return t.gpu.DRAM.Clock * 1e6 }),
	}
}

func launchMetrics() []metric {
	blocks := whole(func(t *tally) int { return t.launch.Grid.Count() })
	return []metric{
		define("launch__grid_size", "block", "thread blocks of the launch", blocks),
		define("launch__block_size", "thread", "threads of a block",
			whole(func(t *tally) int { return t.launch.Block.Count() })),
		define("launch__registers_per_thread", "register", "registers of a thread: the launch's count, or an estimate",
			whole(func(t *tally) int { return t.registers })),
		define("launch__shared_mem_config_size", "byte", "shared memory that an SM sets aside",
			whole(func(t *tally) int { return t.carveout })),
		define("launch__occupancy_limit_warps", "block", "blocks that an SM has warp slots for",
			whole(func(t *tally) int { return t.byWarps })),
		define("launch__occupancy_limit_registers", "block", "blocks that an SM has registers for",
			whole(func(t *tally) int { return t.byRegisters })),
		define("launch__occupancy_limit_shared_mem", "block", "blocks that an SM has shared memory for",
			whole(func(t *tally) int { return t.byShared })),
		define("launch__occupancy_limit_blocks", "block", "blocks that an SM has block slots for",
			whole(func(t *tally) int { return t.gpu.SM.MaxBlocks })),
		define("launch__waves_per_multiprocessor", "wave", "the grid over the blocks that the GPU holds at once",
			ratio(blocks, whole(func(t *tally) int { return t.blocks * t.gpu.SM.Count }))),
		define("sm__maximum_warps_per_active_cycle_pct", "%", "theoretical occupancy",
			percent(whole(func(t *tally) int { return t.blocks * t.launch.Warps() }), maxWarps)),
		define("sm__warps_active.avg.pct_of_peak_sustained_active", "%", "achieved occupancy",
			percent(sum(count.WarpCycles), product(sum(count.ActiveCycles), maxWarps))),
	}
}

func issueMetrics() []metric {
	slots := product(sum(count.ActiveCycles), subCores)
	all := []metric{
		define("ptx__inst_executed.sum", "inst", "PTX instructions executed by warps",
			func(t *tally) float64 { return float64(t.launch.WarpInstructions) }),
		define("ptx__thread_inst_executed.sum", "inst", "PTX instructions executed by threads",
			func(t *tally) float64 { return float64(t.launch.ThreadInstructions) }),
		define("smsp__inst_executed.sum", "inst", "machine instructions issued by warps, after lowering", executed),
		define("smsp__thread_inst_executed.sum", "inst", "machine instructions times their active threads",
			sum(count.ThreadInstructions)),
		define("smsp__thread_inst_executed_per_inst_executed.ratio", "thread", "active threads of an instruction",
			ratio(sum(count.ThreadInstructions), executed)),
		define("sm__inst_executed.avg.per_cycle_active", "inst/cycle", "instructions that an active SM issues in a cycle",
			ratio(executed, sum(count.ActiveCycles))),
		define("smsp__issue_active.avg.pct_of_peak_sustained_active", "%", "issue slots of active SMs that are used",
			percent(executed, slots)),
		define("smsp__warps_active.sum", "cycle", "cycles that warps are resident: their issues and all their stalls",
			sum(count.WarpCycles)),
	}
	for _, p := range pipes {
		name := "sm__inst_executed_pipe_" + p.name
		busy := func(t *tally) float64 { return float64(p.busy(t.gpu, &t.events)) }
		all = append(all, define(name+".sum", "inst", "instructions of "+p.work, sum(p.events...)),
			define(name+".avg.pct_of_peak_sustained_active", "%", "use of the pipe for "+p.work, percent(busy, slots)))
	}
	for reason := range Stalls {
		all = append(all, define(StallMetric(reason), "warp", "warp cycles for each issue: "+reason.Meaning(),
			ratio(func(t *tally) float64 { return float64(t.total.Stalled[reason]) }, executed)))
	}
	return all
}

// pipe is an execution pipe as Nsight Compute counts it.
type pipe struct {
	name, work string
	events     []count.Event
	// intervals returns the cycles for which an instruction of each event holds the pipe.
	intervals func(*GPU) []int
}

func (p pipe) busy(g *GPU, events *count.Events) (cycles uint64) {
	for i, interval := range p.intervals(g) {
		cycles += events[p.events[i]] * uint64(interval)
	}
	return cycles
}

var pipes = []pipe{
	{"alu", "integer addition, logic and comparison", []count.Event{count.IssuedALU},
		func(g *GPU) []int { return []int{g.Pipe.ALU.Interval} }},
	{"fma", "f32 arithmetic and integer multiplication", []count.Event{count.IssuedFMA, count.IssuedIMAD},
		func(g *GPU) []int { return []int{g.Pipe.FMA.Interval, min(g.Pipe.FMA.Interval, g.Pipe.IMAD.Interval)} }},
	{"fmaheavy", "integer multiplication", []count.Event{count.IssuedIMAD},
		func(g *GPU) []int { return []int{g.Pipe.IMAD.Interval} }},
	{"fp16", "half-precision arithmetic", []count.Event{count.IssuedFP16},
		func(g *GPU) []int { return []int{g.Pipe.FP16.Interval} }},
	{"fp64", "f64 arithmetic", []count.Event{count.IssuedFP64},
		func(g *GPU) []int { return []int{g.Pipe.FP64.Interval} }},
	{"xu", "special functions and conversions", []count.Event{count.IssuedXU},
		func(g *GPU) []int { return []int{g.Pipe.XU.Interval} }},
	{"uniform", "the scalar datapath", []count.Event{count.IssuedUniform},
		func(g *GPU) []int { return []int{g.Pipe.Uniform.Interval} }},
	{"lsu", "memory accesses and shuffles", []count.Event{count.IssuedMemory, count.IssuedShuffle},
		func(g *GPU) []int { return []int{g.LSU.Interval, g.LSU.Interval} }},
}
