package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tracefmt"
	"github.com/warpsim/warpsim/tracer"
)

// programMark comes before a program among a command's arguments.
const programMark = "--"

func hasProgram(c *cli.Context) bool { return slices.Contains(c.Args().Slice(), programMark) }

// programGPU answers a program's queries from a configuration.
type programGPU struct{ gpu *timing.GPU }

func (g programGPU) Name() string        { return g.gpu.Name }
func (g programGPU) ProductName() string { return g.gpu.Product().Name }

func (g programGPU) Answer(query tracefmt.Answer) (int64, bool) { return g.gpu.Answer(query) }

func (g programGPU) Registers(kernel *tracefmt.Kernel) (int, error) {
	return g.gpu.EstimateRegisters(kernel)
}

// openProgram sets up the program that follows the mark.
func openProgram(c *cli.Context) (*tracer.Program, error) {
	gpu, err := loadGPU(c.String("gpu"), c.StringSlice("set"))
	if err != nil {
		return nil, err
	}
	return openProgramOn(c, gpu)
}

func openProgramOn(c *cli.Context, gpu *timing.GPU) (*tracer.Program, error) {
	switch {
	case c.Args().First() != programMark || c.IsSet("example"):
		return nil, errors.New("give one input: a launch file, --example, or -- PROGRAM")
	case c.NArg() == 1:
		return nil, errors.New("-- must be followed by a program and its arguments")
	case c.IsSet("save"):
		return nil, errors.New("--save is for the buffers of a launch file; a program writes its own results")
	}
	selection, err := selectionOf(c)
	return &tracer.Program{
		Command: c.Args().Tail(), Stdin: os.Stdin, Stdout: c.App.Writer, Stderr: c.App.ErrWriter,
		GPU: programGPU{gpu}, Device: deviceOptions(c), Selection: selection, Values: c.Bool("values"),
	}, err
}

// runProgram runs a program, tracing it unless out is nil. Signals are the program's affair meanwhile.
func runProgram(c *cli.Context, program *tracer.Program, out io.Writer) (tracer.Exit, error) {
	passed, ignored := make(chan os.Signal, 4), make(chan os.Signal, 1)
	defer signal.Stop(passed)
	defer signal.Stop(ignored)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		switch {
		case signal.Ignored(s): // as under nohup, which the program then inherits
		case (s == os.Interrupt || s == syscall.SIGQUIT) && inForeground(): // the terminal sends these to both of us
			signal.Notify(ignored, s)
		default:
			signal.Notify(passed, s)
		}
	}
	program.Signals = passed
	exit, err := program.Trace(c.Context, out)
	if exit.Stopped {
		printNotes(c, []string{"--stop-after ended the program"})
	}
	return exit, err
}

// passOn makes a program's exit status ours. A check that the user asked for fails even if the program ignores it.
func passOn(c *cli.Context, exit tracer.Exit) error {
	switch {
	case exit.Signal != nil:
		return cli.Exit(fmt.Sprintf("the program was ended by a signal: %v", exit.Signal), exit.Status)
	case exit.Status != 0:
		return cli.Exit("", exit.Status)
	case exit.Faults > 0 && (c.Bool("check") || c.IsSet("max-instructions")):
		return errors.New("a launch failed, although the program's exit status is 0")
	}
	return nil
}
