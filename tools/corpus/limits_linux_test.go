package corpus_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// capped returns a command that runs in a folder under the shell's ulimit options.
func capped(t *testing.T, folder string, limits []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := plainBinary.path()
	check(t, err)
	script := "ulimit " + strings.Join(limits, "; ulimit ") + `; exec "$@"`
	command := exec.CommandContext(t.Context(), "sh", append([]string{"-ec", script, "sh", path}, args...)...)
	command.Dir = folder
	return command
}

func kernelText(declarations, body string) string {
	return ".version 8.0\n.target sm_90\n.address_size 64\n" + declarations + "\n.visible .entry k()\n{\n" + body + "\nret;\n}\n"
}

func launchText(buffers, shape string) string {
	return fmt.Sprintf(`{"ptx": "k.ptx", "buffers": {%s}, "launches": [{"kernel": "k", %s, "args": []}]}`, buffers, shape)
}

func TestInputPastALimitIsRefusedInLittleMemoryAndTime(t *testing.T) {
	const recursion = ".func f()\n{\ncall f;\nret;\n}"
	const oneThread = `"grid": 1, "block": 1`
	sweep := []string{"sweep", "k.trace"}
	for name, test := range map[string]struct {
		ptx, launch string
		// huge names a file that is made a terabyte long, as a hole.
		huge string
		args []string
		want string
	}{
		"PTX file":     {huge: "k.ptx", want: "256 MiB"},
		"launch file":  {huge: "k.json", want: "16 MiB"},
		"GPU file":     {huge: "gpu.toml", args: []string{"gpus", "gpu.toml"}, want: "64 ?KiB"},
		"study file":   {huge: "study.toml", args: []string{"sweep", "study.toml"}, want: "256 ?KiB"},
		"not a trace":  {huge: "zeros.trace", args: []string{"replay", "zeros.trace"}, want: "not a .*trace"},
		"data file":    {huge: "x.bin", launch: launchText(`"x": {"type": "u8", "file": "x.bin"}`, oneThread), want: "256 GiB"},
		"braces":       {ptx: kernelText("", strings.Repeat("{", 1<<20)+strings.Repeat("}", 1<<20)), want: "256"},
		"parentheses":  {ptx: kernelText("", ".reg .b32 r; mov.b32 r, "+strings.Repeat("(", 1<<20)+"1;"), want: "256"},
		"JSON nesting": {launch: strings.Repeat("[", 1<<20), want: "k.json"},
		"registers":    {ptx: kernelText("", ".reg .b32 %r<2000000000>;"), want: "4,?194,?304"},
		"constants":    {ptx: kernelText(".const .b8 c[4000000000];", ""), want: "const"},
		"variable":     {ptx: kernelText(".global .b8 g[4000000000000];", ""), want: "k.ptx:4"},
		"stack":        {ptx: kernelText("", ".local .b8 l[4000000000]; .reg .b32 r; ld.local.b32 r, [l];"), want: "local|stack"},
		"call depth":   {ptx: kernelText(recursion, "call f;"), want: "4,?096"},
		"buffers":      {launch: launchText(`"x": {"type": "f64", "count": 1e12, "iota": [0, 1]}`, oneThread), want: "256 GiB"},
		"grid":         {launch: launchText("", `"grid": [1, 65536], "block": 1`), want: "65,?535"},
		"block":        {launch: launchText("", `"grid": 1, "block": [64, 64]`), want: "1,?024"},
		"shared":       {launch: launchText("", oneThread+`, "shared": 1e9`), want: "shared memory"},
		"cluster":      {launch: launchText("", `"grid": 32, "block": 1, "cluster": 32`), want: "16"},
		"key":          {args: []string{"replay", "--set", "l2.size=1000GiB", "k.trace"}, want: "l2.size"},
		"values":       {args: append(sweep, "--vary", "sm.count=1..1e9"), want: "10,?000"},
		"points":       {args: append(sweep, "--vary", "sm.count=1..500", "--vary", "l2.latency=100..600"), want: "100,?000"},
		"jobs":         {args: []string{"exec", "--jobs", "1000000", "k.json"}, want: "1,?024"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := smallTrace(t)
			for file, text := range map[string]string{"k.ptx": test.ptx, "k.json": test.launch} {
				if text != "" {
					check(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o666))
				}
			}
			if path := filepath.Join(folder, test.huge); test.huge != "" {
				check(t, os.WriteFile(path, nil, 0o666))
				check(t, os.Truncate(path, 1<<40))
			}
			if test.args == nil {
				test.args = []string{"run", "k.json"}
			}
			command := capped(t, folder, []string{"-d 400000", "-t 10"}, test.args...)
			output, _ := command.CombinedOutput()
			if command.ProcessState.ExitCode() != 1 || !regexp.MustCompile(test.want).Match(output) {
				t.Errorf("%v, where /%s/ was wanted: %.500s", command.ProcessState, test.want, output)
			}
		})
	}
}

// smallTrace returns a folder with an empty kernel, its launch file and its trace.
func smallTrace(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	launch := filepath.Join(folder, "k.json")
	check(t, os.WriteFile(filepath.Join(folder, "k.ptx"), []byte(kernelText("", "")), 0o666))
	check(t, os.WriteFile(launch, []byte(launchText("", `"grid": 1, "block": 1`)), 0o666))
	plainBinary.run(t, "trace", "-o", filepath.Join(folder, "k.trace"), launch)
	return folder
}

func TestAnOldTraceOutlivesAFullDiskAndSignals(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"full disk": 0, "Ctrl-C": syscall.SIGINT, "kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := smallTrace(t)
			old, err := os.ReadFile(filepath.Join(folder, "k.trace"))
			check(t, err)
			check(t, os.WriteFile(filepath.Join(folder, "k.ptx"), []byte(kernelText("", "again: bra again;")), 0o666))
			command := capped(t, folder, []string{"-t 20"}, "trace", "-o", "k.trace", "k.json")
			if signal == 0 {
				command = capped(t, folder, []string{"-f 1"}, "trace", "-o", "k.trace", "--example", "sgemm")
			}
			check(t, command.Start())
			if signal != 0 {
				awaitFourthFile(t, folder)
				check(t, command.Process.Signal(signal))
			}
			if command.Wait() == nil {
				t.Error("the command succeeded")
			}
			if now, err := os.ReadFile(filepath.Join(folder, "k.trace")); !bytes.Equal(now, old) {
				t.Errorf("the old trace has changed (%v)", err)
			}
			if files, _ := os.ReadDir(folder); signal != syscall.SIGKILL && len(files) != 3 {
				t.Errorf("a partial file is left among %v", files)
			}
		})
	}
}

// awaitFourthFile returns once the new trace is being written, beside smallTrace's files.
func awaitFourthFile(t *testing.T, folder string) {
	t.Helper()
	for range 6000 {
		if files, _ := os.ReadDir(folder); len(files) > 3 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("no trace was begun")
}
