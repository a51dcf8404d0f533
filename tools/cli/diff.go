package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/diff"
	"github.com/warpsim/warpsim/tools/internal/page"
	"github.com/warpsim/warpsim/tools/internal/progress"
	"github.com/warpsim/warpsim/tracefmt"
)

// diff's exit statuses, besides 0.
const (
	differentStatus = 1
	troubleStatus   = 2
)

// diffRows is how many lines and kernels diff lists without --all.
const diffRows = 8

func diffCommand() *cli.Command {
	return &cli.Command{
		Name: "diff", Usage: "compare two traces; exit 0 if they are the same, 1 if not, 2 on trouble", ArgsUsage: "A B",
		Description: "warpsim diff old.trace new.trace --gpu h100\nwarpsim diff old.trace new.trace --fail-above 5%\n\n" +
			"warpsim trace records a trace. With its --values, diff finds the first wrong value too.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "gpu", Usage: "replay both on this `GPU`, and say where the cycles went"},
			setFlag(),
			coldFlag(),
			&cli.StringFlag{
				Name: "fail-above", Usage: "exit 1 only if B takes over `PERCENT` more cycles than A, on h100 unless --gpu",
			},
			switchFlag("all", "list every line and kernel that differs"),
			switchFlag("json", "print the whole comparison as JSON"),
			pictureFlag("html", "draw where the cycles went in `FILE`, a page that works offline"),
			jobsFlag(),
		},
		Action: func(c *cli.Context) error {
			err := runDiff(c)
			if _, decided := errors.AsType[cli.ExitCoder](err); err != nil && !decided {
				return cli.Exit(err, troubleStatus)
			}
			return err
		},
	}
}

func runDiff(c *cli.Context) error {
	if c.NArg() != 2 {
		return fmt.Errorf("diff takes two traces, and %d are given; see warpsim diff --help", c.NArg())
	}
	limit, err := percentOf(c, "fail-above")
	if err != nil {
		return err
	}
	paths := diff.Pair[string]{A: c.Args().Get(0), B: c.Args().Get(1)}
	result, err := compareFiles(c, paths)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = printJSON(c, result)
	} else {
		rows := diffRows
		if c.Bool("all") {
			rows = math.MaxInt
		}
		_, err = io.WriteString(c.App.Writer, diff.Text(result, paths, rows))
	}
	switch {
	case err != nil:
		return err
	case !c.IsSet("fail-above") && !result.Same:
		return cli.Exit("", differentStatus)
	case c.IsSet("fail-above") && 100*result.Slowdown() > limit:
		message := fmt.Sprintf("B's cycles are %+.2f%% from A's, above the limit of %g%%", 100*result.Slowdown(), limit)
		return cli.Exit(message, differentStatus)
	}
	return nil
}

func compareFiles(c *cli.Context, paths diff.Pair[string]) (*diff.Result, error) {
	a, err := tracefmt.Open(paths.A)
	if err != nil {
		return nil, err
	}
	defer func() { _ = a.Close() }()
	b, err := tracefmt.Open(paths.B)
	if err != nil {
		return nil, err
	}
	defer func() { _ = b.Close() }()
	var options diff.Options
	var gpu *timing.GPU
	if slices.ContainsFunc([]string{"gpu", "set", "cold", "fail-above", "html"}, c.IsSet) {
		if gpu, err = loadGPU(cmp.Or(c.String("gpu"), defaultGPU), c.StringSlice("set")); err != nil {
			return nil, err
		}
		if options.Replays.A, err = replayWhole(c, a, gpu); err != nil {
			return nil, fmt.Errorf("%s: %w", paths.A, err)
		}
		if options.Replays.B, err = replayWhole(c, b, gpu); err != nil {
			return nil, fmt.Errorf("%s: %w", paths.B, err)
		}
		printNotes(c, options.Replays.B.Notes)
	}
	update, erase := progress.Start(c.App.ErrWriter, "comparing")
	defer erase()
	options.Progress = update
	result, err := diff.Compare(c.Context, a, b, options)
	if err != nil {
		return nil, err
	}
	return result, writeOutput(c, "html", func(out io.Writer) error {
		return page.WriteDiff(out, result, paths, options.Replays, gpu)
	})
}

func replayWhole(c *cli.Context, trace *tracefmt.Reader, gpu *timing.GPU) (*replay.Report, error) {
	update, erase := progress.Start(c.App.ErrWriter, "replaying")
	defer erase()
	options := replayOptions(c)
	options.Progress = update
	return replay.Run(c.Context, trace, gpu, options)
}
