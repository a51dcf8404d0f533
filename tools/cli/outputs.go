package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/outfile"
)

// standardOutput is the file name that stands for it.
const standardOutput = "-"

// checkOutputs refuses, before any long work, the files named by flags that could not or must not be written.
func checkOutputs(c *cli.Context, inputs []string, flags ...string) error {
	taken := map[string]string{}
	if c.Bool("json") {
		taken[standardOutput] = "json"
	}
	for _, flag := range flags {
		if !c.IsSet(flag) {
			continue
		}
		path := filepath.Clean(c.String(flag))
		if other, clash := taken[path]; clash {
			return fmt.Errorf("--%s and --%s would both write to %s", other, flag, path)
		}
		taken[path] = flag
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("--%s needs a file, and %s is a folder", flag, path)
		} else if isAmong(path, inputs) {
			return fmt.Errorf("--%s %s would overwrite an input", flag, path)
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("--%s %s: %w", flag, path, err)
		}
	}
	return nil
}

// writeOutput writes the file that a flag names, if it is set.
func writeOutput(c *cli.Context, flag string, write func(io.Writer) error) error {
	switch {
	case !c.IsSet(flag):
		return nil
	case c.String(flag) == standardOutput:
		return write(c.App.Writer)
	}
	return outfile.Write(c.String(flag), write)
}

// printUnlessTaken writes text for people to standard output, unless a file goes there.
func printUnlessTaken(c *cli.Context, write func(io.Writer) error) error {
	if slices.ContainsFunc(c.LocalFlagNames(), func(flag string) bool { return c.String(flag) == standardOutput }) {
		return nil
	}
	return write(c.App.Writer)
}

func printNotes(c *cli.Context, notes []string) {
	for _, note := range notes {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "warpsim: note: %s\n", note)
	}
}

func printJSON[T any](c *cli.Context, value T) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func isAmong(path string, others []string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	for _, other := range others {
		if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
			return true
		}
	}
	return false
}
