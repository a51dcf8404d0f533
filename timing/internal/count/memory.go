package count

import "github.com/warpsim/warpsim/timing/internal/policy"

// Hits and Misses are added to an event of a cache's sectors to give the events of those that hit and missed.
const (
	Hits   Event = 1
	Misses Event = 2
)

// The sectors that reach a cache.
const (
	GlobalLoadSectors Event = 3 * iota
	GlobalStoreSectors
	GlobalAtomicSectors
	LocalLoadSectors
	LocalStoreSectors
	L2ReadSectors
	L2WriteSectors
	L2AtomicSectors
	CrossingSectors // from one partition of the L2 to another

	sectorEvents
)

// The other events of the memory system. Those of loads, stores and atomics follow each other in that order.
const (
	GlobalLoads = sectorEvents + iota
	GlobalStores
	GlobalAtomics
	SharedLoadWavefronts
	SharedStoreWavefronts
	SharedAtomicWavefronts
	SharedLoadConflicts
	SharedStoreConflicts
	SharedAtomicConflicts

	CoalescedSectors // of reads that shared the reply of another from their GPC
	GPCCycles        // cycles in which the busier direction of a GPC's port is busy
	L2Cycles         // cycles in which a slice is busy
	L2PortCycles     // cycles in which a slice's port to the SMs is busy
	CrossingCycles   // cycles in which a slice's link to other partitions is busy
	DRAMReadBytes
	DRAMWriteBytes

	L1Policy // the first of the counters of users' policies
)

// The counters of users' policies in the L2 follow those in the L1.
const (
	L2Policy     = L1Policy + policy.MaxCounters
	memoryEvents = L2Policy + policy.MaxCounters
)
