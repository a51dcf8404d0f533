package timing

import (
	"slices"

	"github.com/warpsim/warpsim/timing/internal/count"
	"github.com/warpsim/warpsim/timing/internal/policy"
)

// lookups defines the counts of some sectors that reach a cache, of their hits and of their misses.
func lookups(name, what string, event count.Event) []metric {
	return []metric{
		define(name+".sum", "sector", "sectors of "+what, sum(event)),
		define(name+"_lookup_hit.sum", "sector", "sectors of "+what+" that hit", sum(event+count.Hits)),
		define(name+"_lookup_miss.sum", "sector", "sectors of "+what+" that miss", sum(event+count.Misses)),
	}
}

// hitRate is the share of hits among the sectors of these events.
func hitRate(events ...count.Event) formula {
	var hits []count.Event
	for _, event := range events {
		hits = append(hits, event+count.Hits)
	}
	return percent(sum(hits...), sum(events...))
}

// policyMetrics defines the counters of users' policies in one cache.
func policyMetrics(cache string, first count.Event) []metric {
	var all []metric
	for i, c := range policy.Counters {
		all = append(all, define("warpsim__"+cache+"_policy_"+c.Name+".sum", "", c.Meaning, sum(first+count.Event(i))))
	}
	return all
}

func l1Metrics() []metric {
	const (
		requests   = "l1tex__t_requests_pipe_lsu_mem_"
		sectors    = "l1tex__t_sectors_pipe_lsu_mem_"
		wavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_"
		conflicts  = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_"
	)
	return slices.Concat([]metric{
		define(requests+"global_op_ld.sum", "request", "global loads by warps", sum(count.GlobalLoads)),
		define(requests+"global_op_st.sum", "request", "global stores by warps", sum(count.GlobalStores)),
		define("warpsim__global_atomic_requests.sum", "request", "global atomics and reductions by warps",
			sum(count.GlobalAtomics)),
	},
		lookups(sectors+"global_op_ld", "global loads", count.GlobalLoadSectors),
		lookups(sectors+"global_op_st", "global stores", count.GlobalStoreSectors),
		lookups(sectors+"local_op_ld", "local loads", count.LocalLoadSectors),
		lookups(sectors+"local_op_st", "local stores", count.LocalStoreSectors),
		[]metric{
			define("l1tex__t_sector_hit_rate.pct", "%",
				"L1 hits among all sectors; one on its way is a hit, and so is a store to a line that the L1 has",
				hitRate(count.GlobalLoadSectors, count.GlobalStoreSectors, count.GlobalAtomicSectors,
					count.LocalLoadSectors, count.LocalStoreSectors)),
			define(wavefronts+"ld.sum", "wavefront", "passes of shared loads", sum(count.SharedLoadWavefronts)),
			define(wavefronts+"st.sum", "wavefront", "passes of shared stores", sum(count.SharedStoreWavefronts)),
			define(wavefronts+"atom.sum", "wavefront", "passes of shared atomics", sum(count.SharedAtomicWavefronts)),
			define(conflicts+"ld.sum", "wavefront", "passes of shared loads due to conflicts",
				sum(count.SharedLoadConflicts)),
			define(conflicts+"st.sum", "wavefront", "passes of shared stores due to conflicts",
				sum(count.SharedStoreConflicts)),
			define(conflicts+"atom.sum", "wavefront", "passes of shared atomics due to conflicts",
				sum(count.SharedAtomicConflicts)),
			define("l1tex__throughput.avg.pct_of_peak_sustained_elapsed", "%", "use of the L1 and shared memory's data path",
				percent(sum(count.LSUCycles), product(elapsed, smCount))),
		}, policyMetrics("l1", count.L1Policy))
}

func l2Metrics() []metric {
	const sectors = "lts__t_sectors_srcunit_"
	gpcs := whole(func(t *tally) int { return min(t.gpu.Network.GPCs, t.gpu.SM.Count) })
	partitions := whole(func(t *tally) int { return t.gpu.L2.Partitions })
	slicesEach := whole(func(t *tally) int { return t.gpu.L2.Slices })
	use := func(busy count.Event) formula {
		return percent(sum(busy), product(elapsed, product(partitions, slicesEach)))
	}
	sliceUse := func(t *tally) float64 { return max(use(count.L2Cycles)(t), use(count.L2PortCycles)(t)) }
	crossingUse := use(count.CrossingCycles)
	peak := func(t *tally) float64 { return t.gpu.ChannelBandwidth() * float64(t.gpu.DRAM.Channels) }
	return slices.Concat([]metric{
		define("warpsim__network_throughput.pct", "%", "use of the GPCs' ports to the L2, in the busier direction",
			percent(sum(count.GPCCycles), product(elapsed, gpcs))),
		define("warpsim__network_coalesced_sectors.sum", "sector",
			"sectors of reads that share the reply of another from their GPC, and never reach the L2",
			sum(count.CoalescedSectors)),
	},
		lookups(sectors+"tex_op_read", "L2 reads in the SM's own partition", count.L2ReadSectors),
		lookups(sectors+"tex_op_write", "L2 writes (which fetch nothing)", count.L2WriteSectors),
		lookups("warpsim__l2_atomic_sectors", "atomics and reductions", count.L2AtomicSectors),
		lookups(sectors+"ltcfabric", "requests from one L2 partition to another", count.CrossingSectors),
		[]metric{
			define("lts__t_sector_hit_rate.pct", "%", "L2 hits among all sectors, those between partitions too",
				hitRate(count.L2ReadSectors, count.L2WriteSectors, count.L2AtomicSectors, count.CrossingSectors)),
			define("warpsim__l2_slice_throughput.pct", "%", "use of the L2 slices, or of their ports to the SMs if that is higher", sliceUse),
			define("warpsim__l2_crossing_throughput.pct", "%", "use of the links between L2 partitions", crossingUse),
			define("lts__throughput.avg.pct_of_peak_sustained_elapsed", "%",
				"use of the L2's slices or of the links between its partitions, whichever is higher",
				func(t *tally) float64 { return max(sliceUse(t), crossingUse(t)) }),
			define("dram__bytes_read.sum", "byte", "bytes read from DRAM", sum(count.DRAMReadBytes)),
			define("dram__bytes_write.sum", "byte", "bytes written to DRAM", sum(count.DRAMWriteBytes)),
			define("dram__throughput.avg.pct_of_peak_sustained_elapsed", "%", "DRAM traffic against the pins' peak",
				percent(sum(count.DRAMReadBytes, count.DRAMWriteBytes), product(elapsed, peak))),
		}, policyMetrics("l2", count.L2Policy))
}
