package tracer

import (
	"github.com/warpsim/warpsim/tracer/internal/cuda"
	"github.com/warpsim/warpsim/tracer/internal/standin"
)

// StandIns are the libraries that a Program loads in place of NVIDIA's. They are in a Folder under their sonames, where
// a linker can use them too, until Release. Compiler is the C compiler that builds them.
type StandIns = standin.Files

// BuildStandIns returns the libraries from the user's cache, and compiles them first if they are not there.
func BuildStandIns() (StandIns, error) { return standin.BuildFiles(cuda.Libraries()) }
