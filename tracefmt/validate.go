package tracefmt

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	maxBlockThreads = 1024
	maxAccessBytes  = 1024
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
	switch use := in.Memory; {
	case in.Class > Async:
		return errors.New("has an unknown class")
	case k.badOperand(in.Guard), slices.ContainsFunc(in.Dst, k.badOperand), slices.ContainsFunc(in.Src, k.badOperand):
		return errors.New("has an invalid operand")
	case !k.hasBlocks(in.Targets):
		return errors.New("targets a basic block that does not exist")
	case slices.ContainsFunc(in.Source, badSource):
		return errors.New("names a source file that does not exist")
	case use == nil:
	case use.Space > Param, use.Direction > Prefetch, !within(maxAccessBytes, use.Bytes), k.badOperand(use.Base):
		return errors.New("has an invalid memory access")
	}
	return nil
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
	case !within(math.MaxUint16, l.Cluster[:]...):
		return fmt.Errorf("the cluster %v is out of range", l.Cluster)
	case !within(math.MaxInt32, l.SharedBytes, l.Registers, l.ResidentBlocks):
		return errors.New("a resource size is out of range")
	}
	return nil
}

func (a Arrival) valid() bool { return a.Kind <= ArriveAndContinue && a.Barrier < Barriers }

func (w Wait) valid(accesses int) bool { return within(accesses-1, int(w.Access)) && w.Space <= Param }
