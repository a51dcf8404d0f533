package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/tracetext"
	"github.com/warpsim/warpsim/tracefmt"
)

func infoCommand() *cli.Command {
	return &cli.Command{
		Name: "info", Usage: "check and summarise a trace", ArgsUsage: "TRACE",
		Description: "warpsim info sgemm.trace",
		Flags:       []cli.Flag{numberFlag("launch", "only launch `N`")},
		Action: func(c *cli.Context) error {
			return withOpened(c, tracefmt.OpenPartial, func(trace *tracefmt.Reader) error {
				return cmp.Or(tracetext.Info(c.App.Writer, trace, c.Int("launch")), trace.Damage())
			})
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
			switchFlag("partial", "print the whole launches of a trace that is cut short or damaged"),
		},
		Action: func(c *cli.Context) error {
			selection := tracetext.Selection{Launch: c.Int("launch"), Block: c.Int("block"), Warp: c.Int("warp")}
			return withTrace(c, func(trace *tracefmt.Reader) error {
				return tracetext.Dump(c.App.Writer, trace, selection)
			})
		},
	}
}

// withTrace opens the command's one argument. With a flag --partial, that may be damaged.
func withTrace(c *cli.Context, use func(*tracefmt.Reader) error) error {
	if !c.Bool("partial") {
		err := withOpened(c, tracefmt.Open, use)
		if errors.Is(err, tracefmt.ErrDamaged) {
			return fmt.Errorf("%w; warpsim info says which launches are whole", err)
		}
		return err
	}
	return withOpened(c, tracefmt.OpenPartial, func(trace *tracefmt.Reader) error {
		if damage := trace.Damage(); damage != nil {
			if len(trace.Launches()) == 0 {
				return fmt.Errorf("%w, and no launch is whole", damage)
			}
			printNotes(c, []string{fmt.Sprintf("%v; using the %s before that",
				damage, english.Plural(len(trace.Launches()), "whole launch", "whole launches"))})
		}
		return use(trace)
	})
}

func withOpened(c *cli.Context, open func(string) (*tracefmt.Reader, error), use func(*tracefmt.Reader) error) error {
	path, err := onlyArgument(c, "trace")
	if err != nil {
		return err
	}
	trace, err := open(path)
	if err != nil {
		return err
	}
	if err = cmp.Or(use(trace), trace.Close()); err != nil && !strings.Contains(err.Error(), path+": ") {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}
