package functional

import (
	"fmt"
	"slices"
	"strings"
)

// Fault is an error that a kernel made while it ran.
type Fault struct {
	Kernel, File string
	// Instruction is where it happened.
	Instruction   Instruction
	Block, Thread Dim
	Cause         string
	// Details are further lines, such as who waits for what in a deadlock.
	Details []string
}

func (f *Fault) Error() string {
	lines := []string{
		fmt.Sprintf("%s:%d: %s", f.File, f.Instruction.Line, f.Cause),
		fmt.Sprintf("in kernel %s, block %v, thread %v", f.Kernel, f.Block, f.Thread),
	}
	return strings.Join(slices.Concat(lines, f.Instruction.describe(), f.Details), "\n  ")
}

// describe returns the instruction's text and source lines, for a message.
func (in *Instruction) describe() []string {
	lines := []string{"at " + in.Text}
	for i, source := range in.Source {
		relation := "inlined at"
		if i == 0 {
			relation = "from"
		}
		lines = append(lines, fmt.Sprintf("%s %s:%d", relation, source.File, source.Line))
	}
	return lines
}

func (w *warp) newFault(instruction int32, lane int, cause string) *Fault {
	g := w.block.grid
	return &Fault{
		Kernel: g.Kernel.Name, File: g.Kernel.fileOf(instruction), Instruction: g.Kernel.Instructions[instruction],
		Block: w.block.position, Thread: g.Block.at(w.index*Lanes + lane), Cause: cause,
	}
}

// fault ends the thread block with an error in one lane of the current instruction.
func (w *warp) fault(lane int, format string, args ...any) {
	panic(abort{w.newFault(w.instruction, lane, fmt.Sprintf(format, args...))})
}

var (
	spaceNames     = [...]string{"generic", "global", "shared", "local", "constant", "parameter"}
	directionNames = [...]string{"load", "store", "atomic", "reduction", "prefetch"}
)

func (s Space) String() string     { return spaceNames[s] }
func (d Direction) String() string { return directionNames[d] }

// A global address below nullPage comes from a null pointer, and one beyond strayDistance from no buffer at all.
const (
	nullPage      = 1 << 24
	strayDistance = 1 << 36
)

func (w *warp) badAccess(lane int, space Space, address uint64, bytes, alignment int, direction Direction) {
	region := w.region(lane, space, address)
	what := fmt.Sprintf("%d-byte %v %v at %#x", bytes, space, direction, address)
	where := describePlace(space, region, address)
	switch offset, freed := int64(address-region.Address), w.block.grid.device.describeFreed(address); {
	case space == GlobalSpace && freed != "":
		w.fault(lane, "use after free: %s, %s", what, freed)
	case space == GlobalSpace && address < nullPage:
		w.fault(lane, "null pointer: %s", what)
	case space == GlobalSpace && (region.Data == nil || max(offset, -offset) > strayDistance):
		w.fault(lane, "invalid address: %s is outside every buffer", what)
	case address%uint64(alignment) != 0:
		w.fault(lane, "misaligned address: %s, %s, is not a multiple of %d", what, where, alignment)
	case region.holds(address, uint64(bytes)):
		w.fault(lane, "read-only memory: %s, %s", what, where)
	}
	w.fault(lane, "out of bounds: %s, %s, which has %d bytes", what, where, len(region.Data))
}

func describePlace(space Space, region Buffer, address uint64) string {
	name := region.Name
	if space == GlobalSpace {
		name = fmt.Sprintf("buffer %q", name)
	}
	return fmt.Sprintf("offset %d of %s", int64(address-region.Address), name)
}
