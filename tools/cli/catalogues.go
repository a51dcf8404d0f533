package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/replay"
	"github.com/warpsim/warpsim/timing"
)

func gpusCommand() *cli.Command {
	return &cli.Command{
		Name: "gpus", Usage: "list the GPU presets, or the keys of one GPU", ArgsUsage: "[PRESET | FILE.toml]",
		Description: "warpsim gpus h100",
		Flags:       []cli.Flag{setFlag(), switchFlag("json", "print JSON")},
		Action: func(c *cli.Context) error {
			if c.Args().Present() || c.IsSet("set") {
				return listKeys(c)
			}
			return listPresets(c)
		},
	}
}

func listPresets(c *cli.Context) error {
	if c.Bool("json") {
		return printJSON(c, timing.Presets())
	}
	rows := [][]string{{"PRESET", "SMS", "CLOCK", "L2", "DRAM"}}
	for _, name := range timing.Presets() {
		gpu, err := timing.Load(name)
		if err != nil {
			return err
		}
		bandwidth := gpu.ChannelBandwidth() * float64(gpu.DRAM.Channels) * gpu.SM.Clock * 1e6
		rows = append(rows, []string{name, fmt.Sprint(gpu.SM.Count), fmt.Sprintf("%g MHz", gpu.SM.Clock),
			humanize.IBytes(uint64(gpu.L2.Size)), humanize.SIWithDigits(bandwidth, 2, "B/s")})
	}
	return printTable(c.App.Writer, rows)
}

func listKeys(c *cli.Context) error {
	name, err := onlyArgument(c, "preset or TOML file")
	if err != nil {
		return err
	}
	gpu, err := loadGPU(name, c.StringSlice("set"))
	if err != nil {
		return err
	}
	printNotes(c, gpu.Notes())
	if c.Bool("json") {
		return printJSON(c, gpu.Keys())
	}
	const valueColumns = 24
	rows := [][]string{{"KEY", "VALUE", "UNIT", "ORIGIN", "MEANING"}}
	for _, key := range gpu.Keys() {
		if len(key.Value) > valueColumns { // one long list would widen every row
			key.Value, key.Description = "...", key.Description+" = "+key.Value
		}
		rows = append(rows, []string{key.Name, key.Value, key.Unit, string(key.Origin), key.Description})
	}
	return printTable(c.App.Writer, rows)
}

func metricsCommand() *cli.Command {
	return &cli.Command{
		Name: "metrics", Usage: "list the counters that --json reports",
		Description: "warpsim metrics | grep dram",
		Flags:       []cli.Flag{switchFlag("json", "print JSON")},
		Action:      listMetrics,
	}
}

func listMetrics(c *cli.Context) error {
	if c.Args().Present() {
		return errors.New("metrics takes no argument; for a trace's values, use warpsim replay --json")
	}
	if c.Bool("json") {
		return printJSON(c, replay.Metrics())
	}
	rows := [][]string{{"METRIC", "UNIT", "MEANING"}}
	for _, metric := range replay.Metrics() {
		rows = append(rows, []string{metric.Name, metric.Unit, metric.Meaning})
	}
	return printTable(c.App.Writer, rows)
}

func printTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := fmt.Fprintln(table, strings.Join(row, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}
