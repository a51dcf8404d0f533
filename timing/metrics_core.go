package timing

import (
	"math"

	"github.com/warpsim/warpsim/timing/internal/config"
	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/tracefmt"
)

func (t *tally) onFastest(cycles float64) float64 {
	return math.Round(cycles * t.fastestClock / t.gpu.SM.Clock)
}

func timeMetrics() []metric {
	return []metric{
		define("gpc__cycles_elapsed.max", "cycle", "cycles of the launch on the fastest GPC, its overhead included",
			func(t *tally) float64 { return t.onFastest(elapsed(t)) }),
		define("gpu__time_duration.sum", "ns", "time of the launch",
			func(t *tally) float64 { return elapsed(t) * 1000 / t.gpu.SM.Clock }),
		define("warpsim__launch_overhead.sum", "cycle", "the part of the launch's cycles that is a fixed cost",
			func(t *tally) float64 { return t.onFastest(float64(t.overhead)) }),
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
		define("launch__cluster_size", "block", "thread blocks of a cluster",
			whole(func(t *tally) int { return t.launch.ClusterBlocks() })),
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
			ratio(blocks, whole(func(t *tally) int { return t.capacity }))),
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
		all = append(all, define(stallMetric(reason), "warp", "warp cycles for each issue: "+reason.Meaning(),
			ratio(func(t *tally) float64 { return float64(t.total.Stalled[reason]) }, executed)))
	}
	return all
}

func tensorMetrics() []metric {
	const use = "time for which the tensor cores are busy"
	busy, slots := sum(count.TensorCycles), product(sum(count.ActiveCycles), subCores)
	return []metric{
		define("sm__inst_executed_pipe_tensor.sum", "inst", "instructions of the tensor cores", sum(count.IssuedTensor)),
		define("sm__inst_executed_pipe_tensor.avg.pct_of_peak_sustained_active", "%", "use of the tensor cores' pipe",
			percent(busy, slots)),
		define("sm__pipe_tensor_cycles_active.sum", "cycle", use, busy),
		define("sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", "%", use,
			percent(busy, product(elapsed, product(smCount, subCores)))),
		define("warpsim__bulk_copy_bytes.sum", "byte", "shared memory that the TMA's bulk copies read or write",
			sum(count.BulkBytes)),
		define("warpsim__cluster_bytes.sum", "byte", "data that moves between the SMs of clusters", sum(count.ClusterBytes)),
	}
}

// flopMetrics are for rooflines. A fused multiply-add is two operations.
func flopMetrics() (all []metric) {
	// Of a pipe whose instructions work on that many values in each lane.
	peak := func(pipe func(*config.GPU) int, values float64) formula {
		return func(t *tally) float64 {
			return 2 * values * tracefmt.Lanes * smCount(t) * subCores(t) / float64(pipe(t.gpu))
		}
	}
	tensorPeak := func(t *tally) float64 {
		if t.events[count.TensorPeakTime] == 0 {
			return 2 * t.gpu.Tensor.Rate * smCount(t)
		}
		return ratio(sum(count.FlopsTensor), sum(count.TensorPeakTime))(t) * count.PeakParts * smCount(t) * subCores(t)
	}
	for _, kind := range []struct {
		name, work string
		event      count.Event
		peak       formula
	}{
		{"fp16", "f16 and bf16 additions and multiplications", count.FlopsFP16,
			peak(func(g *config.GPU) int { return g.Pipe.FP16.Interval }, 2)},
		{"fp32", "f32 additions and multiplications", count.FlopsFP32,
			peak(func(g *config.GPU) int { return g.Pipe.FMA.Interval }, 1)},
		{"fp64", "f64 additions and multiplications", count.FlopsFP64,
			peak(func(g *config.GPU) int { return g.Pipe.FP64.Interval }, 1)},
		{"tensor", "the tensor cores' additions and multiplications, a sparse matrix's zeros included", count.FlopsTensor,
			tensorPeak},
	} {
		name := "warpsim__flops_" + kind.name + ".sum"
		all = append(all, define(name, "flop", kind.work, sum(kind.event)),
			define(name+".peak_sustained", "flop/cycle", "the GPU's peak of "+kind.work, kind.peak))
	}
	return all
}

// pipe is an execution pipe as Nsight Compute counts it.
type pipe struct {
	name, work string
	events     []count.Event
	// intervals returns the cycles for which an instruction of each event holds the pipe.
	intervals func(*config.GPU) []int
}

func (p pipe) busy(g *config.GPU, events *count.Events) (cycles uint64) {
	for i, interval := range p.intervals(g) {
		cycles += events[p.events[i]] * uint64(interval)
	}
	return cycles
}

var pipes = []pipe{
	{"alu", "integer addition, logic and comparison", []count.Event{count.IssuedALU},
		func(g *config.GPU) []int { return []int{g.Pipe.ALU.Interval} }},
	{"fma", "f32 arithmetic and integer multiplication", []count.Event{count.IssuedFMA, count.IssuedIMAD},
		func(g *config.GPU) []int {
			return []int{g.Pipe.FMA.Interval, min(g.Pipe.FMA.Interval, g.Pipe.IMAD.Interval)}
		}},
	{"fmaheavy", "integer multiplication", []count.Event{count.IssuedIMAD},
		func(g *config.GPU) []int { return []int{g.Pipe.IMAD.Interval} }},
	{"fp16", "half-precision arithmetic", []count.Event{count.IssuedFP16},
		func(g *config.GPU) []int { return []int{g.Pipe.FP16.Interval} }},
	{"fp64", "f64 arithmetic", []count.Event{count.IssuedFP64},
		func(g *config.GPU) []int { return []int{g.Pipe.FP64.Interval} }},
	{"xu", "special functions and conversions", []count.Event{count.IssuedXU},
		func(g *config.GPU) []int { return []int{g.Pipe.XU.Interval} }},
	{"uniform", "the scalar datapath", []count.Event{count.IssuedUniform},
		func(g *config.GPU) []int { return []int{g.Pipe.Uniform.Interval} }},
	{"lsu", "memory accesses and shuffles", []count.Event{count.IssuedMemory, count.IssuedShuffle},
		func(g *config.GPU) []int { return []int{g.LSU.Interval, g.LSU.Interval} }},
}
