// Package policy adds warp schedulers, cache policies and address mappings of your own to those that a GPU's keys can
// name. Register them at the start of main and then call the command line, tools/cli.Main; they then work in every
// command. tools/examples/bypass is such a program.
//
// The functions that register must not run during a simulation. They panic if a name is taken or is not lower-case
// letters, digits, "-" and "_". A simulation panics if a policy returns something that it was not offered.
package policy

import (
	"fmt"
	"regexp"

	"github.com/warpsim/warpsim/timing/internal/policy"
)

func checkName(name string, taken bool) {
	if taken {
		panic(fmt.Sprintf("policy: %q is taken", name))
	}
	if !regexp.MustCompile(`^[a-z][a-z0-9_-]*$`).MatchString(name) {
		panic(fmt.Sprintf(`policy: %q must start with a lower-case letter, and hold only those, digits, "-" and "_"`, name))
	}
}

func register[P any](table policy.Table[P], name string, p P) {
	_, taken := table[name]
	checkName(name, taken)
	table[name] = p
}

// Warps are those of one sub-core, numbered from 0 to 31 with the oldest lowest. A set of them has a bit for each. A
// warp's number can fall when another starts.
type Warps struct {
	// Ready are the warps that can issue, at least two.
	Ready uint32
	// Last is the warp that issued last. It is 32 at first, and can be once that warp has ended.
	Last int
}

// Older returns the ready warps that started before one.
func (w Warps) Older(warp int) uint32 { return w.Ready & (1<<warp - 1) }

// RegisterScheduler adds a choice of sm.scheduler. pick returns the ready warp that issues. All SMs call it, from
// several threads, so it must keep no state.
func RegisterScheduler(name string, pick func(Warps) (warp int)) {
	register(policy.Schedulers, name, func(ready uint32, last int) int {
		warp := pick(Warps{ready, last})
		if ready>>uint(warp)&1 == 0 {
			panic(fmt.Sprintf("policy: %s picked warp %d, and the ready ones are %#b", name, warp, ready))
		}
		return warp
	})
}

// RegisterMapping adds a choice of l2.mapping and dram.mapping. place says which of the units holds a piece of memory,
// and which of that unit's parts. It must keep no state. Pieces are numbered by address, and are
//
//   - 4 KiB, over the L2's partitions, which have one part
//   - 512 bytes, over a partition's slices and their sets; the piece's lines take that set and those after it
//   - dram.row_size, over the channels and their banks
func RegisterMapping(name string, place func(piece uint64, units, parts int) (unit, part int)) {
	register[policy.Mapping](policy.Mappings, name, mapping{name, place})
}

type mapping struct {
	name  string
	place func(piece uint64, units, parts int) (unit, part int)
}

func (m mapping) Place(piece uint64, units, parts int) (unit, part int) {
	if unit, part = m.place(piece, units, parts); uint(unit) >= uint(units) || uint(part) >= uint(parts) {
		panic(fmt.Sprintf("policy: %s returned unit %d of %d and part %d of %d", m.name, unit, units, part, parts))
	}
	return unit, part
}
