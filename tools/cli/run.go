package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "trace, replay and report in one step", ArgsUsage: inputUsage,
		Description: "warpsim run --example sgemm --set sm.count=66\nwarpsim run --html app.html -- ./app --size 4096",
		Flags:       slices.Concat(inputFlags(), selectionFlags(), []cli.Flag{ignoreProfilerFlag()}, replayFlags()),
		Action:      run,
	}
}

func run(c *cli.Context) error {
	gpu, err := loadGPU(c.String("gpu"), c.StringSlice("set"))
	if err != nil {
		return err
	}
	spool, err := os.CreateTemp("", "warpsim-*.trace")
	if err != nil {
		return fmt.Errorf("making a temporary trace: %w", err)
	}
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
	ctx := c.Context
	// Without a name, the file goes with the process however that ends. Windows keeps the name of an open file.
	if os.Remove(spool.Name()) != nil {
		var stop context.CancelFunc
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	var exit tracer.Exit
	simulation := newSimulation(c, gpu)
	if hasProgram(c) {
		var program *tracer.Program
		if program, err = openProgramOn(c, gpu); err == nil {
			program.Timer = simulation.timer(spool)
			exit, err = runProgram(c, program, spool)
		}
	} else {
		err = withInput(c, "tracing", func(w *tracer.Workload) error { return w.Trace(ctx, spool) })
	}
	if err != nil {
		return err
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	trace, err := tracefmt.NewReader(spool, size)
	if err != nil {
		return err
	}
	outcome, err := simulation.finish(ctx, c, trace)
	if err != nil {
		return err
	}
	if hasProgram(c) {
		outcome.Notes = append(outcome.Notes, simulation.clockNotes(trace)...)
	}
	return cmp.Or(present(c, outcome, gpu), passOn(c, exit))
}
