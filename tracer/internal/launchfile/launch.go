package launchfile

import (
	"math"
	"slices"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/jsontree"
)

const maxRegisters = 255

// Launch is a valid launch.
type Launch struct {
	functional.Launch
	// Registers is the assembler's count for each thread, or 0 if the file does not give it.
	Registers int
}

func (l *loader) readLaunches(document *jsontree.Document) error {
	specs := document.Root.Need("launches")
	if len(specs.Items()) == 0 {
		specs.Failf("give at least one launch")
	}
	for _, spec := range specs.Items() {
		launch, name := l.readLaunch(spec)
		if err := document.Err(); err != nil {
			return err
		}
		var err error
		if launch.Kernel, err = l.module.Kernel(name); err != nil {
			return err
		}
		launch.Params = l.packArguments(spec, launch.Kernel)
		if err := document.Err(); err != nil {
			return err
		}
		if err := launch.Validate(); err != nil {
			return spec.Errorf("%w", err)
		}
		l.Launches = append(l.Launches, launch)
	}
	return document.Err()
}

// readLaunch returns a launch's shape, and its kernel's name.
func (l *loader) readLaunch(spec *jsontree.Value) (Launch, string) {
	spec.Allow("kernel", "grid", "block", "cluster", "shared", "args", "registers")
	kernel := spec.Need("kernel")
	name := kernel.Text()
	if known := l.module.KernelNames(); !slices.Contains(known, name) {
		kernel.Failf("%s has no kernel %q%s", l.PTX, name, jsontree.Suggest(name, known))
	}
	launch := Launch{Registers: spec.Get("registers").Int(1, maxRegisters)}
	launch.Grid, launch.Block = readDim(spec.Need("grid")), readDim(spec.Need("block"))
	if cluster := spec.Get("cluster"); cluster != nil {
		launch.Cluster = readDim(cluster)
	}
	launch.SharedBytes = spec.Get("shared").Int(0, math.MaxInt32)
	return launch, name
}

func readDim(spec *jsontree.Value) functional.Dim {
	dim := functional.Dim{1, 1, 1}
	if spec.Kind == jsontree.Number {
		dim[0] = spec.Int(1, math.MaxInt32)
	} else {
		copy(dim[:], readSizes(spec, len(dim), math.MaxInt32))
	}
	return dim
}

// readSizes reads from one to count sizes, each from 1 to most.
func readSizes(spec *jsontree.Value, count, most int) []int {
	var sizes []int
	for _, item := range spec.Items() {
		sizes = append(sizes, item.Int(1, most))
	}
	if len(sizes) == 0 || len(sizes) > count {
		spec.Failf("expected 1 to %d sizes, found %d", count, len(sizes))
		return []int{1}
	}
	return sizes
}
