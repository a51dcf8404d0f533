package corpus_test

import (
	"slices"
	"testing"
	"time"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

func TestOutputs(t *testing.T) {
	eachCase(t, findCases(t, "*/*"), func(t *testing.T, c golden.Case) {
		check := checkBuffers
		if c.IsFault() {
			check = checkFault
		}
		if err := check(t, c); err != nil {
			t.Error(err)
		}
	})
}

func checkBuffers(t *testing.T, c golden.Case) error {
	folder := t.TempDir()
	plainBinary.run(t, "exec", "--save", folder, c.LaunchFile())
	return c.CheckBuffers(folder)
}

func checkFault(t *testing.T, c golden.Case) error {
	impatient := plainBinary
	impatient.timeout = 20 * time.Second // an undetected deadlock never ends
	result := impatient.try(t, slices.Concat([]string{"exec"}, c.Flags, []string{c.LaunchFile()})...)
	return c.CheckFault(result.status, result.stderr)
}
