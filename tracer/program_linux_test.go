package tracer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

// smallGPU knows what the test program asks.
type smallGPU struct{}

func (smallGPU) Name() string                            { return "small" }
func (smallGPU) ProductName() string                     { return "Small GPU" }
func (smallGPU) Registers(*tracefmt.Kernel) (int, error) { return 16, nil }

func (smallGPU) Answer(query tracefmt.Answer) (int64, bool) {
	value, known := map[string]int64{
		"TotalGlobalMemory": 1 << 30, "ComputeCapabilityMajor": 9, "ComputeCapabilityMinor": 0, "ClusterLaunch": 1,
		"MultiProcessorCount": 3,
	}[query.Query]
	return value, known
}

var programFolder string

func TestMain(m *testing.M) {
	var err error
	if programFolder, err = os.MkdirTemp("", "warpsim test"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(programFolder) }()
	m.Run()
}

// compilePrograms links testdata/program.c to a libcudart that aborts, which its RPATH names.
var compilePrograms = sync.OnceValue(func() error {
	source, err := os.ReadFile("testdata/program.c")
	if err != nil {
		return err
	}
	decoy := map[string]bool{}
	for _, name := range regexp.MustCompile(`_*cuda[A-Z]\w+`).FindAllString(string(source), -1) {
		decoy["void "+name+"(void) { __builtin_trap(); }\n"] = true
	}
	command := exec.Command("sh", "-ec", `echo 'libcudart.so.13 { global: *; };' > map
		printf %s "$DECOY" | cc -shared -fPIC -x c - -Wl,-soname,libcudart.so.13,--version-script=map -o libcudart.so.13
		cat > program.c
		link() { cc "$@" -pthread program.c libcudart.so.13 -Wl,--disable-new-dtags,-rpath,"$PWD"; }
		link -o program; link -o profiled -DPROFILED`)
	command.Dir, command.Stdin = programFolder, bytes.NewReader(source)
	command.Env = append(os.Environ(), "DECOY="+strings.Join(slices.Collect(maps.Keys(decoy)), ""))
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

// newProgram takes a command line whose first word is "program" or "profiled".
func newProgram(t testing.TB, line string) *Program {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("CUDA programs need cc")
	}
	if err := compilePrograms(); err != nil {
		t.Fatal(err)
	}
	command := strings.Fields(line)
	command[0] = filepath.Join(programFolder, command[0])
	return &Program{Command: command, GPU: smallGPU{}}
}

type programOutcome struct {
	Exit
	stdout, stderr string
	trace          *tracefmt.Reader
}

func traceProgram(t *testing.T, p *Program) programOutcome {
	t.Helper()
	var stdout, stderr, file bytes.Buffer
	if p.Stderr = &stderr; p.Stdout == nil {
		p.Stdout = &stdout
	}
	exit, err := p.Trace(t.Context(), &file)
	check(t, err)
	trace, err := tracefmt.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	check(t, err)
	return programOutcome{exit, stdout.String(), stderr.String(), trace}
}

// launches lists the recorded launches by their number in the program.
func (o programOutcome) launches() string {
	var numbers []string
	for _, launch := range o.trace.Launches() {
		numbers = append(numbers, strconv.Itoa(launch.Number))
	}
	return strings.Join(numbers, " ")
}

func TestProgramsRun(t *testing.T) {
	for _, c := range []struct{ steps, stdout, stderr string }{
		{"count count show", "2 cudaSuccess\n", "^$"},
		{"threads show", "0 101 0 101 200 cudaSuccess\n", "^$"},
		{"copy", "differ 0, bad pointer 1\n", "^$"},
		{"handshake", "cudaSuccess\n", "^$"},
		{"fork fork count show", "1 cudaSuccess\n1 cudaSuccess\n1 cudaSuccess\n", "^$"},
		{"count fork show", "-1 cudaErrorInitializationError\n1 cudaSuccess\n", "parent had already used CUDA"},
		{"count count show exec count show", "2 cudaSuccess\n1 cudaSuccess\n", "^$"},
		{"lacking lacking", "cudaErrorNotSupported\ncudaErrorNotSupported\n", "^[^\n]*cudaDestroyExternalMemory is not[^\n]*\n$"},
		{"fault count show", "-1 cudaErrorIllegalAddress\n", `out of bounds.*offset 4 of buffer "cudaMalloc #1"`},
	} {
		t.Run(c.steps, func(t *testing.T) {
			got := traceProgram(t, newProgram(t, "program "+c.steps))
			expect(t, "exit", got.Exit, Exit{Faults: strings.Count(c.steps, "fault")})
			expect(t, "output", got.stdout, c.stdout)
			if !regexp.MustCompile(c.stderr).MatchString(got.stderr) {
				t.Errorf("nothing matches %s in %q", c.stderr, got.stderr)
			}
		})
	}
}

func TestProgramKeepsItsInputArgumentsAndStatus(t *testing.T) {
	p := newProgram(t, "program echo say")
	p.Command, p.Stdin = append(p.Command, "two words", "exit", "42"), strings.NewReader("typed\n")
	got := traceProgram(t, p)
	expect(t, "output", got.stdout, "typed\ntwo words\n")
	expect(t, "exit", got.Exit, Exit{Status: 42})
}

func TestLauncherStartsSeveralPrograms(t *testing.T) {
	p := newProgram(t, "program")
	p.Command = []string{"sh", "-c", `"$0" threads show > /dev/null & "$0" count show; wait; "$0" count show`, p.Command[0]}
	got := traceProgram(t, p)
	expect(t, "output", got.stdout, "1 cudaSuccess\n1 cudaSuccess\n")
	expect(t, "launches", len(got.trace.Launches()), 202)
}

func TestTraceOutlivesACrashOrAFault(t *testing.T) {
	got := traceProgram(t, newProgram(t, "program count other crash count"))
	expect(t, "exit", got.Exit, Exit{Status: 137, Signal: syscall.SIGKILL})
	expect(t, "launches before a crash", got.launches(), "0 1")
	expect(t, "launches before a fault", traceProgram(t, newProgram(t, "program count fault count")).launches(), "0")
}

// signaller sends a signal when the program prints.
type signaller struct {
	bytes.Buffer
	signals chan os.Signal
}

func (s *signaller) Write(data []byte) (int, error) {
	s.signals <- syscall.SIGTERM
	return s.Buffer.Write(data)
}

func TestSignalsEndAKernelThatNeverWould(t *testing.T) {
	for steps, want := range map[string]Exit{"": {Status: 143, Signal: syscall.SIGTERM}, "handle": {Status: 9}} {
		p, out := newProgram(t, "program "+steps+" count say now flush forever"), &signaller{signals: make(chan os.Signal, 2)}
		p.Stdout, p.Signals = struct{ io.Writer }{out}, out.signals
		got := traceProgram(t, p)
		expect(t, "exit", got.Exit, want)
		expect(t, "launches", got.launches(), "0")
	}
}

func TestSelectionChoosesLaunches(t *testing.T) {
	const six = "program count other count other count other"
	for _, c := range []struct {
		line      string
		selection Selection
		want      string
	}{
		{six, Selection{Kernel: regexp.MustCompile(`^count\(int\*\)$`)}, "0 2 4"},
		{six, Selection{Kernel: regexp.MustCompile(`other`), Launches: []Range{{First: 0, Last: 1}, {First: 4, Last: 9}}}, "1 5"},
		{six, Selection{StopAfter: 6}, "0 1 2 3 4 5"},
		{"profiled count start other stop count start count", Selection{}, "1 3"},
		{"profiled count start other stop count", Selection{IgnoreProfiler: true}, "0 1 2"},
	} {
		p := newProgram(t, c.line+" show")
		p.Selection = c.selection
		got := traceProgram(t, p)
		expect(t, "launches", got.launches(), c.want)
		expect(t, "all still execute", got.stdout, fmt.Sprintln(strings.Count(c.line, "count"), "cudaSuccess"))
	}
	got := traceProgram(t, newProgram(t, "profiled count"))
	expect(t, "an unused profiler is explained", strings.Contains(got.stderr, "--ignore-profiler"), true)
}

func TestStopAfterEndsALoopAndItsLauncher(t *testing.T) {
	p := newProgram(t, "program")
	p.Command = []string{"sh", "-c", `"$0" say buffered loop; exec sleep 20`, p.Command[0]}
	p.Selection = Selection{Kernel: regexp.MustCompile("other"), StopAfter: 3}
	got := traceProgram(t, p)
	expect(t, "exit", got.Exit, Exit{Stopped: true})
	expect(t, "output", got.stdout, "buffered\n")
	expect(t, "launches", got.launches(), "1 3 5")
}

func TestStreamRulesBecomeDependencies(t *testing.T) {
	var got []string
	for _, operation := range traceProgram(t, newProgram(t, "program streams")).trace.Operations() {
		got = append(got, fmt.Sprint(operation.Stream, operation.After))
	}
	expect(t, "streams and dependencies", got,
		[]string{"0 []", "1 [0]", "2 []", "2 [2]", "0 [0 1]", "1 [1 3 4]", "-1 [3]", "-1 [4 5 6]"})
}

func TestEventsAndAnswers(t *testing.T) {
	p := newProgram(t, "program ask timed")
	got := traceProgram(t, p)
	expect(t, "by counts", got.stdout, "3 SMs\n0.003 ms\n")
	expect(t, "answers", got.trace.Answers(), []tracefmt.Answer{{Query: "MultiProcessorCount", Value: 3}})
	p.Stdout, p.Timer = nil, func(_ context.Context, _ int64, from, to int) (float64, error) {
		return float64(to-from) * 1e6, nil
	}
	expect(t, "by a timer", traceProgram(t, p).stdout, "3 SMs\n2 ms\n")
}

func TestWhatCannotRunSaysWhy(t *testing.T) {
	refused := func(p *Program, want string) {
		t.Helper()
		if _, err := p.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, not %q", p.Command, err, want)
		}
	}
	refused(newProgram(t, "program broken loop"), "program:9: frobnicate: unknown instruction")
	refused(newProgram(t, "missing"), "no such file")
	p := newProgram(t, "program")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PATH", "")
	t.Setenv("CC", "")
	refused(p, "there is no cc on PATH")
}

func TestLibrariesAreBuiltByRunsAtOnceOrWithoutACache(t *testing.T) {
	p := newProgram(t, "program count exit 5")
	for _, cache := range []string{filepath.Join(t.TempDir(), `a "b" c`), "/dev/null/none"} {
		t.Setenv("XDG_CACHE_HOME", cache)
		var runs sync.WaitGroup
		for range 2 {
			runs.Go(func() {
				if exit, err := p.Run(t.Context()); err != nil || exit.Status != 5 {
					t.Errorf("with the cache %s: %v, %v", cache, exit, err)
				}
			})
		}
		runs.Wait()
	}
}

func BenchmarkCall(b *testing.B) {
	if _, err := newProgram(b, fmt.Sprint("program calls ", b.N)).Run(b.Context()); err != nil {
		b.Fatal(err)
	}
}
