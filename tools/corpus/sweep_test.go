package corpus_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// enterStudyFolder moves to a new folder of that name, which also holds the store, and returns warpsim's path.
func enterStudyFolder(t *testing.T, name string) string {
	program, err := plainBinary.path()
	check(t, err)
	folder := filepath.Join(t.TempDir(), name)
	check(t, os.Mkdir(folder, 0o777))
	t.Chdir(folder)
	t.Setenv("WARPSIM_STORE", "store")
	return program
}

func traceSmallKernel(t *testing.T, path string) {
	plainBinary.run(t, "trace", "--example", "reduce", "-o", path)
}

func TestKilledSweepResumes(t *testing.T) {
	program := enterStudyFolder(t, "killed")
	traceSmallKernel(t, "t")
	study := []string{"sweep", "t", "--vary", "sm.count=1..12", "--csv", "-"}
	first := exec.CommandContext(t.Context(), program, append(study, "--jobs", "1")...)
	check(t, first.Start())
	await(t, "a finished point", func() bool {
		found, _ := filepath.Glob("store/*/*/*.gz")
		return len(found) > 0
	})
	_, _ = first.Process.Kill(), first.Wait()
	resumed := plainBinary.try(t, study...)
	if !regexp.MustCompile(`[1-9]\d* replays? kept`).MatchString(resumed.stderr) {
		t.Errorf("nothing was kept: %s", resumed.stderr)
	}
	if resumed.stdout != plainBinary.run(t, append(study, "--store", "none")...) {
		t.Errorf("the rows differ after a kill:\n%s", resumed.stdout)
	}
}
