package functional

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// The limits of a launch, which are the H100's.
const (
	maxBlockThreads  = 1024
	maxSharedBytes   = 227 << 10
	maxClusterBlocks = 16
)

var (
	maxBlock = Dim{1024, 1024, 64}
	maxGrid  = Dim{1<<31 - 1, 65535, 65535}
)

// Dim is a size or an index in three dimensions, x first.
type Dim [3]int

// Count returns the product of the sizes.
func (d Dim) Count() int { return d[0] * d[1] * d[2] }

func (d Dim) String() string { return fmt.Sprintf("(%d,%d,%d)", d[0], d[1], d[2]) }

// at returns the index of the nth element, with x fastest.
func (d Dim) at(n int) Dim { return Dim{n % d[0], n / d[0] % d[1], n / d[0] / d[1]} }

// Launch is one run of a kernel.
type Launch struct {
	Kernel *Kernel
	// Grid and Block must have three positive sizes. Cluster is zero for a launch without clusters.
	Grid, Block, Cluster Dim
	// SharedBytes is the dynamic shared memory of a thread block.
	SharedBytes int
	// Params holds the arguments, at the offsets in Kernel.Params.
	Params []byte
	// Cooperative gives the kernel the workspace that cooperative groups need to synchronise the grid.
	Cooperative bool
	// HostMayWrite, if set, is asked again and again while threads spin on attached memory. They go on waiting for as
	// long as it reports true, and are in a deadlock otherwise.
	HostMayWrite func() bool
	// Observer may be nil.
	Observer Observer
	// Values has each Step carry the data of its accesses.
	Values bool
	// Progress, if set, is called as thread blocks end. Calls do not overlap.
	Progress func(blocksDone int)
}

// Result is what a launch did, apart from its effect on memory.
type Result struct {
	// ResidentBlocks is how many thread blocks had to be alive together, as they waited for each other.
	ResidentBlocks int
	// WarpInstructions and ThreadInstructions count PTX instructions, without the failed passes of spin loops.
	WarpInstructions, ThreadInstructions uint64
}

// Validate reports why a GPU would refuse the launch, if it would.
func (l Launch) Validate() error {
	k := l.Kernel
	if k == nil || k.code == nil {
		return errors.New("the launch has no kernel from Module.Kernel")
	}
	err := errors.Join(checkSizes("grid", l.Grid, maxGrid), checkSizes("block", l.Block, maxBlock))
	switch threads, required := l.Block.Count(), k.code.requiredBlock; {
	case err != nil:
	case threads > maxBlockThreads:
		err = fmt.Errorf("a block of %d threads is too large: the limit is %d", threads, maxBlockThreads)
	case required != Dim{} && required != l.Block:
		err = fmt.Errorf("the block is %v, but the kernel's .reqntid requires %v", l.Block, required)
	case k.MaxThreads > 0 && threads > k.MaxThreads:
		err = fmt.Errorf("a block of %d threads is too large: the kernel's .maxntid allows %d", threads, k.MaxThreads)
	case l.SharedBytes < 0 || l.SharedBytes > maxSharedBytes-k.SharedBytes:
		err = fmt.Errorf("%d bytes of dynamic and %d of static shared memory do not fit: the limit is %d",
			l.SharedBytes, k.SharedBytes, maxSharedBytes)
	case len(l.Params) != k.ParamBytes:
		err = fmt.Errorf("the arguments have %d bytes, but the parameters have %d", len(l.Params), k.ParamBytes)
	default:
		err = l.checkCluster()
	}
	if err != nil {
		return fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	return nil
}

// ClusterSize returns the launch's cluster size, or else the one that the kernel requires, or else one block.
func (l Launch) ClusterSize() Dim {
	return cmp.Or(l.Cluster, l.Kernel.code.requiredCluster, Dim{1, 1, 1})
}

func (l Launch) checkCluster() error {
	size, required := l.ClusterSize(), l.Kernel.code.requiredCluster
	if err := checkSizes("cluster", size, Dim{maxClusterBlocks, maxClusterBlocks, maxClusterBlocks}); err != nil {
		return err
	}
	switch {
	case required != Dim{} && size != required:
		return fmt.Errorf("the cluster is %v, but the kernel's .reqnctapercluster requires %v", size, required)
	case size.Count() > maxClusterBlocks:
		return fmt.Errorf("a cluster of %d blocks is too large: the limit is %d", size.Count(), maxClusterBlocks)
	case l.Grid[0]%size[0]+l.Grid[1]%size[1]+l.Grid[2]%size[2] != 0:
		return fmt.Errorf("the cluster size %v does not divide the grid %v", size, l.Grid)
	}
	return nil
}

func checkSizes(what string, sizes, limits Dim) error {
	for axis, size := range sizes {
		if size < 1 || size > limits[axis] {
			return fmt.Errorf("the %s's %c size is %d: it must be from 1 to %d", what, 'x'+axis, size, limits[axis])
		}
	}
	return nil
}

// Run executes a launch to its end. If the kernel goes wrong, the error is a *Fault. A kernel without data races gives
// the same memory, the same steps and the same fault for any number of jobs.
func (d *Device) Run(ctx context.Context, launch Launch) (Result, error) {
	if err := launch.Validate(); err != nil {
		return Result{}, err
	}
	if launch.Kernel.code.module.device != d {
		return Result{}, fmt.Errorf("kernel %s was loaded into another device", launch.Kernel.Name)
	}
	if launch.Kernel.code.module.unloaded {
		return Result{}, fmt.Errorf("the module of kernel %s has been unloaded", launch.Kernel.Name)
	}
	if launch.Cooperative {
		if err := d.resetGridWorkspace(); err != nil {
			return Result{}, err
		}
	}
	d.launches++
	result, err := newGrid(ctx, d, launch).run()
	d.clock += result.WarpInstructions
	return result, err
}

// resetGridWorkspace prepares what cooperative groups find through %envreg1 and %envreg2: a size and a barrier.
func (d *Device) resetGridWorkspace() (err error) {
	if d.gridWorkspace == nil {
		if d.gridWorkspace, err = d.Allocate("the grid's barrier", 8); err != nil {
			return err
		}
	}
	clear(d.gridWorkspace.Data)
	return nil
}
