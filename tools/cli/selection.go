package cli

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tracer"
)

// selectionFlags choose the launches that are recorded or replayed.
func selectionFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "kernel", Usage: "choose the launches of kernels whose name matches `REGEX`"},
		&cli.StringFlag{Name: "launches", Usage: "choose the launches in `RANGE`, counting from 0, as in 3,10-19,50-"},
	}
}

func stopAfterFlag() cli.Flag {
	return &cli.IntFlag{
		Name: "stop-after", Usage: "end the work after `N` chosen launches", DefaultText: "no limit",
		Action: func(_ *cli.Context, launches int) error {
			if launches < 1 {
				return fmt.Errorf("--stop-after is %d: it must be at least 1", launches)
			}
			return nil
		},
	}
}

// selectionOf reads whichever of the flags that choose launches a command has.
func selectionOf(c *cli.Context) (selection tracer.Selection, err error) {
	selection.StopAfter, selection.IgnoreProfiler = c.Int("stop-after"), c.Bool("ignore-profiler")
	if c.IsSet("kernel") {
		if selection.Kernel, err = regexp.Compile(c.String("kernel")); err != nil {
			return selection, fmt.Errorf("--kernel: %w", err)
		}
	}
	if c.IsSet("launches") {
		selection.Launches, err = parseRanges(c.String("launches"))
	}
	return selection, err
}

func parseRanges(text string) (ranges []tracer.Range, err error) {
	number := func(digits string, otherwise int) int {
		if digits = strings.TrimSpace(digits); digits == "" {
			return otherwise
		}
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
		return -1
	}
	for part := range strings.SplitSeq(text, ",") {
		from, to, isSpan := strings.Cut(part, "-")
		r := tracer.Range{First: number(from, -1), Last: number(from, -1)}
		if isSpan {
			r.Last = number(to, math.MaxInt)
		}
		if r.First < 0 || r.Last < r.First {
			return nil, fmt.Errorf("--launches: %q is no launch number or ascending range, such as 3, 10-19 or 50-", part)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}
