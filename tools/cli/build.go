package cli

import (
	"errors"
	"os"
	"os/exec"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/build"
)

func buildCommand() *cli.Command {
	return &cli.Command{
		Name: "build", Usage: "run a project's own build so that its programs can be simulated",
		ArgsUsage:   "-- COMMAND [ARG...]",
		Description: "warpsim build -- make\nwarpsim build --gpu a100 -- cmake --build build --clean-first",
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "gpu", Value: "h100", Usage: "compile for this `PRESET` or FILE.toml; later GPUs run the result too",
		}},
		Action: runBuild,
	}
}

func runBuild(c *cli.Context) error {
	if !c.Args().Present() {
		return errors.New("build needs the command that builds the project, as in: warpsim build -- make")
	}
	gpu, err := loadGPU(c.String("gpu"), nil)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(c.Context)
	defer stop()
	project := build.Build{
		Command: c.Args().Slice(), Stdin: os.Stdin, Stdout: c.App.Writer, Stderr: c.App.ErrWriter,
		Architecture: 10*gpu.Product().Major + gpu.Product().Minor,
	}
	usedNVCC, err := project.Run(ctx)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return cli.Exit("", build.Status(failed))
	}
	if err == nil && !usedNVCC {
		printNotes(c, []string{"the command never ran nvcc: if the project was built before without warpsim, clean it first"})
	}
	return err
}
