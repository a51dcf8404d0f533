package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// wrapperName is what the hook calls this executable, with the compiler's path and its own arguments after that.
const wrapperName = "warpsim-compiler"

func init() {
	if len(os.Args) < 3 || os.Args[0] != wrapperName {
		return
	}
	err := wrap(os.Args[1], os.Args[2], os.Args[3:])
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(Status(failed))
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "warpsim: %s: %v\n", os.Args[2], err)
		os.Exit(1)
	}
	os.Exit(0)
}

// wrap runs the compiler at a path, under the name that the build gave it.
func wrap(path, name string, args []string) error {
	var s settings
	if err := json.Unmarshal([]byte(os.Getenv(settingsVariable)), &s); err != nil {
		return fmt.Errorf("the build has changed %s: %w", settingsVariable, err)
	}
	if strings.Contains(name[strings.LastIndex(name, "/")+1:], "nvcc") {
		return s.runNVCC(path, name, args)
	}
	args, err := s.hostArguments(args)
	if err != nil {
		return err
	}
	_ = os.Unsetenv(wrapHost) // the name is valid
	return syscall.Exec(path, append([]string{name}, args...), os.Environ())
}

// Status returns a command's exit status as a shell would give it.
func Status(failed *exec.ExitError) int {
	if status, ok := failed.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return failed.ExitCode()
}
