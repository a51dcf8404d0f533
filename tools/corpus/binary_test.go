package corpus_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

const repositoryRoot = "../.."

// binary is a build of warpsim, made when a test first runs it.
type binary struct {
	path    func() (string, error)
	timeout time.Duration // for one command
}

var (
	givenBinary = flag.String("warpsim", "", "test this executable in place of a fresh build")
	buildFolder string
	plainBinary = binary{buildOnce("warpsim"), 2 * time.Minute}
	raceBinary  = binary{buildOnce("warpsim-race", "-race"), 8 * time.Minute}
)

func TestMain(m *testing.M) {
	var err error
	if buildFolder, err = os.MkdirTemp("", "warpsim-corpus"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(buildFolder) }()
	m.Run()
}

// buildOnce builds in warpsim's own module, so that the binary has the library versions that users get.
func buildOnce(name string, flags ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		if *givenBinary != "" {
			return filepath.Abs(*givenBinary)
		}
		path := filepath.Join(buildFolder, name+".exe") // Windows needs the suffix, and others do not mind it
		build := exec.Command("go", "build", "-C", repositoryRoot, "-buildvcs=false", "-o", path)
		build.Args = append(append(build.Args, flags...), "./tools/warpsim")
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building warpsim: %w\n%s", err, output)
		}
		return path, dependOnSources()
	})
}

// dependOnSources makes `go test` drop its cached result when warpsim's sources change. It watches the folders that a
// test lists, but only under paths that begin with the test's module, so the path to the root is not cleaned.
func dependOnSources() error {
	module, err := os.Getwd()
	if err != nil {
		return err
	}
	root := os.DirFS(module + filepath.FromSlash("/"+repositoryRoot))
	return fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (path == "tools/corpus" || path != "." && strings.HasPrefix(path, ".")) {
			return fs.SkipDir
		}
		return err
	})
}

type outcome struct {
	status         int
	stdout, stderr string
}

// try runs a command that may fail.
func (b binary) try(t *testing.T, args ...string) outcome {
	t.Helper()
	path, err := b.path()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), b.timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, path, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err = command.Run()
	if ctx.Err() != nil {
		t.Fatalf("warpsim %s: still running after %v", strings.Join(args, " "), b.timeout)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// run returns the standard output of a command that must succeed.
func (b binary) run(t *testing.T, args ...string) string {
	t.Helper()
	result := b.try(t, args...)
	if result.status != 0 {
		t.Fatalf("warpsim %s: exit status %d\n%s", strings.Join(args, " "), result.status, result.stderr)
	}
	return result.stdout
}

// simulate traces a case to a file, replays it with caches as they were on the H100, and returns the JSON report.
func (b binary) simulate(t *testing.T, c golden.Case, trace string, jobs int) string {
	t.Helper()
	b.run(t, "trace", "--jobs", strconv.Itoa(jobs), "-o", trace, c.LaunchFile())
	replay := []string{"replay", "--jobs", strconv.Itoa(jobs), "--gpu", "h100", "--json", trace}
	if !c.Warm {
		replay = append(replay, "--cold")
	}
	return b.run(t, replay...)
}

// simulatedCycles returns how long each of a case's launches takes on the h100 preset.
func simulatedCycles(t *testing.T, c golden.Case) []float64 {
	t.Helper()
	return cyclesIn(t, plainBinary.simulate(t, c, filepath.Join(t.TempDir(), "case.trace"), 1))
}

// cyclesIn reads each launch's cycles from a JSON report.
func cyclesIn(t *testing.T, text string) []float64 {
	t.Helper()
	var report struct {
		Launches []struct{ Metrics map[string]float64 }
	}
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatalf("replay --json: %v", err)
	}
	var cycles []float64
	for i, launch := range report.Launches {
		if cycles = append(cycles, launch.Metrics["gpc__cycles_elapsed.max"]); cycles[i] <= 0 {
			t.Fatalf("replay --json: launch %d takes %v cycles", i, cycles[i])
		}
	}
	return cycles
}
