package corpus_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/warpsim/warpsim/tools/corpus/internal/golden"
)

var (
	allPrograms = flag.Bool("programs", false, "compile and run every CUDA program, which takes minutes")
	nvcc12      = flag.String("nvcc12", "", "also compile the programs with this nvcc of CUDA 12.8")

	// quickProgram matches the few that are compiled without -programs, and needsCUDA13 those written for it.
	quickProgram = regexp.MustCompile(`^(hello_unmangle|symbols|program-.*)$`)
	needsCUDA13  = regexp.MustCompile(`^(cub_|thrust_|cutlass_|driver_api$)`)
)

// toolkit is an nvcc, with what it says of its version.
type toolkit struct{ nvcc, version string }

func findToolkit(t testing.TB, nvcc string) toolkit {
	t.Helper()
	path, err := exec.LookPath(nvcc)
	if runtime.GOOS != "linux" || err != nil && nvcc == "nvcc" {
		t.Skip("the corpus's programs need Linux, and nvcc on PATH")
	}
	check(t, err)
	version, err := exec.CommandContext(t.Context(), path, "--version").Output()
	check(t, err)
	return toolkit{path, string(version)}
}

// build compiles a case once for each toolkit and source, and keeps the program in the user's cache.
func (k toolkit) build(t testing.TB, c golden.Case) string {
	t.Helper()
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, k, c.Nvcc)
	files, err := os.ReadDir(c.Dir)
	check(t, err)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "h100") {
			text, err := os.ReadFile(filepath.Join(c.Dir, file.Name()))
			check(t, err)
			_, _ = hash.Write(text)
		}
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	program := filepath.Join(cache, "warpsim", "corpus", fmt.Sprintf("%x", hash.Sum(nil)[:10]))
	if _, err := os.Stat(program); err == nil {
		return program
	}
	check(t, os.MkdirAll(filepath.Dir(program), 0o700))
	partial := fmt.Sprint(program, "-", os.Getpid()) // a build that is cut short must not pass for whole
	compile := exec.CommandContext(t.Context(), k.nvcc,
		slices.Concat([]string{"-cudart", "shared", "main.cu", "-o", partial}, c.Nvcc)...)
	// conda-forge keeps CUTLASS's headers and the driver's stub where nvcc does not look.
	root := filepath.Dir(filepath.Dir(k.nvcc))
	stubs, _ := filepath.Glob(filepath.Join(root, "targets", "*", "lib", "stubs"))
	compile.Dir, compile.Env = c.Dir, append(os.Environ(),
		"CPATH="+pathList(filepath.Join(root, "include"), os.Getenv("CPATH")),
		"LIBRARY_PATH="+pathList(append(stubs, os.Getenv("LIBRARY_PATH"))...))
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", compile, err, output)
	}
	check(t, os.Rename(partial, program))
	return program
}

func pathList(folders ...string) string { return strings.TrimSuffix(strings.Join(folders, ":"), ":") }

// h100Output returns what the program printed on the H100, which for a few depends on the runtime's version.
func (k toolkit) h100Output(t *testing.T, c golden.Case) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(c.Dir, "h100-cuda12.txt"))
	if !strings.Contains(k.version, "release 12.") || errors.Is(err, fs.ErrNotExist) {
		text, err = os.ReadFile(filepath.Join(c.Dir, "h100.txt"))
	}
	check(t, err)
	return string(text)
}

// testPrograms runs a parallel subtest for each chosen program, and for each fault that is one.
func (k toolkit) testPrograms(t *testing.T, chosen func(name string) bool) {
	for _, name := range slices.Concat(findCases(t, "programs/*"), findCases(t, "faults/program-*")) {
		if !chosen(filepath.Base(name)) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := loadCase(t, name)
			input := slices.Concat(c.Flags, []string{"--", k.build(t, c)}, c.Args)
			if c.IsFault() {
				result := plainBinary.try(t, append([]string{"exec"}, input...)...)
				check(t, c.CheckFault(result.status, result.stderr))
				return
			}
			want := k.h100Output(t, c)
			if got := plainBinary.run(t, append([]string{"exec"}, input...)...); got != want {
				t.Errorf("printed\n%s\nand on the H100\n%s", got, want)
			}
			got := plainBinary.run(t, append([]string{"run", "--json"}, input...)...)
			if report, same := strings.CutPrefix(got, want); !same || !json.Valid([]byte(report)) {
				t.Errorf("under run, printed\n%.5000s\nand on the H100\n%s", got, want)
			}
		})
	}
}

func TestPrograms(t *testing.T) {
	findToolkit(t, "nvcc").testPrograms(t, func(name string) bool { return *allPrograms || quickProgram.MatchString(name) })
}

func TestProgramsOfCUDA12(t *testing.T) {
	if *nvcc12 == "" {
		t.Skip("give -nvcc12 the nvcc of CUDA 12.8")
	}
	findToolkit(t, *nvcc12).testPrograms(t, func(name string) bool { return !needsCUDA13.MatchString(name) })
}

func TestProgramsAreTimed(t *testing.T) {
	const maxMeanError = 0.25
	if !*allPrograms {
		t.Skip("the timed programs are slow to compile: add -programs")
	}
	k := findToolkit(t, "nvcc")
	var total, timed float64
	for _, name := range findCases(t, "programs/*") {
		c := loadCase(t, name)
		if measured := measuredCycles(t, c); len(measured) > 0 {
			report := plainBinary.run(t, slices.Concat([]string{"run", "--cold", "--json", "--", k.build(t, c)}, c.Args)...)
			share, err := golden.CycleError(cyclesIn(t, strings.TrimPrefix(report, k.h100Output(t, c))), measured)
			check(t, err)
			t.Logf("%s: error %.1f%%", name, 100*share)
			total, timed = total+share, timed+1
		}
	}
	if mean := total / timed; !(mean <= maxMeanError) {
		t.Errorf("the mean cycle error is %.1f%%", 100*mean)
	}
}
