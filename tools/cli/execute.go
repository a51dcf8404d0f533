package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tools/internal/examples"
	"github.com/warpsim/warpsim/tools/internal/outfile"
	"github.com/warpsim/warpsim/tools/internal/progress"
	"github.com/warpsim/warpsim/tracer"
)

// inputUsage marks the commands that execute kernels.
const inputUsage = "LAUNCH.json"

func inputFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "example", Usage: "use the built-in input `NAME`: " + strings.Join(examples.Names(), ", "),
		},
		&cli.StringFlag{Name: "save", Usage: "write each buffer's final bytes to `DIR`/<name>.bin"},
		&cli.Float64Flag{
			Name: "max-instructions", Usage: "fail a launch that executes more than `N` warp instructions",
			DefaultText: "no limit",
			Action: func(_ *cli.Context, limit float64) error {
				if limit < 1 || limit > 1e18 || limit != math.Trunc(limit) {
					return fmt.Errorf("--max-instructions is %v: it must be a whole number from 1 to 1e18", limit)
				}
				return nil
			},
		},
		switchFlag("check", "also fail on races in shared memory and on reads of unwritten memory"),
		jobsFlag(),
	}
}

func execCommand() *cli.Command {
	return &cli.Command{
		Name: "exec", Usage: "execute kernels for their results only", ArgsUsage: inputUsage,
		Description: "warpsim exec --save results launch.json",
		Flags:       inputFlags(),
		Action: func(c *cli.Context) error {
			return withInput(c, "executing", func(w *tracer.Workload) error { return w.Run(c.Context) })
		},
	}
}

func traceCommand() *cli.Command {
	output := &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the trace to `FILE`"}
	return &cli.Command{
		Name: "trace", Usage: "execute kernels and record a trace", ArgsUsage: inputUsage,
		Description: "warpsim trace -o sgemm.trace --example sgemm",
		Flags:       append([]cli.Flag{output}, inputFlags()...),
		Action:      trace,
	}
}

func trace(c *cli.Context) error {
	path := c.String("output")
	if path == "" {
		return errors.New("trace needs a name for its output: add -o FILE")
	}
	return withInput(c, "tracing", func(w *tracer.Workload) error {
		if !c.IsSet("example") && isAmong(path, w.Inputs()) {
			return fmt.Errorf("-o %s would overwrite an input", path)
		}
		ctx, stop := interruptible(c.Context)
		defer stop()
		return outfile.Write(path, func(out io.Writer) error { return w.Trace(ctx, out) })
	})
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

// withInput sets the command's input up, has execute run it, and saves its buffers if asked to.
func withInput(c *cli.Context, activity string, execute func(*tracer.Workload) error) (err error) {
	workload, err := openInput(c)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, workload.Close()) }()
	if c.IsSet("save") { // a long run must not end in a folder that cannot be made
		if err := os.MkdirAll(c.String("save"), 0o777); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
	}
	var erase func()
	workload.Progress, erase = progress.Start(c.App.ErrWriter, activity)
	err = execute(workload)
	erase()
	if err != nil || !c.IsSet("save") {
		return err
	}
	return workload.Save(c.String("save"))
}

func openInput(c *cli.Context) (*tracer.Workload, error) {
	options := functional.Options{
		Jobs: c.Int("jobs"), MaxInstructions: uint64(c.Float64("max-instructions")),
		Stdout: c.App.Writer, Check: c.Bool("check"),
	}
	if c.IsSet("example") {
		if c.Args().Present() {
			return nil, errors.New("give a launch file or --example, not both")
		}
		return examples.Open(c.String("example"), options)
	}
	path, err := onlyArgument(c, "launch file or --example")
	if err != nil {
		return nil, err
	}
	return tracer.Open(path, options)
}
