// Package diff compares two traces, and says where they part and what that costs.
package diff

// Pair holds one thing about each of the two traces.
type Pair[T any] struct {
	A T `json:"a"`
	B T `json:"b"`
}

const sides = 2

func (p *Pair[T]) at(side int) *T {
	if side == 0 {
		return &p.A
	}
	return &p.B
}

// Result is the outcome of a comparison. Text in it comes from the traces, and is safe for a terminal.
type Result struct {
	Same         bool         `json:"same"`
	Launches     Pair[int]    `json:"launches"`
	Instructions Pair[uint64] `json:"warp_instructions"`
	// Values is set if loaded and stored data was compared too.
	Values bool     `json:"values_compared"`
	Notes  []string `json:"notes,omitempty"`
	// Operation is the first launch, copy, memset, event or wait that differs, if any does.
	Operation *OperationDifference `json:"first_operation,omitempty"`
	// Kernels are in order of first launch.
	Kernels []*Kernel `json:"kernels"`
	// GPU and Cycles, which are those of all launches added up, are set if the traces were replayed.
	GPU    string         `json:"gpu,omitempty"`
	Cycles *Pair[float64] `json:"cycles,omitempty"`
}

// OperationDifference describes the operation with one index in both traces.
type OperationDifference struct {
	Index int          `json:"index"`
	Does  Pair[string] `json:"does"`
}

// Kernel compares all launches of one kernel. The fields from Settings to Findings are empty if it is the same.
type Kernel struct {
	// Name is "" for a trace that never launches the kernel.
	Name        Pair[string] `json:"name"`
	Launches    Pair[int]    `json:"launches"`
	Same        bool         `json:"same"`
	CodeChanged bool         `json:"code_changed"`
	// Differing counts the pairs of launches that differ.
	Differing int `json:"differing_launches"`

	// Settings are the shapes and resources that differ, each from the first pair of launches where it does.
	Settings []Setting `json:"settings,omitempty"`
	// First is the first difference in a path, mask, address or barrier, and FirstValue the first in any data.
	First      *Divergence `json:"first_difference,omitempty"`
	FirstValue *Divergence `json:"first_value,omitempty"`
	// Output is the first pair of launches that leave different data in global memory. OutputCompared is set if
	// every pair that differs in any way was checked for that.
	Output         *Output `json:"output,omitempty"`
	OutputCompared bool    `json:"output_compared"`
	// Counts, Mix, Footprint and Lines cover all the launches.
	Counts    Pair[Counts] `json:"counts,omitzero"`
	Mix       []Share      `json:"instruction_mix,omitempty"`
	Footprint []Footprint  `json:"footprint,omitempty"`
	Lines     []*Line      `json:"lines,omitempty"`
	// Findings are the largest changes in work, the largest first.
	Findings []Finding `json:"findings,omitempty"`

	// Time is set if the traces were replayed.
	Time *Time `json:"time,omitempty"`
}

// Setting is a launch's shape or resource.
type Setting struct {
	Name string `json:"name"`
	Pair[string]
}

// Kind is a way for two warps to differ.
type Kind string

// The kinds of difference.
const (
	Path     Kind = "path"     // other lanes take a branch
	Mask     Kind = "mask"     // other lanes execute an instruction
	Address  Kind = "address"  // a lane accesses another place
	Barrier  Kind = "barrier"  // only one warp reaches a barrier, or they reach different ones
	Wait     Kind = "wait"     // a poll passes on another condition
	Transfer Kind = "transfer" // a bulk copy moves something else
	Sequence Kind = "sequence" // in changed code, the next accesses are not alike
	Value    Kind = "value"    // a lane loads or stores other data
)

// Divergence is a point at which a warp does one thing in A and another in B.
type Divergence struct {
	Kind   Kind      `json:"kind"`
	Launch Pair[int] `json:"launch"`
	Block  int       `json:"block"`
	Warp   int       `json:"warp"`
	// Lane is the lowest one that differs, or -1 if the difference is the whole warp's.
	Lane    int          `json:"lane"`
	Actions Pair[Action] `json:"actions"`
}

// Action is what a warp does at an instruction.
type Action struct {
	Place Place `json:"place"`
	// Instruction is the PTX, and Does says what it did, as in "loads from x+0x40".
	Instruction string `json:"instruction"`
	Does        string `json:"does"`
}

// Place is a line of source, or of PTX where there is no line information.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Output compares what two launches leave in global memory.
type Output struct {
	Launch Pair[int] `json:"launch"`
	// Bytes counts those that both store and that differ, and Only those that one stores alone.
	Bytes uint64       `json:"differing_bytes"`
	Only  Pair[uint64] `json:"only_bytes"`
	// At is the lowest such byte, as a buffer and an offset, and Stores are the last to write it, where any does.
	At     string       `json:"at"`
	Stores Pair[*Store] `json:"stores"`
}

// Store is one lane's write.
type Store struct {
	Block int `json:"block"`
	Warp  int `json:"warp"`
	Lane  int `json:"lane"`
	Action
}

// Share is how many warp instructions of one class were executed.
type Share struct {
	Class string `json:"class"`
	Pair[uint64]
}

// Footprint is how many bytes of a buffer are touched, in whole sectors.
type Footprint struct {
	Buffer  string       `json:"buffer"`
	Read    Pair[uint64] `json:"read"`
	Written Pair[uint64] `json:"written"`
}

// Line is a line of A beside the line of B that corresponds to it.
type Line struct {
	// Place is nil for a trace that has no such line.
	Place Pair[*Place] `json:"place"`
	// Edited is set if the line's text or its instructions differ.
	Edited bool         `json:"edited"`
	Counts Pair[Counts] `json:"counts"`
	// Differences counts the executions that differ. After a Path or a Sequence, a warp is compared no further.
	Differences map[Kind]uint64 `json:"differences,omitempty"`
	// Cost is set if the traces were replayed.
	Cost *Pair[Cost] `json:"cost,omitempty"`
}

// Finding is a change in one counter, and the line that accounts for most of it.
type Finding struct {
	Counter string `json:"counter"`
	Pair[uint64]
	// Line indexes Kernel.Lines.
	Line int `json:"line"`
}

// Time is what a kernel's launches cost on the GPU.
type Time struct {
	Cycles Pair[float64] `json:"cycles"`
	Cost   Pair[Cost]    `json:"cost"`
	// Limiter is what bounds the occupancy of the first launch.
	Limiter Pair[string] `json:"occupancy_limiter"`
}

// Cost holds warp cycles by what they were spent on: "issue", or a stall reason.
type Cost map[string]uint64

// Total returns all the warp cycles.
func (c Cost) Total() (total uint64) {
	for _, cycles := range c {
		total += cycles
	}
	return total
}

// Slowdown returns by what fraction B takes more cycles than A, for traces that were replayed.
func (r *Result) Slowdown() float64 {
	if r.Cycles.A == r.Cycles.B {
		return 0
	}
	return r.Cycles.B/r.Cycles.A - 1
}
