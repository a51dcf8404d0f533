package tracefmt

// Lanes is the number of threads in a warp.
const Lanes = 32

// Dim is a size in three dimensions, x first.
type Dim [3]int

// Count returns the product of the sizes.
func (d Dim) Count() int { return d[0] * d[1] * d[2] }

// Launch is one run of a kernel. Thread blocks are numbered cluster by cluster, with x fastest both among and within
// clusters. Threads fill warps with x fastest. A Cluster of zeros is one thread block.
type Launch struct {
	Kernel *Kernel `msgpack:"-"`
	// Number is the launch's place among all that the program made, recorded or not. A Reader sets it.
	Number               int `msgpack:"-"`
	Grid, Block, Cluster Dim
	// SharedBytes is the dynamic shared memory of a thread block.
	SharedBytes int
	// Registers is the assembler's count for each thread, or 0 if it is not known.
	Registers int
	// Values is set if the data that was loaded and stored is recorded too.
	Values  bool
	Windows Windows
	Outcome
}

// Warps returns the number of warps in a thread block.
func (l *Launch) Warps() int { return (l.Block.Count() + Lanes - 1) / Lanes }

// ClusterBlocks returns the number of thread blocks in a cluster.
func (l *Launch) ClusterBlocks() int { return max(l.Cluster.Count(), 1) }

// Rank returns a thread block's rank in its cluster. The cluster's first block is block minus that.
func (l *Launch) Rank(block int) int { return block % l.ClusterBlocks() }

// Position returns a thread block's coordinates in the grid.
func (l *Launch) Position(block int) (position Dim) {
	cluster, rank := block/l.ClusterBlocks(), l.Rank(block)
	for i := range position {
		size := max(l.Cluster[i], 1)
		clusters := l.Grid[i] / size
		position[i] = cluster%clusters*size + rank%size
		cluster, rank = cluster/clusters, rank/size
	}
	return position
}

// Outcome is what is known of a launch only when it has ended.
type Outcome struct {
	// ResidentBlocks is how many thread blocks must be on the GPU together, as they wait for each other.
	ResidentBlocks int
	// WarpInstructions and ThreadInstructions count the instructions in the trace.
	WarpInstructions, ThreadInstructions uint64
}

// Windows says where the other spaces appear among generic addresses. Each window is Bytes long.
type Windows struct{ Shared, Local, Constant, Param, Bytes uint64 }

// Locate returns the space of a generic address, and the address within that space.
func (w Windows) Locate(address uint64) (Space, uint64) {
	switch {
	case address-w.Shared < w.Bytes:
		return Shared, address - w.Shared
	case address-w.Local < w.Bytes:
		return Local, address - w.Local
	case address-w.Constant < w.Bytes:
		return Constant, address - w.Constant
	case address-w.Param < w.Bytes:
		return Param, address - w.Param
	}
	return Global, address
}
