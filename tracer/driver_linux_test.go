package tracer

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/warpsim/warpsim/tracefmt"
)

var compileDriverProgram = sync.OnceValue(func() error {
	program := filepath.Join(programFolder, "driver")
	output, err := exec.Command("cc", "testdata/driver.c", "-pthread", "-ldl", "-o", program).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
})

// newDriverProgram takes the steps of testdata/driver.c, which runs in a new folder that holds some files.
func newDriverProgram(t *testing.T, steps string, files map[string]string) *Program {
	t.Helper()
	p := newProgram(t, "driver "+steps)
	check(t, compileDriverProgram())
	t.Chdir(t.TempDir())
	for name, text := range files {
		check(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return p
}

const countPTX = `.version 8.0
.target sm_80
.address_size 64
.entry count(.param .u64 p) { .reg .b64 a; ld.param.u64 a, [p]; red.global.add.u32 [a], 1; ret; }
`

func TestDriverPrograms(t *testing.T) {
	cubin, err := os.ReadFile("internal/fatbin/testdata/scale.cubin")
	check(t, err)
	files := map[string]string{
		"count.ptx": countPTX, "windows.ptx": "\ufeff" + strings.ReplaceAll(countPTX, "\n", "\r\n"), "empty.ptx": "",
		"sms.ptx":  strings.Replace(countPTX, "red.global.add.u32 [a], 1", ".reg .b32 n; mov.u32 n, %nsmid; st.u32 [a], n", 1),
		"typo.ptx": strings.Replace(countPTX, "red.", "rde.", 1), "scale.cubin": string(cubin),
		"cut.fatbin": "\x50\xed\x55\xba\x01\x00\x10\x00\xff\x00\x00\x00\x00\x00\x00\x00",
	}
	for _, c := range []struct{ steps, stdout, stderr string }{
		{"link saved.bin load saved.bin count count show", "2\n", "^$"},
		{"load windows.ptx count show", "1\n", "^$"},
		{"load sms.ptx count show", "3\n", "^$"},
		{"load typo.ptx", "cuModuleLoad 218\n", "typo.ptx:4: rde"},
		{"load empty.ptx", "cuModuleLoad 200\n", "empty.ptx is neither PTX"},
		{"load cut.fatbin", "cuModuleLoad 200\n", "cut.fatbin: the fat binary is cut off"},
		{"load scale.cubin", "cuModuleLoad 209\n", "scale.cubin has no PTX"},
		{"load /dev/zero", "cuModuleLoad 200\n", "not a plain file"},
		{"load count.ptx unload count", "cuLaunchKernel 400\n", "^$"},
		{"load count.ptx restart count", "cuLaunchKernel 400\n", "^$"},
		{"load count.ptx await show", "cuStreamQuery 600\n2\n", "^$"},
		{"load count.ptx stale show", "cuMemcpyDtoH_v2 700\n-1\n", "cuMemAllocAsync #2"},
	} {
		t.Run(c.steps, func(t *testing.T) {
			got := traceProgram(t, newDriverProgram(t, c.steps, files))
			expect(t, "output", got.stdout, c.stdout)
			if !regexp.MustCompile(c.stderr).MatchString(got.stderr) {
				t.Errorf("nothing matches %s in %q", c.stderr, got.stderr)
			}
		})
	}
}

func TestAWhileNodeRepeatsUntilItsKernelEndsIt(t *testing.T) {
	const thrice = `.version 8.0
.target sm_80
.address_size 64
.extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);
.global .u32 runs;
.entry count(.param .u64 p) { .reg .b64 h; .reg .b32 n; .param .b64 a; .param .b32 b;
	atom.global.inc.u32 n, [runs], 2; sub.u32 n, 2, n; ld.param.u64 h, [p]; st.param.b64 [a], h; st.param.b32 [b], n;
	call cudaGraphSetConditional, (a, b); ret; }
`
	got := traceProgram(t, newDriverProgram(t, "load thrice.ptx conditional", map[string]string{"thrice.ptx": thrice}))
	expect(t, "output", got.stdout+got.stderr, "cuGraphAddNode_v2 1\n")
	expect(t, "launches", got.launches(), "0 1 2 3 4 5")
}

// The rules are those of the CUDA programming guide.
func TestCaptureRules(t *testing.T) {
	const spoiled = "\ncuStreamEndCapture 901"
	for steps, want := range map[string]string{
		"global more 2 end show replay 2 show":  "3 nodes\n0\n6",
		"global beside end show":                "1 nodes\n1",
		"global insert more 1 end":              "state 1, after 1\n3 nodes",
		"global external end":                   "2 nodes",
		"global record fork end":                "1 nodes",
		"global destroy count show":             "1",
		"relaxed allocate end":                  "1 nodes",
		"global relax allocate end":             "1 nodes",
		"local allocate-elsewhere end":          "1 nodes",
		"relaxed end-elsewhere":                 "1 nodes",
		"global end end":                        "1 nodes\ncuStreamEndCapture 401",
		"global record fork beside end":         "cuStreamEndCapture 904",
		"global end-elsewhere":                  "cuStreamEndCapture 908",
		"global allocate more 1 end count show": "cuMemAlloc_v2 900\ncuLaunchKernel 901" + spoiled + "\n1",
		"local allocate end":                    "cuMemAlloc_v2 900" + spoiled,
		"global allocate-elsewhere end":         "cuMemAlloc_v2 900" + spoiled,
		"relaxed synchronize end":               "cuStreamSynchronize 900" + spoiled,
		"relaxed drain end":                     "cuCtxSynchronize 900" + spoiled,
		"relaxed record second fork end":        "cuStreamWaitEvent 902" + spoiled,
		"global record fork end-side end":       "cuStreamEndCapture 903" + spoiled,
		"global wait end":                       "cuStreamWaitEvent 905" + spoiled,
		"global count end":                      "cuLaunchKernel 906" + spoiled,
		"relaxed record query end":              "cuEventQuery 907" + spoiled,
	} {
		t.Run(steps, func(t *testing.T) {
			got := traceProgram(t, newDriverProgram(t, "load count.ptx "+steps, map[string]string{"count.ptx": countPTX}))
			expect(t, "output", got.stdout, want+"\n")
		})
	}
}

// launchOrder lists, for each recorded launch, the launches that must end before it starts.
func launchOrder(trace *tracefmt.Reader) string {
	var before []uint64
	var lists []string
	for _, operation := range trace.Operations() {
		var set uint64
		for _, earlier := range operation.After {
			set |= before[earlier]
		}
		if operation.Kind == tracefmt.KernelLaunch {
			list := ""
			for launch := range operation.Launch {
				if set>>launch&1 != 0 {
					list += fmt.Sprint(launch)
				}
			}
			lists, set = append(lists, "["+list+"]"), set|1<<operation.Launch
		}
		before = append(before, set)
	}
	return strings.Join(lists, " ")
}

func TestGraphBranchesAreRecordedSideBySide(t *testing.T) {
	files := map[string]string{"count.ptx": countPTX}
	got := traceProgram(t, newDriverProgram(t, "load count.ptx diamond graph.dot show", files))
	expect(t, "output", got.stdout, "10\n")
	// The second launch of the graph is in another stream, and still follows the first.
	expect(t, "order", launchOrder(got.trace), "[] [0] [01] [0] [0123] [01234] [012345] [0123456] [012345] [012345678]")

	dot, err := os.ReadFile("graph.dot")
	check(t, err)
	edges := regexp.MustCompile(`\d -> node_\d`).FindAllString(string(dot), -1)
	expect(t, "edges", strings.ReplaceAll(strings.Join(edges, " "), " -> node_", ">"), "0>1 1>2 0>3 2>4 3>4")
}

func TestValueWaitFollowsTheWriteInTheTrace(t *testing.T) {
	got := traceProgram(t, newDriverProgram(t, "load count.ptx await", map[string]string{"count.ptx": countPTX}))
	expect(t, "order", launchOrder(got.trace), "[] [0]")
}
