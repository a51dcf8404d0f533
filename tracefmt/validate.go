package tracefmt

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	maxBlockThreads  = 1024
	maxAccessBytes   = 1024
	maxClusterBlocks = 16
	maxCopyBytes     = 1 << 40
	// maxTransferBytes is all that the address of shared memory in one thread block can span.
	maxTransferBytes = 1 << RankShift
	// Barriers is the number of barriers in a thread block.
	Barriers = 16
)

func within(limit int, values ...int) bool {
	return !slices.ContainsFunc(values, func(value int) bool { return value < 0 || value > limit })
}

// validate checks every index and size in the kernel, so that its users need not.
func (k *Kernel) validate() error {
	if !within(math.MaxInt32, k.SharedBytes, k.LocalBytes, k.MaxThreads, k.MinBlocks, k.MaxRegisters) {
		return fmt.Errorf("kernel %q: a resource size is out of range", k.Name)
	}
	end := int32(0)
	for i, block := range k.Blocks {
		if block.First != end || block.End <= block.First || !k.hasBlocks(block.Successors) {
			return fmt.Errorf("kernel %q: basic block %d is empty, out of order or has no such successor", k.Name, i)
		}
		end = block.End
	}
	if end == 0 || int(end) != len(k.Instructions) {
		return fmt.Errorf("kernel %q: its basic blocks cover %d of %d instructions", k.Name, end, len(k.Instructions))
	}
	for i := range k.Instructions {
		if err := k.validateInstruction(&k.Instructions[i]); err != nil {
			return fmt.Errorf("kernel %q: instruction %d %w", k.Name, i, err)
		}
	}
	return nil
}

func (k *Kernel) validateInstruction(in *Instruction) error {
	badSource := func(s SourceLine) bool { return !within(len(k.SourceFiles)-1, s.File) }
	switch {
	case in.Class > Async:
		return errors.New("has an unknown class")
	case k.badOperand(in.Guard), slices.ContainsFunc(in.Dst, k.badOperand), slices.ContainsFunc(in.Src, k.badOperand):
		return errors.New("has an invalid operand")
	case !k.hasBlocks(in.Targets):
		return errors.New("targets a basic block that does not exist")
	case slices.ContainsFunc(in.Source, badSource):
		return errors.New("names a source file that does not exist")
	case slices.ContainsFunc(in.Memory, k.badUse):
		return errors.New("has an invalid memory access")
	}
	return nil
}

func (k *Kernel) badUse(use MemoryUse) bool {
	return use.Space > Param || use.Direction > Prefetch || !within(maxAccessBytes, use.Bytes) || k.badOperand(use.Base)
}

func (k *Kernel) badOperand(o Operand) bool {
	return o.Kind > Symbol || o.Alignment < 0 || o.Kind == Register && o.Value >= uint64(len(k.RegisterBits))
}

func (k *Kernel) hasBlocks(blocks []int32) bool {
	return !slices.ContainsFunc(blocks, func(block int32) bool { return !within(len(k.Blocks)-1, int(block)) })
}

func (l *Launch) validate() error {
	switch {
	case !within(math.MaxInt32, l.Grid[0]), !within(math.MaxUint16, l.Grid[1:]...), l.Grid.Count() == 0:
		return fmt.Errorf("the grid %v is out of range", l.Grid)
	case !within(maxBlockThreads, l.Block[:]...), l.Block.Count() == 0, l.Block.Count() > maxBlockThreads:
		return fmt.Errorf("the thread block %v is out of range", l.Block)
	case l.Cluster != Dim{} && !l.clustersFit():
		return fmt.Errorf("the cluster %v is out of range or does not divide the grid", l.Cluster)
	case !within(math.MaxInt32, l.SharedBytes, l.Registers, l.ResidentBlocks):
		return errors.New("a resource size is out of range")
	}
	return nil
}

func (l *Launch) clustersFit() bool {
	for i, size := range l.Cluster {
		if size < 1 || size > maxClusterBlocks || l.Grid[i]%size != 0 {
			return false
		}
	}
	return l.Cluster.Count() <= maxClusterBlocks
}

// validate checks an order for the operation with the given index.
func (o Order) validate(index int) error {
	switch {
	case o.Stream < NoStream:
		return fmt.Errorf("has the stream %d", o.Stream)
	case !within(index-1, o.After...):
		return errors.New("follows an operation that is not an earlier one")
	}
	return nil
}

func (o *Operation) validate(index int) error {
	switch {
	case o.Kind > Marker || o.Direction > HostToHost:
		return errors.New("has an unknown kind or direction")
	case o.Bytes > maxCopyBytes/max(o.Rows, 1) || o.Rows > maxCopyBytes:
		return fmt.Errorf("moves more than the limit of %d GiB", maxCopyBytes>>30)
	}
	return o.Order.validate(index)
}

func (a Arrival) valid() bool {
	if a.Barrier == ClusterBarrier {
		return (a.Kind == ArriveAndContinue || a.Kind == WaitOnly) && a.Warps == 0
	}
	return a.Kind <= ArriveAndContinue && a.Barrier < Barriers
}

func (t *Transfer) valid(b *blockPlan, clusterBlocks int) bool {
	writesShared := t.Kind == GlobalToShared || t.Kind == SharedToShared
	return t.Instruction >= b.first && t.Instruction < b.end && t.Kind <= GlobalToCache &&
		writesShared == (t.Blocks != 0) && t.Blocks>>clusterBlocks == 0 && t.Barrier>>RankShift == 0 &&
		(t.Kind == GlobalToCache || t.Bytes <= maxTransferBytes) && t.Box.valid()
}

// valid lets a box be one row of any length, as a prefetch can be, or rows that would fit in shared memory.
func (b *Box) valid() bool {
	bytes := uint64(b.RowBytes)
	for _, count := range b.Counts {
		if bytes *= uint64(count); b.RowBytes != 0 && (count == 0 || count > 1 && bytes > maxTransferBytes) {
			return false
		}
	}
	return true
}

func (w Wait) valid(accesses int) bool { return within(accesses-1, int(w.Access)) && w.Space <= Param }
