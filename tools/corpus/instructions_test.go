package corpus_test

import (
	"slices"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

func TestEveryInstructionReplays(t *testing.T) {
	eachCase(t, slices.Concat(findCases(t, "isa/*"), findCases(t, "tensor/*")), func(t *testing.T, c golden.Case) {
		if len(simulatedCycles(t, c)) == 0 {
			t.Error("the replay has no launch")
		}
	})
}
