package cli

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

func infoCommand() *cli.Command {
	return &cli.Command{
		Name: "info", Usage: "summarise a trace", ArgsUsage: "TRACE",
		Description: "warpsim info sgemm.trace",
		Action: func(c *cli.Context) error {
			return withTrace(c, func(trace *tracefmt.Reader) error { return tracetext.Info(c.App.Writer, trace) })
		},
	}
}

func dumpCommand() *cli.Command {
	return &cli.Command{
		Name: "dump", Usage: "print a trace as text", ArgsUsage: "TRACE",
		Description: "warpsim dump sgemm.trace --block 0 --warp 0",
		Flags: []cli.Flag{
			numberFlag("launch", "only launch `N`"),
			numberFlag("block", "only thread block `N`, counting with x fastest"),
			numberFlag("warp", "only warp `N` of each block"),
		},
		Action: func(c *cli.Context) error {
			selection := tracetext.Selection{Launch: c.Int("launch"), Block: c.Int("block"), Warp: c.Int("warp")}
			return withTrace(c, func(trace *tracefmt.Reader) error {
				return tracetext.Dump(c.App.Writer, trace, selection)
			})
		},
	}
}

func withTrace(c *cli.Context, use func(*tracefmt.Reader) error) error {
	path, err := onlyArgument(c, "trace")
	if err != nil {
		return err
	}
	open := tracefmt.Open
	if c.Bool("partial") {
		open = tracefmt.OpenPartial
	}
	trace, err := open(path)
	if err != nil {
		return err
	}
	if damage := trace.Damage(); damage != nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "warpsim: %s: %v; using the %s before that\n",
			path, damage, english.Plural(len(trace.Launches()), "whole launch", "whole launches"))
	}
	if err := cmp.Or(use(trace), trace.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
