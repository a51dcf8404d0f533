//go:build linux

package corpus_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

// These benchmarks give the figures of docs/performance.md. Each is one pass, so run them with -benchtime 1x.

var runs = flag.Int("runs", 3, "in benchmarks, take the best of this many runs of each short command")

// millions returns the warp instructions that the H100 executed for a case, so that no rate depends on how we count.
func millions(b *testing.B, c golden.Case) float64 {
	instructions, err := c.Instructions()
	check(b, err)
	return instructions / 1e6
}

func BenchmarkCorpus(b *testing.B) {
	var tracing, replaying, sizes, megabytes []float64
	trace := filepath.Join(b.TempDir(), "case.trace")
	for _, name := range slices.Concat(findCases(b, "kernels/*"), findCases(b, "compilers/*")) {
		c := loadCase(b, name)
		if !c.Timed {
			continue
		}
		traced := measure(b, *runs, 1, "trace", "-o", trace, c.LaunchFile())
		replayed := measure(b, *runs, 1, "replay", replayArguments(c, trace)...)
		file, err := os.Stat(trace)
		check(b, err)
		work := millions(b, c)
		tracing, replaying = append(tracing, work/traced.cpu), append(replaying, work/replayed.cpu)
		sizes, megabytes = append(sizes, float64(file.Size())/work/1e6), append(megabytes, replayed.megabytes)
	}
	c := loadCase(b, "kernels/sgemm_register_blocked")
	report(b, map[string]float64{
		"trace-Minst/s": geometricMean(tracing), "replay-Minst/s": geometricMean(replaying), "B/inst": geometricMean(sizes),
		"most-MB": slices.Max(megabytes), "sgemm-exec-Minst/s": millions(b, c) / measure(b, *runs, 1, "exec", c.LaunchFile()).cpu,
	})
}

// BenchmarkGrowth gives how many times longer and larger a replay is when there is more work.
func BenchmarkGrowth(b *testing.B) {
	type size struct{ blocks, threads, trips int }
	ptx, err := filepath.Abs("speed/growth.ptx")
	check(b, err)
	replay := func(b *testing.B, s size) cost {
		launch, trace := filepath.Join(b.TempDir(), "launch.json"), filepath.Join(b.TempDir(), "case.trace")
		check(b, os.WriteFile(launch, fmt.Appendf(nil, `{"ptx": %q, "buffers": {"table": {"type": "f32", "count": 4194304}},
			"launches": [{"kernel": "sum", "grid": %d, "block": %d, "args": ["table", %d]}]}`, ptx, s.blocks, s.threads, s.trips), 0o600))
		measure(b, 1, runtime.NumCPU(), "trace", "-o", trace, launch)
		return measure(b, *runs, 1, "replay", trace)
	}
	for _, c := range []struct {
		name         string
		small, large size
	}{
		{"grid-x10", size{4000, 256, 8}, size{40000, 256, 8}},
		{"loop-x10", size{4000, 256, 8}, size{4000, 256, 80}},
		{"one-warp-x100", size{1, 32, 50000}, size{1, 32, 5000000}},
	} {
		b.Run(c.name, func(b *testing.B) {
			small, large := replay(b, c.small), replay(b, c.large)
			report(b, map[string]float64{"x-time": large.cpu / small.cpu, "x-memory": large.megabytes / small.megabytes, "MB": large.megabytes})
		})
	}
}

// BenchmarkLong runs kernels of real sizes on all cores, and samples them.
func BenchmarkLong(b *testing.B) {
	for _, name := range findCases(b, "long/*") {
		b.Run(path.Base(name), func(b *testing.B) {
			c, trace, cores := loadCase(b, name), filepath.Join(b.TempDir(), "case.trace"), runtime.NumCPU()
			traced := measure(b, 1, cores, "trace", "-o", trace, c.LaunchFile())
			whole := measure(b, 1, cores, "replay", replayArguments(c, trace)...)
			figures := map[string]float64{"Minst": millions(b, c), "trace-s": traced.wall, "replay-s": whole.wall, "MB": whole.megabytes}
			sampled := measure(b, 1, cores, "replay", append(replayArguments(c, trace), "--sample")...)
			var full, estimated struct {
				Nanoseconds float64
				Estimate    *struct{ Spread float64 }
			}
			check(b, json.Unmarshal([]byte(whole.output), &full))
			check(b, json.Unmarshal([]byte(sampled.output), &estimated))
			if estimated.Estimate != nil {
				off := estimated.Nanoseconds/full.Nanoseconds - 1
				figures["sample-x"], figures["sample-error-%"] = whole.wall/sampled.wall, 100*off
				if figures["sample-spread-%"] = 100 * estimated.Estimate.Spread; math.Abs(off/(1+off)) > estimated.Estimate.Spread {
					b.Errorf("the estimate lies outside its spread: %v", figures)
				}
			}
			report(b, figures)
		})
	}
}

