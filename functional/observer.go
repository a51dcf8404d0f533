package functional

// Lanes is the number of threads in a warp.
const Lanes = 32

// Observer watches a launch.
type Observer interface {
	// Block is called as each thread block starts, with its number (x fastest), and may return nil. Thread blocks
	// start in order and run on several goroutines, so calls can overlap.
	Block(index int) BlockObserver
}

// BlockObserver watches one thread block. Its calls never overlap.
type BlockObserver interface {
	// Step reports a basic block that a warp has executed. The step is valid only during the call.
	Step(warp int, step *Step)
	// End is called when every thread has exited. An error stops the launch.
	End() error
}

// Step is one execution of a basic block by some lanes of a warp. Of a spin loop, only the last pass is reported.
type Step struct {
	// Block indexes Kernel.Blocks.
	Block int32
	// Mask has bit i set if lane i takes part.
	Mask uint32
	// Guards has, for each guarded instruction of the block in order, the lanes of Mask that executed it.
	Guards []uint32
	// Accesses has an entry for each instruction of the block that has a MemoryUse, in order.
	Accesses []Access
	Waits    []Wait
	// Arrival is set, by its Kind, if the warp as a whole reaches a barrier when this step ends. That can be after an
	// exit, when the lanes that were missing leave.
	Arrival Arrival
}

// Access holds the addresses of one memory instruction, in the space that it names.
type Access struct {
	// Instruction indexes Kernel.Instructions.
	Instruction int32
	// Mask may be empty, and the fields below then mean nothing.
	Mask uint32
	// Base is the address of the lowest lane in Mask.
	Base uint64
	// Offsets holds each lane's distance from Base, and 0 for lanes outside Mask. If a distance does not fit, Offsets
	// is nil and Scattered holds the addresses.
	Offsets   *[Lanes]int32
	Scattered *[Lanes]uint64
}

// Address returns the address of a lane in Mask.
func (a *Access) Address(lane int) uint64 {
	if a.Offsets == nil {
		return a.Scattered[lane]
	}
	return a.Base + uint64(a.Offsets[lane])
}

// Wait is the condition that lets a poll pass: Writes signalling writes of this launch have landed at Address. In
// shared memory, only those of the warp's own thread block count.
type Wait struct {
	// Access indexes Step.Accesses.
	Access  int32
	Space   Space
	Address uint64
	Writes  uint32
}

// ArrivalKind says what a warp does at a barrier.
type ArrivalKind uint8

// The kinds of arrival.
const (
	NoArrival ArrivalKind = iota
	ArriveAndWait
	ArriveAndContinue
)

// Arrival is a warp reaching one of its thread block's barriers.
type Arrival struct {
	Kind    ArrivalKind
	Barrier uint8
	// Warps is how many arrivals complete the barrier. Zero means every warp that has not ended.
	Warps uint8
}
