//go:build linux

package corpus_test

import (
	"bytes"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

// cost is what a command took, in seconds and megabytes, and what it printed.
type cost struct {
	wall, cpu, megabytes float64
	output               string
}

// costOf runs a command that must succeed. Its peak memory is never less than this process's.
func costOf(b *testing.B, command *exec.Cmd) cost {
	b.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%v: %v\n%s", command, err, &stderr)
	}
	state := command.ProcessState
	return cost{
		time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(),
		float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024, stdout.String(),
	}
}

// measure runs a command of warpsim some times on that many threads, and returns the least of each cost.
func measure(b *testing.B, runs, jobs int, verb string, args ...string) (best cost) {
	b.Helper()
	path, err := plainBinary.path()
	check(b, err)
	best = cost{wall: math.Inf(1), cpu: math.Inf(1), megabytes: math.Inf(1)}
	for range runs {
		c := costOf(b, exec.CommandContext(b.Context(), path, slices.Concat([]string{verb, "--jobs", strconv.Itoa(jobs)}, args)...))
		best = cost{min(best.wall, c.wall), min(best.cpu, c.cpu), min(best.megabytes, c.megabytes), c.output}
	}
	return best
}

// replayArguments replay a case's trace with caches as they were on the H100.
func replayArguments(c golden.Case, trace string) []string {
	return []string{"--json", "--cold=" + strconv.FormatBool(!c.Warm), trace}
}

func geometricMean(values []float64) float64 {
	var logs float64
	for _, value := range values {
		logs += math.Log(value)
	}
	return math.Exp(logs / float64(len(values)))
}

// report replaces the benchmark's own time, which says nothing, with figures by their units.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}
