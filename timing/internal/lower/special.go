package lower

// Kind says what an instruction does besides occupying its unit.
type Kind uint8

// The kinds. Those that wait let Detail groups stay pending.
const (
	Plain         Kind = iota
	Multiply           // a step of mma or wmma, of fixed latency. Detail indexes Program.Products
	GroupMultiply      // a warp's rows of a wgmma, which is queued. Detail indexes Program.Products
	GroupCommit        // closes a group of wgmma, where there is none to carry Commits
	GroupWait          // waits for groups of wgmma
	GroupArrive        // wgmma.fence
	MatrixAccess       // LDSM or STSM
	Copy               // cp.async: Access is its load, and the next access its store
	CopyCommit         // closes a group of those
	CopyWait           // waits for such groups
	CopyArrive         // an arrival on an mbarrier that lands when the warp's earlier copies have
	Bulk               // starts those of the step's Transfers that belong to Source
	BulkCommit         // closes a group of bulk stores
	BulkWait           // waits for such groups
	BulkWaitRead       // waits until they have read shared memory
	Phase              // an operation on an mbarrier
	Texture            // an access through the texture unit
	ProxyFence         // a fence that waits for no global write
	Spill              // a local access, of all lanes, to word Detail of those that hold spilled registers
	Sleep              // nanosleep
)

// Flags qualify an instruction.
type Flags uint8

// The flags.
const (
	Commits Flags = 1 << iota // a GroupMultiply closes its group
	Free                      // it is a part of the instruction before, and does not count as executed
	Stores                    // a Spill writes
	OneLane                   // an atomic operation's lanes have combined their values, and only the lowest makes the access
	Crowded                   // its operands keep the register file, and so the sub-core, busy for a second cycle
)

// Element is the type of a matrix's elements.
type Element uint8

// The elements.
const (
	F16 Element = iota
	BF16
	TF32
	FP8
	F32
	F64
	Int8
	Int4
	Bit
	Int32
)

// Bits returns an element's size.
func (e Element) Bits() int { return [...]int{16, 16, 32, 8, 32, 64, 8, 4, 1, 32}[e] }

// Product is one warp's share of a matrix instruction.
type Product struct {
	Input, Accumulator Element
	M, N, K            int
	Sparse, Warpgroup  bool
	// SharedBytes is what the whole warpgroup reads of shared memory.
	SharedBytes int
}

// MultiplyAdds counts the products that are computed, which leaves out a sparse matrix's zeros.
func (p Product) MultiplyAdds() int {
	if p.Sparse {
		return p.M * p.N * p.K / 2
	}
	return p.M * p.N * p.K
}

// Need is a feature that a kernel uses and that some GPUs lack.
type Need struct {
	Feature string
	// Architecture is the first that has it, and Source the first instruction that uses it.
	Architecture int
	Source       int32
}
