package cli

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/pick"
	"github.com/warpsim/warpsim/tools/internal/table"
)

func metricsCommand() *cli.Command {
	return &cli.Command{
		Name: "metrics", Usage: "list or search the counters, with their units and meanings", ArgsUsage: "[WORD...]",
		Description: "warpsim metrics tensor\nwarpsim metrics l2 hit",
		Flags:       []cli.Flag{switchFlag("json", "print JSON")},
		Action:      listMetrics,
	}
}

func listMetrics(c *cli.Context) error {
	found, err := pick.Search(replay.Metrics(), c.Args().Slice())
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, found)
	}
	rows := [][]string{{"METRIC", "UNIT", "MEANING"}}
	for _, metric := range found {
		rows = append(rows, []string{metric.Name, metric.Unit, metric.Meaning})
	}
	return table.Print(c.App.Writer, rows)
}

const onlyMetrics = "report only these `NAMES` or patterns, as in 'dram__*,*hit_rate*'"

func metricsFlag(usage string) cli.Flag {
	return &cli.StringSliceFlag{
		Name: "metrics", Usage: usage,
		Action: func(_ *cli.Context, lists []string) error {
			_, err := selectMetrics(lists)
			return err
		},
	}
}

func selectMetrics(lists []string) ([]timing.Metric, error) {
	return pick.Select(replay.Metrics(), lists)
}

// printMetrics prints those that --metrics names, and drops the others from the outcome.
func printMetrics(c *cli.Context, outcome *replay.Report) error {
	chosen, err := selectMetrics(c.StringSlice("metrics"))
	if err != nil {
		return err
	}
	var rows [][]string
	for i := range outcome.Launches {
		launch, kept := &outcome.Launches[i], map[string]float64{}
		rows = append(rows, []string{fmt.Sprintf("launch %d: %s", i+max(c.Int("launch"), 0), launch.Kernel)})
		for _, metric := range chosen {
			kept[metric.Name] = launch.Metrics[metric.Name]
			rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3f", kept[metric.Name]), 64) // it was a number
			rows = append(rows, []string{"  " + metric.Name, humanize.Commaf(rounded), metric.Unit})
		}
		launch.Metrics = kept
	}
	if c.Bool("json") {
		return printJSON(c, outcome)
	}
	return table.Print(c.App.Writer, rows)
}
