package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tools/internal/outfile"
	"github.com/warpsim/warpsim/tools/internal/starter"
	"github.com/warpsim/warpsim/tracer"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a launch file for a PTX kernel, to fill in", ArgsUsage: "KERNEL.ptx",
		Description: "warpsim init saxpy.ptx",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "kernel", Usage: "launch the entry whose name is or has `NAME`", DefaultText: "the only one"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write `FILE`", DefaultText: "KERNEL.json"},
		},
		Action: writeLaunchFile,
	}
}

func writeLaunchFile(c *cli.Context) error {
	ptx, err := onlyArgument(c, "PTX file")
	if err != nil {
		return err
	}
	output := cmp.Or(c.String("output"), strings.TrimSuffix(ptx, filepath.Ext(ptx))+".json")
	if _, err := os.Lstat(output); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fmt.Errorf("%s exists already; name another file with -o", output))
	}
	device := functional.NewDevice(functional.Options{})
	defer func() { _ = device.Close() }()
	module, err := tracer.LoadPTX(device, ptx)
	if err != nil {
		return err
	}
	kernel, err := chooseKernel(module, ptx, c.String("kernel"))
	if err != nil {
		return err
	}
	if ptx, err = pathFrom(filepath.Dir(output), ptx); err != nil {
		return err
	}
	if err := outfile.Write(output, func(out io.Writer) error {
		_, err := io.WriteString(out, starter.Write(ptx, kernel))
		return err
	}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.App.Writer, "Wrote %s. Its sizes, types and numbers are guesses: set them, then use warpsim run.\n", output)
	return err
}

func chooseKernel(module *functional.Module, file, wanted string) (*functional.Kernel, error) {
	names := module.KernelNames()
	if slices.Contains(names, wanted) {
		return module.Kernel(wanted)
	}
	switch names = slices.DeleteFunc(names, func(name string) bool { return !strings.Contains(name, wanted) }); {
	case len(names) == 1:
		return module.Kernel(names[0])
	case len(names) > 1:
		return nil, fmt.Errorf("%s has %d kernels; choose one with --kernel:\n  %s", file, len(names), strings.Join(names, "\n  "))
	case wanted == "":
		return nil, fmt.Errorf("%s has no kernel", file)
	}
	return module.Kernel(wanted)
}

// pathFrom returns how a file is named from a folder.
func pathFrom(folder, file string) (string, error) {
	folder, folderErr := filepath.Abs(folder)
	file, fileErr := filepath.Abs(file)
	if err := cmp.Or(folderErr, fileErr); err != nil {
		return "", err
	}
	relative, err := filepath.Rel(folder, file)
	return filepath.ToSlash(relative), err
}
