package timing

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/tracefmt"
)

// Metric describes a counter. Names are Nsight Compute's, except those that start with "ptx__" or "warpsim__".
type Metric struct {
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Meaning string `json:"meaning"`
}

// Metrics returns every counter that a Result holds.
func Metrics() []Metric {
	var all []Metric
	for _, m := range catalogue() {
		all = append(all, m.Metric)
	}
	return all
}

// StallMetric returns the name of the metric that holds a reason's stalled warp cycles for each instruction issued.
func StallMetric(reason Stall) string {
	return "smsp__average_warps_issue_stalled_" + reason.String() + "_per_issue_active.ratio"
}

// tally is what metrics are worked out from.
type tally struct {
	gpu    *GPU
	launch *tracefmt.Launch
	occupancy
	cycles int64
	events count.Events
	total  Cost
}

func (t *tally) metrics() map[string]float64 {
	values := map[string]float64{}
	for _, m := range catalogue() {
		values[m.Name] = m.value(t)
	}
	return values
}

type formula func(*tally) float64

type metric struct {
	Metric
	value formula
}

func define(name, unit, meaning string, value formula) metric {
	return metric{Metric{name, unit, meaning}, value}
}

func sum(events ...count.Event) formula {
	return func(t *tally) float64 {
		var total uint64
		for _, event := range events {
			total += t.events[event]
		}
		return float64(total)
	}
}

func whole(value func(*tally) int) formula {
	return func(t *tally) float64 { return float64(value(t)) }
}

// ratio is zero where there is nothing to divide by.
func ratio(part, all formula) formula {
	return func(t *tally) float64 {
		if divisor := all(t); divisor != 0 {
			return part(t) / divisor
		}
		return 0
	}
}

func product(a, b formula) formula { return func(t *tally) float64 { return a(t) * b(t) } }

func percent(part, all formula) formula {
	return product(ratio(part, all), func(*tally) float64 { return 100 })
}

func elapsed(t *tally) float64  { return float64(t.cycles) }
func executed(t *tally) float64 { return float64(t.total.Issued) }
func smCount(t *tally) float64  { return float64(t.gpu.SM.Count) }
func subCores(t *tally) float64 { return float64(t.gpu.SM.SubCores) }
func maxWarps(t *tally) float64 { return float64(t.gpu.SM.MaxWarps) }

func catalogue() []metric {
	return slices.Concat(timeMetrics(), launchMetrics(), issueMetrics(), l1Metrics(), l2Metrics())
}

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

func l1Metrics() []metric {
	const (
		requests   = "l1tex__t_requests_pipe_lsu_mem_"
		sectors    = "l1tex__t_sectors_pipe_lsu_mem_"
		wavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_"
		conflicts  = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_"
	)
	return []metric{
		define(requests+"global_op_ld.sum", "request", "global loads by warps", sum(count.GlobalLoads)),
		define(requests+"global_op_st.sum", "request", "global stores by warps", sum(count.GlobalStores)),
		define("warpsim__global_atomic_requests.sum", "request", "global atomics and reductions by warps",
			sum(count.GlobalAtomics)),
		define(sectors+"global_op_ld.sum", "sector", "sectors of global loads", sum(count.GlobalLoadSectors)),
		define(sectors+"global_op_st.sum", "sector", "sectors of global stores", sum(count.GlobalStoreSectors)),
		define(sectors+"global_op_ld_lookup_hit.sum", "sector", "sectors of global loads that are in the L1 or on their way",
			sum(count.GlobalLoadHits)),
		define(sectors+"local_op_ld.sum", "sector", "sectors of local loads", sum(count.LocalLoadSectors)),
		define(sectors+"local_op_st.sum", "sector", "sectors of local stores", sum(count.LocalStoreSectors)),
		define("l1tex__t_sector_hit_rate.pct", "%", "L1 hits among all sectors; stores and atomics count as misses",
			percent(sum(count.GlobalLoadHits, count.LocalLoadHits), sum(count.GlobalLoadSectors, count.GlobalStoreSectors,
				count.GlobalAtomicSectors, count.LocalLoadSectors, count.LocalStoreSectors))),
		define(wavefronts+"ld.sum", "wavefront", "passes of shared loads", sum(count.SharedLoadWavefronts)),
		define(wavefronts+"st.sum", "wavefront", "passes of shared stores", sum(count.SharedStoreWavefronts)),
		define(wavefronts+"atom.sum", "wavefront", "passes of shared atomics", sum(count.SharedAtomicWavefronts)),
		define(conflicts+"ld.sum", "wavefront", "passes of shared loads due to conflicts", sum(count.SharedLoadConflicts)),
		define(conflicts+"st.sum", "wavefront", "passes of shared stores due to conflicts", sum(count.SharedStoreConflicts)),
		define(conflicts+"atom.sum", "wavefront", "passes of shared atomics due to conflicts",
			sum(count.SharedAtomicConflicts)),
		define("l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "%", "use of the L1 and shared memory's data path",
			percent(sum(count.LSUCycles), product(elapsed, smCount))),
	}
}

func l2Metrics() []metric {
	const sectors = "lts__t_sectors_srcunit_tex_op_"
	slices := whole(func(t *tally) int { return t.gpu.L2.Partitions * t.gpu.L2.Slices })
	gpcs := whole(func(t *tally) int { return min(t.gpu.Network.GPCs, t.gpu.SM.Count) })
	peak := func(t *tally) float64 { return t.gpu.ChannelBandwidth() * float64(t.gpu.DRAM.Channels) }
	return []metric{
		define("warpsim__network_throughput.pct", "%", "use of the GPCs' ports to the L2, in the busier direction",
			percent(sum(count.GPCCycles), product(elapsed, gpcs))),
		define(sectors+"read.sum", "sector", "sectors that the L1s read from the L2", sum(count.L2ReadSectors)),
		define(sectors+"read_lookup_hit.sum", "sector", "those that are in the SM's own partition or on their way",
			sum(count.L2ReadHits)),
		define(sectors+"write.sum", "sector", "sectors that the L1s write to the L2", sum(count.L2WriteSectors)),
		define("warpsim__l2_atomic_sectors.sum", "sector", "sectors of atomics and reductions", sum(count.L2AtomicSectors)),
		define("lts__t_sector_hit_rate.pct", "%", "L2 hits among all sectors; a write needs no fetch, and is a hit",
			percent(sum(count.L2ReadHits, count.L2WriteHits, count.L2AtomicHits),
				sum(count.L2ReadSectors, count.L2WriteSectors, count.L2AtomicSectors))),
		define("lts__throughput.avg.pct_of_peak_sustained_elapsed", "%", "use of the L2 slices",
			percent(sum(count.L2Cycles), product(elapsed, slices))),
		define("dram__bytes_read.sum", "byte", "bytes read from DRAM", sum(count.DRAMReadBytes)),
		define("dram__bytes_write.sum", "byte", "bytes written to DRAM", sum(count.DRAMWriteBytes)),
		define("dram__throughput.avg.pct_of_peak_sustained_elapsed", "%", "DRAM traffic against the pins' peak",
			percent(sum(count.DRAMReadBytes, count.DRAMWriteBytes), product(elapsed, peak))),
	}
}
