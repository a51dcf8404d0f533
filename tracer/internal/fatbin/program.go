package fatbin

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
)

// CheckProgram reports a program that has the CUDA runtime linked into it, so that no library can stand in for that.
// Whatever is no ELF file passes, as a script may start a program that is right.
func CheckProgram(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return nil //nolint:nilerr // running it gives the better message
	}
	defer file.Close() //nolint:errcheck // it was only read
	// A program without dynamic symbols imports none.
	symbols, _ := file.DynamicSymbols()
	// One that uses the driver API may hold a runtime that it never starts, or only the link step's empty fat binary.
	imported := slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return (strings.HasPrefix(s.Name, "__cuda") || s.Name == "cuInit") && s.Section == elf.SHN_UNDEF
	})
	if imported || file.Section(".nvFatBinSegment") == nil {
		return nil
	}
	return fmt.Errorf("%s has the CUDA runtime linked in statically, so warpsim cannot stand in for it: "+
		"link it with `nvcc -cudart shared` (in CMake, -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared), "+
		"or build it under `warpsim build`", path)
}
