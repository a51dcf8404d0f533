package timing

import "github.com/warpsim/warpsim/timing/internal/count"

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
