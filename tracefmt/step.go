package tracefmt

// Step is one execution of a basic block by some lanes of a warp. A warp's trace is a sequence of them.
type Step struct {
	Block int32
	// Mask has bit i set if lane i takes part.
	Mask uint32
	// Guards has, for each guarded instruction of the block in order, the lanes of Mask that executed it.
	Guards []uint32
	// Accesses has an entry for each MemoryUse of the block's instructions, in order.
	Accesses []Access
	// Waits are the conditions on the step's polls.
	Waits []Wait
	// Transfers are the bulk copies that the step started, in order.
	Transfers []Transfer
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
// this launch have landed at Address. In shared memory, only those of the warp's own cluster count. For an
// mbarrier they are the arrivals and completed copies up to the end of the awaited phase.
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

// ClusterBarrier is the number of the barrier that all warps of a cluster share.
const ClusterBarrier = Barriers

// Arrival is a warp reaching one of its thread block's barriers, or its cluster's.
type Arrival struct {
	Kind    ArrivalKind
	Barrier uint8
	// Warps is how many arrivals complete the barrier. Zero means every warp that has not ended.
	Warps uint8
}

// Transfer is one thread's bulk copy, or a part of one.
type Transfer struct {
	// Instruction indexes Kernel.Instructions.
	Instruction int32
	Kind        TransferKind
	// Continues is set if the next Transfer is another part of the same copy, which signals only at its end.
	Continues bool
	// Blocks has a bit for the rank of each thread block whose shared memory is written. Each gets one signalling write
	// at Barrier, an address without its rank.
	Blocks  uint16
	Barrier uint32
	// Bytes is what the copy reads or writes in shared memory. It includes what is filled in outside a tensor.
	Bytes uint32
	// Box is what it reads or writes in global memory, and TensorMap the generic address of its descriptor, or 0.
	Box       Box
	TensorMap uint64
}

// TransferKind says which way a bulk copy goes.
type TransferKind uint8

// The kinds of transfer. Their numbers are stored.
const (
	GlobalToShared TransferKind = iota
	SharedToGlobal
	ReduceToGlobal
	SharedToShared
	GlobalToCache
)

// Box is rows of bytes on a grid of up to four dimensions. It is empty if RowBytes is 0.
type Box struct {
	Address  uint64
	RowBytes uint32
	// Counts are the rows along each dimension, at least 1, and Strides the bytes between them.
	Counts  [4]uint32
	Strides [4]uint64
}

// Rows returns the number of rows in the box.
func (b *Box) Rows() int {
	if b.RowBytes == 0 {
		return 0
	}
	return int(b.Counts[0]) * int(b.Counts[1]) * int(b.Counts[2]) * int(b.Counts[3])
}

// Row returns the address of one of the box's rows. The first dimension counts fastest.
func (b *Box) Row(row int) uint64 {
	address := b.Address
	for i := 0; row > 0; i++ {
		address += uint64(row%int(b.Counts[i])) * b.Strides[i]
		row /= int(b.Counts[i])
	}
	return address
}
