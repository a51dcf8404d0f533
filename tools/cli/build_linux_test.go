package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// enterProject moves to a copy of a project, or skips the test if a tool that it needs is missing.
func enterProject(t *testing.T, name string, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("there is no %s on PATH", tool)
		}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "projects", name))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
}

func expectOutcome(t *testing.T, line string, status int, patterns ...string) {
	t.Helper()
	result := try(t.Context(), line)
	if result.status != status {
		t.Fatalf("warpsim %s: exit status %d, not %d\n%s%s", line, result.status, status, result.stdout, result.stderr)
	}
	expectMatches(t, result.stdout+result.stderr, patterns...)
}

func TestBuildMendsAnOldMakefile(t *testing.T) {
	enterProject(t, "old", "nvcc", "make")
	steps, err := exec.Command("nvcc", "--dryrun", "-c", "kernel.cu").CombinedOutput()
	if err != nil {
		t.Fatal(err, string(steps))
	}
	_, top, _ := strings.Cut(string(steps), "#$ _HERE_=")
	top, _, _ = strings.Cut(top, "\n")
	_, include, _ := strings.Cut(string(steps), `INCLUDES="-I`)
	include, _, _ = strings.Cut(include, `"`)
	t.Setenv("CUDA_PATH", filepath.Dir(top))
	t.Setenv("CUDA_INCLUDE", include)
	t.Setenv("NVCC_APPEND_FLAGS", "-gencode arch=compute_20,code=sm_20")

	expectOutcome(t, "build -- make", 0)
	expectOutcome(t, "trace -o old.trace -- ./old", 0, `^sum 1488, odd aaaaaaaa, clock right$`)
	expectOutcome(t, "replay old.trace", 0, `kernel\.cu:\d`)
	expectOutcome(t, "build -- make", 0, `never ran nvcc`)
}

func TestBuildServesCMake(t *testing.T) {
	if testing.Short() {
		t.Skip("CMake compiles several programs to configure")
	}
	for name, configure := range map[string]func(*testing.T){
		"fresh": func(t *testing.T) { expectOutcome(t, "build -- cmake -B out", 0) },
		"configured": func(t *testing.T) {
			if output, err := exec.Command("cmake", "-B", "out").CombinedOutput(); err != nil {
				t.Fatal(err, string(output))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			enterProject(t, "cmake", "nvcc", "cmake")
			configure(t)
			expectOutcome(t, "build -- cmake --build out", 0)
			expectOutcome(t, "exec -- out/fill", 0, `^compiled for 900$`)
			// The headers that the build noted must outlive it.
			expectOutcome(t, "build -- cmake --build out", 0, `never ran nvcc`)
		})
	}
}

func TestBuildNamesTextureReferences(t *testing.T) {
	enterProject(t, "references", "nvcc")
	result := try(t.Context(), "build -- nvcc -c blur.cu")
	if result.status == 0 {
		t.Error("the build succeeded")
	}
	expectMatches(t, result.stderr, `^warpsim: blur.cu:1: image is a texture reference$`, `CUDA 12 removed`)
}

func TestBuildPassesOnFailures(t *testing.T) {
	enterProject(t, "closed", "cc")
	write(t, "fail.sh", "exit 7")
	expectOutcome(t, "build -- sh fail.sh", 7)
	expectOutcome(t, "build -- cc missing.c", 1, `missing\.c`)
	expectOutcome(t, "build -- no-such-make", 1, `cannot run no-such-make`)
	expectOutcome(t, "build", 1, `needs the command`)
}

func TestClosedLibrariesSetUpAndRefuseToCompute(t *testing.T) {
	enterProject(t, "closed", "cc")
	expectOutcome(t, "build -- cc closed.c -o closed -lcublas_static -lcublasLt -l cudnn -ldl", 0)
	expectOutcome(t, "exec -- ./closed", 0,
		`^mode 3, row 1 3, CUBLAS_STATUS_INVALID_VALUE$`, `^CUBLAS_STATUS_NOT_INITIALIZED, CUDNN_STATUS_NOT_INITIALIZED$`)
	for _, name := range []string{"cublasSgemm_v2", "cublasLtMatmul", "cudnnSetTensor"} {
		expectOutcome(t, "exec -- ./closed "+name, 1, name+`: .*CUTLASS`)
	}
}
