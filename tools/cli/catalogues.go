package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/table"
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
	rows := [][]string{{"PRESET", "SMS", "CLOCK", "L2", "DRAM", "CHECKED AGAINST HARDWARE", "PRODUCT"}}
	for _, name := range timing.Presets() {
		gpu, err := timing.Load(name)
		if err != nil {
			return err
		}
		bandwidth := gpu.ChannelBandwidth() * float64(gpu.DRAM.Channels) * gpu.SM.Clock * 1e6
		rows = append(rows, []string{name, fmt.Sprint(gpu.SM.Count), fmt.Sprintf("%g MHz", gpu.SM.Clock),
			humanize.IBytes(uint64(gpu.L2.Size)), humanize.SIWithDigits(bandwidth, 2, "B/s"),
			map[bool]string{true: "yes", false: "no"}[gpu.Product().Checked], gpu.Product().Name})
	}
	return table.Print(c.App.Writer, rows)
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
		keys, product := gpu.Keys(), gpu.Product()
		return printJSON(c, append(keys, timing.Key{
			Name: "product.capability", Value: fmt.Sprintf("%d.%d", product.Major, product.Minor),
			Origin: "documented", Description: "compute capability, which only a GPU file can change",
		}))
	}
	const valueColumns = 24
	rows := [][]string{{"KEY", "VALUE", "UNIT", "ORIGIN", "MEANING"}}
	for _, key := range gpu.Keys() {
		if len(key.Value) > valueColumns { // one long list would widen every row
			key.Value, key.Description = "...", key.Description+" = "+key.Value
		}
		rows = append(rows, []string{key.Name, key.Value, key.Unit, string(key.Origin), key.Description})
	}
	return table.Print(c.App.Writer, rows)
}
