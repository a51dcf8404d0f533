package tracefmt

// Step is one execution of a basic block by some lanes of a warp. A warp's trace is a sequence of them.
type Step struct {
	Block int32
	// Mask has bit i set if lane i takes part.
	Mask uint32
	// Guards has, for each guarded instruction of the block in order, the lanes of Mask that executed it.
	Guards []uint32
	// Accesses has an entry for each instruction of the block that has a MemoryUse, in order.
	Accesses []Access
	// Waits are the conditions on the step's polls.
	Waits []Wait
	// Arrival is set, by its Kind, if the warp as a whole reaches a barrier when this step ends. That can be after an
	// exit, when the lanes that were missing leave.
	Arrival Arrival
}

// Access holds the addresses of one memory instruction. Lane i's is Base plus its offset in Pattern.
type Access struct {
	// Base is the address of the lowest lane in Mask.
	Base uint64
	// Mask may be empty.
	Mask    uint32
	Pattern Pattern
}

// Pattern holds each lane's distance from Access.Base. Equal patterns have equal offsets, so what is worked out from
// one (with its mask) can be kept and used again. A pattern keeps its part of the trace in memory, so a cache that
// lives long should hold a strings.Clone of it. The zero value puts every lane at the same address.
type Pattern string

// Wait replaces the failed passes of a spin loop: the access does not complete until Writes signalling writes of
// this launch have landed at Address. In shared memory, only those of the warp's own thread block count.
type Wait struct {
	// Access indexes Step.Accesses.
	Access  int32
	Space   Space
	Address uint64
	Writes  uint32
}

// ArrivalKind says what a warp does at a barrier.
type ArrivalKind uint8

// The kinds of arrival. Their numbers are stored.
const (
	NoArrival ArrivalKind = iota
	ArriveAndWait
	ArriveAndContinue
	// WaitOnly waits for the cluster's barrier to complete as often as the warp has arrived at it.
	WaitOnly
)

// Arrival is a warp reaching one of its thread block's barriers.
type Arrival struct {
	Kind    ArrivalKind
	Barrier uint8
	// Warps is how many arrivals complete the barrier. Zero means every warp that has not ended.
	Warps uint8
}