// BenchmarkScaling gives the gains from two cores and from all, which must change no byte.
func BenchmarkScaling(b *testing.B) {
	for _, name := range []string{"long/sgemm_2048", "long/hgemm_4096"} {
		b.Run(path.Base(name), func(b *testing.B) {
			c, trace, figures := loadCase(b, name), filepath.Join(b.TempDir(), "case.trace"), map[string]float64{}
			run := func(jobs int) (traced, replayed cost, file []byte) {
				traced = measure(b, 1, jobs, "trace", "-o", trace, c.LaunchFile())
				file, err := os.ReadFile(trace)
				check(b, err)
				return traced, measure(b, 1, jobs, "replay", replayArguments(c, trace)...), file
			}
			tracedAlone, replayedAlone, want := run(1)
			for _, jobs := range slices.Compact([]int{2, max(runtime.NumCPU(), 2)}) {
				traced, replayed, file := run(jobs)
				if !bytes.Equal(file, want) || replayed.output != replayedAlone.output {
					b.Errorf("%d threads change the trace or the report", jobs)
				}
				figures[fmt.Sprint("trace-x-on-", jobs)] = tracedAlone.wall / traced.wall
				figures[fmt.Sprint("replay-x-on-", jobs)] = replayedAlone.wall / replayed.wall
			}
			report(b, figures)
		})
	}
}

// BenchmarkPeer gives how many times faster than GPGPU-Sim one core runs some programs. That one's times are stored,
// and are scaled to this machine by the time of md5sum.
func BenchmarkPeer(b *testing.B) {
	var peer struct {
		Nvcc      []string
		Yardstick float64 `json:"yardstick_cpu_s"`
		Programs  map[string]struct {
			Timing     float64 `json:"timing_cpu_s"`
			Functional float64 `json:"functional_cpu_s"`
		}
	}
	text, err := os.ReadFile("speed/gpgpusim.json")
	check(b, err)
	check(b, json.Unmarshal(text, &peer))
	kit, yardstick := findToolkit(b, "nvcc"), exec.CommandContext(b.Context(), "md5sum")
	yardstick.Stdin = io.LimitReader(zeros{}, 2e9)
	scale, figures := costOf(b, yardstick).cpu/peer.Yardstick, map[string]float64{}
	var functional, timing []float64
	for name, theirs := range peer.Programs {
		program := kit.build(b, golden.Case{Dir: filepath.Join("speed", name), Nvcc: peer.Nvcc})
		measure(b, 1, 1, "exec", "--", program) // which may have to compile the stand-in library
		alone, both := measure(b, *runs, 1, "exec", "--", program), measure(b, *runs, 1, "run", "--", program)
		if !strings.Contains(alone.output, "PASS") || !strings.Contains(both.output, "PASS") {
			b.Errorf("%s printed %q and %q", name, alone.output, both.output)
		}
		functional, timing = append(functional, theirs.Functional*scale/alone.cpu), append(timing, theirs.Timing*scale/both.cpu)
		figures[name+"-run-x"] = timing[len(timing)-1]
	}
	figures["exec-x"], figures["run-x"] = geometricMean(functional), geometricMean(timing)
	report(b, figures)
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// BenchmarkLongOutputs comes last, since the buffers that it reads would count as later commands' memory.
func BenchmarkLongOutputs(b *testing.B) {
	for _, name := range findCases(b, "long/*") {
		b.Run(path.Base(name), func(b *testing.B) {
			c, folder := loadCase(b, name), b.TempDir()
			executed := measure(b, 1, runtime.NumCPU(), "exec", "--save", folder, c.LaunchFile())
			check(b, c.CheckBuffers(folder))
			report(b, map[string]float64{"exec-s": executed.wall})
		})
	}
}
