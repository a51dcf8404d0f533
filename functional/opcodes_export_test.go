package functional

import (
	"maps"
	"slices"
	"strings"
)

// Opcodes lists the instruction table, and the opcodes that are refused with a reason.
func Opcodes() (supported, refused []string) {
	refused = strings.Fields(strings.Join(slices.Collect(maps.Keys(unsupported)), " "))
	return slices.Sorted(maps.Keys(instructionSet)), slices.Sorted(slices.Values(refused))
}
