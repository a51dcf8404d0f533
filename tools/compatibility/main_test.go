package compatibility_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tools/cli"
)

// asWarpsim, in the environment, makes the test binary the command line.
const asWarpsim = "WARPSIM_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asWarpsim) != "" {
		cli.Main()
	}
	m.Run()
}

// warpsim returns the output of a command that must succeed.
func warpsim(t *testing.T, args ...string) []byte {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), self, args...)
	command.Env, command.Stderr = append(os.Environ(), asWarpsim+"=1"), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("warpsim %s: %v\n%s", strings.Join(args, " "), err, &messages)
	}
	return output
}
