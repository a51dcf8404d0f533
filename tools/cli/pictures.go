package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/page"
	"github.com/warpsim/warpsim/tools/internal/profile"
)

// mostWarps is how many warps a thread block can have.
const mostWarps = 32

// pictureFlag names a file, which is checked before any long work.
func pictureFlag(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Action: func(c *cli.Context, path string) error {
		if path == standardOutput {
			return fmt.Errorf("--%s needs a file, as the report goes to the screen", name)
		}
		return checkOutputs(c, append(c.Args().Slice(), c.String("gpu")), "html", "perfetto", "pprof")
	}}
}

func htmlFlag() cli.Flag {
	return pictureFlag("html", "draw charts in `FILE`, a page that works offline")
}

func pictureFlags() []cli.Flag {
	return []cli.Flag{
		htmlFlag(),
		pictureFlag("perfetto", "write a timeline of launches, blocks and watched warps to `FILE`, for Perfetto"),
		&cli.StringFlag{
			Name: "watch", Value: "0:0", Usage: "put every cycle of these `WARPS` on the timeline: BLOCK or BLOCK:WARP, as in 0,7:3",
			Action: func(c *cli.Context, list string) error {
				if !c.IsSet("perfetto") {
					return errors.New("--watch has no effect without --perfetto FILE")
				}
				_, err := parseWarps(list)
				return err
			},
		},
		pictureFlag("pprof", "write the cycles of each line to `FILE`, for go tool pprof"),
	}
}

func parseWarps(list string) (warps []timing.WarpName, err error) {
	for item := range strings.SplitSeq(list, ",") {
		before, after, single := strings.Cut(item, ":")
		block, blockErr := strconv.ParseUint(strings.TrimSpace(before), 10, 31)
		chosen, warpErr := strconv.Atoi(strings.TrimSpace(after))
		if blockErr != nil || single && (warpErr != nil || chosen < 0 || chosen >= mostWarps) {
			return nil, fmt.Errorf("--watch: %q is not BLOCK or BLOCK:WARP, which count from 0", item)
		}
		for warp := range mostWarps {
			if !single || warp == chosen {
				warps = append(warps, timing.WarpName{Block: int(block), Warp: warp})
			}
		}
	}
	return warps, nil
}

// watchOf returns nil unless a picture needs timelines.
func watchOf(c *cli.Context) *timing.Watch {
	if c.IsSet("perfetto") {
		warps, _ := parseWarps(c.String("watch")) // the flag has checked them
		return &timing.Watch{Warps: warps}
	} else if c.IsSet("html") {
		return &timing.Watch{}
	}
	return nil
}

func writePictures(c *cli.Context, outcome *replay.Report, gpu *timing.GPU) error {
	if c.IsSet("watch") && !slices.ContainsFunc(outcome.Launches, func(l replay.Launch) bool { return len(l.Timeline.Warps) > 0 }) {
		printNotes(c, []string{"no launch has the warps that --watch names"})
	}
	return cmp.Or(
		writeOutput(c, "html", func(out io.Writer) error { return page.WriteReplay(out, outcome, gpu) }),
		writeOutput(c, "perfetto", func(out io.Writer) error { return profile.WritePerfetto(out, outcome) }),
		writeOutput(c, "pprof", func(out io.Writer) error { return profile.WritePprof(out, outcome) }),
	)
}
