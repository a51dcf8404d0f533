package corpus_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"
)

func check(t testing.TB, err error) {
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

func TestStoppedSweepResumes(t *testing.T) {
	program := enterStudyFolder(t, "stopped")
	traceSmallKernel(t, "t")
	study := []string{"sweep", "t", "--vary", "sm.count=1..8", "--csv", "-"}
	want := plainBinary.run(t, append(study, "--store", "none")...)
	for store, signal := range map[string]os.Signal{"killed": os.Kill, "interrupted": os.Interrupt} {
		first := exec.CommandContext(t.Context(), program, append(study, "--jobs", "1", "--store", store)...)
		check(t, first.Start())
		await(t, "a finished point", func() bool {
			found, _ := filepath.Glob(store + "/*/*/*.gz")
			return len(found) > 0
		})
		_, _ = first.Process.Signal(signal), first.Wait() // Windows cannot interrupt, and the sweep then ends by itself
		resumed := plainBinary.try(t, append(study, "--store", store)...)
		if !regexp.MustCompile(`[1-9]\d* replays? kept`).MatchString(resumed.stderr) || resumed.stdout != want {
			t.Errorf("%s, it resumes with %s%s", store, resumed.stderr, resumed.stdout)
		}
	}
}

func TestFullDiskDamagesNoResult(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a limit on the size of files stands in for a full disk, and Windows has none")
	}
	program := enterStudyFolder(t, "full")
	traceSmallKernel(t, "t")
	plainBinary.run(t, "sweep", "t", "--vary=sm.count=8", "--csv=o.csv")
	before, err := os.ReadFile("o.csv")
	check(t, err)
	wider := []string{"sweep", "t", "--vary=sm.count=8,9", "--csv=o.csv"}
	said, err := exec.Command("sh", append([]string{"-c", `ulimit -f 1; exec "$@"`, "sh", program}, wider...)...).CombinedOutput()
	if err == nil || !regexp.MustCompile(`(?s)could not be kept.*cannot write o.csv`).Match(said) {
		t.Errorf("ended with %v and %s", err, said)
	}
	left, _ := filepath.Glob("store/*/*/*")
	if after, _ := os.ReadFile("o.csv"); !bytes.Equal(before, after) || len(left) != 1 {
		t.Errorf("the store holds %q, and the rows are %s", left, after)
	}
	if notes := plainBinary.try(t, wider...).stderr; !strings.Contains(notes, "1 replay kept from earlier, 1 new") {
		t.Errorf("it resumes with %q", notes)
	}
}
