// Package lower turns a traced kernel into the machine instructions that NVIDIA's assembler would make of it.
package lower

import "github.com/warpsim/warpsim/tracefmt"

// Unit is where an instruction goes when it issues.
type Unit uint8

// The units.
const (
	ALU       Unit = iota // integer addition, logic, shifts, comparisons and selections
	FMA                   // f32 arithmetic, on either half of the FMA pipe
	FMAHeavy              // integer multiplication, on the half that can do it
	FP16                  // packed half-precision arithmetic
	FP64                  // f64 arithmetic
	XU                    // special functions, most conversions and bit counts
	Uniform               // the scalar datapath
	Special               // reads of special registers
	Memory                // global, local, shared and generic accesses
	Constant              // loads from the constant cache
	Shuffle               // exchanges through the load/store unit
	Branch                // branches, calls, returns, exits and reconvergence
	Barrier               // barrier instructions
	Fence                 // waits until the warp's earlier writes have landed
	Tensor                // matrix products
	Async                 // bulk copies
	UnitCount             // the number of units
)

// Slots is the number of dependence slots. A slot stands for the results, not yet delivered, of the instructions that
// signal it.
const Slots = 16

// None marks an unused index.
const None = -1

// Target is what lowering needs to know of a GPU.
type Target struct {
	// Architecture is the compute capability, such as 80. Zero is taken as 90.
	Architecture int
	// Tensor gives the cycles for which a product occupies a sub-core's tensor core, and those until its result. If
	// it is nil, they are like an H100's.
	Tensor func(Product) (interval, latency int)
	// Latency is the cycles from a unit's issue to that of a dependent instruction. Where it varies, it is a typical
	// figure, and only guides the order of instructions.
	Latency [UnitCount]int
	// Interval is the least number of cycles between two issues to a unit.
	Interval        [UnitCount]int
	UniformDatapath bool
	// ConstantOperands is set for GPUs before Hopper, whose instructions read kernel parameters without loading them.
	ConstantOperands bool
	MaxRegisters     int
	// Registers is the assembler's count for each thread, or 0 to estimate it.
	Registers int
}

// Program is a lowered kernel.
type Program struct {
	Regions []Region
	// Registers is the count for each thread.
	Registers int
	// Products are what its matrix instructions compute, and Needs what it uses that Volta lacks.
	Products []Product
	Needs    []Need

	kernel *tracefmt.Kernel
	// starts has the regions that begin with each block, longest first. The last is that block alone.
	starts [][]*Region
	// empty has a step without lanes for each block that is later to some region.
	empty map[int32]*tracefmt.Step
	// longest is the most steps that any region reads.
	longest int
}

// Region is a stretch of a warp's path that is scheduled as a whole: a basic block, a chain of them, a predicated
// diamond or several iterations of a loop.
type Region struct {
	// Index is its place in Program.Regions.
	Index int32
	// Blocks are the basic blocks on that stretch, one for each step. A predicated arm may be absent from a Run.
	Blocks []int32
	// Code may be empty.
	Code []Instruction

	// absent has, for each predicated arm, the step that stands in when no lane takes it. Other entries are nil, and so
	// is the slice if there is no such arm.
	absent []*tracefmt.Step
	// later are the blocks of coming steps whose loads it issues. A warp reaches them through the blocks within.
	later, within []int32
	// batches are its other forms, if it heads a loop with batched loads. Each loads for a number of iterations.
	batches    []Region
	iterations int
	// opcodes has an entry for each of Code.
	opcodes []*opcode
}

// Instruction is one machine instruction. As on the hardware, a dependence on a result of fixed latency is a count of
// stall cycles, and one on any other result goes through a slot.
type Instruction struct {
	// Source indexes the traced kernel's instructions.
	Source int32
	// Wait has a bit for each slot whose results must all have arrived before the instruction issues.
	Wait uint16
	// Guard indexes the step's Guards and Access its Accesses, or is None.
	Guard, Access int16
	// Detail depends on Kind.
	Detail uint16
	// Step indexes Run.Steps.
	Step  uint8
	Unit  Unit
	Kind  Kind
	Flags Flags
	// Use indexes the Memory of the traced instruction, if there is an Access.
	Use uint8
	// Stall is the cycles until the warp's next instruction may issue: at least 1.
	Stall uint8
	// Signal is the slot that stands for this instruction's result, or None.
	Signal int8
	// Bytes is the size of each lane's access. It exceeds the traced size where adjacent accesses were merged, and
	// Access is then the lowest of them.
	Bytes uint8
	// Passes is how many of its unit's intervals the instruction takes: 1 as a rule, 2 for a wide multiplication, and 0
	// for those that use no pipe and that a profiler counts in none, such as a move to a uniform register.
	Passes uint8
}
