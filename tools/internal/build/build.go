// Package build runs a project's own build, and changes each compiler's arguments so that the programs can be
// simulated. c/hook.c brings the compilers to wrap, in this same executable.
package build

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/warpsim/warpsim/tracer"
)

//go:embed c/hook.c
var hookSource []byte

// A wrapper removes its variable, so that the hook lets the real compiler start.
const (
	wrapNVCC         = "WARPSIM_WRAP_NVCC"
	wrapHost         = "WARPSIM_WRAP_HOST"
	settingsVariable = "WARPSIM_BUILD"
)

// settings are what a build tells its wrappers.
type settings struct {
	// Architecture is the GPU's compute capability, as in 90.
	Architecture int
	// Scratch lasts as long as the build. Its folder "lib" has the libraries that a linker may otherwise lack.
	Scratch string
}

// Build is a command that builds a project.
type Build struct {
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Architecture is the compute capability to compile for, as in 90.
	Architecture int
}

// Run runs the command, and says whether it ever started nvcc. The command's own failure is an *exec.ExitError.
func (b *Build) Run(ctx context.Context) (usedNVCC bool, err error) {
	if runtime.GOOS != "linux" {
		return false, errors.New("CUDA programs need Linux: use WSL or a container")
	}
	path, err := exec.LookPath(b.Command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return false, fmt.Errorf("cannot run %s: %w", b.Command[0], errors.Unwrap(err))
	}
	scratch, err := os.MkdirTemp("", "warpsim-build-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if scratch, err = filepath.Abs(scratch); err != nil {
		return false, err
	}
	standIns, err := tracer.BuildStandIns()
	if err != nil {
		return false, err
	}
	defer standIns.Release()
	s := settings{b.Architecture, scratch}
	if err := s.offerLibraries(standIns.Folder); err != nil {
		return false, err
	}
	environment, err := s.environment(ctx, standIns.Compiler)
	if err != nil {
		return false, err
	}
	command := &exec.Cmd{
		Path: path, Args: b.Command, Env: environment, Stdin: b.Stdin, Stdout: b.Stdout, Stderr: b.Stderr,
	}
	if err := command.Start(); err != nil {
		return false, fmt.Errorf("cannot run %s: %w", b.Command[0], errors.Unwrap(err))
	}
	defer context.AfterFunc(ctx, func() { _ = command.Process.Signal(syscall.SIGTERM) })()
	err = command.Wait()
	_, unmarked := os.Stat(s.markOfNVCC())
	return unmarked == nil, err
}

func (s settings) markOfNVCC() string { return filepath.Join(s.Scratch, "nvcc-ran") }

// environment compiles the hook, and returns the variables of a build.
func (s settings) environment(ctx context.Context, compiler string) ([]string, error) {
	hook := filepath.Join(s.Scratch, "hook.so")
	if strings.Contains(hook, ":") {
		return nil, fmt.Errorf("the loader cannot use %s, which has a colon: set TMPDIR to another folder", os.TempDir())
	}
	compile := exec.CommandContext(ctx, compiler, "-std=gnu11", "-O1", "-shared", "-fPIC", "-nostdlib",
		"-ffreestanding", "-fno-stack-protector", "-x", "c", "-", "-o", hook)
	compile.Stdin = bytes.NewReader(hookSource)
	if output, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the hook that finds a build's compilers: %w\n%s", err, output)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(s)
	audit := strings.TrimSuffix(hook+":"+os.Getenv("LD_AUDIT"), ":")
	return slices.Concat(os.Environ(), []string{
		"LD_AUDIT=" + audit, wrapNVCC + "=" + self, wrapHost + "=" + self, settingsVariable + "=" + string(encoded),
		"CCACHE_DISABLE=1", // it would mistake our objects for those of the same command without us
	}), err
}
