package count

// The events of the memory system. Those of loads, stores and atomics follow each other in that order.
const (
	GlobalLoads Event = iota
	GlobalStores
	GlobalAtomics
	GlobalLoadSectors
	GlobalStoreSectors
	GlobalAtomicSectors
	GlobalLoadHits
	LocalLoadSectors
	LocalStoreSectors
	LocalLoadHits
	SharedLoadWavefronts
	SharedStoreWavefronts
	SharedAtomicWavefronts
	SharedLoadConflicts
	SharedStoreConflicts
	SharedAtomicConflicts

	L2ReadSectors
	L2WriteSectors
	L2AtomicSectors
	L2ReadHits
	L2WriteHits
	L2AtomicHits
	L2Cycles  // cycles in which a slice is busy
	GPCCycles // cycles in which the busier direction of a GPC's port is busy
	DRAMReadBytes
	DRAMWriteBytes

	memoryEvents // their number
)
